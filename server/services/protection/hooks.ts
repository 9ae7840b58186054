import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import writeFileAtomic from 'write-file-atomic';
import { realPathOf } from '../../files/obstacle.ts';
import { packageFile } from '../../package-files.ts';
import type { Installation } from '../../protection/install.ts';
import { hookFile } from '../../protection/layout.ts';
import { adapters } from '../../stores/registry.ts';
import type { Machine } from '../../stores/store.ts';

export interface HookedAgent extends Installation {
  label: string;
  file: string;
  /** The agent has run on this machine. */
  isPresent: boolean;
}

/** One for each settings file that can take a hook. */
export function hookedAgents(dir: string, machines: Machine[]): HookedAgent[] {
  const agents = adapters.flatMap(({ info: { source, label }, hooks: part, locate }) =>
    machines
      .flatMap(locate)
      .flatMap((root) =>
        part ? { dir, source, part, label, file: part.settingsFile(root), isPresent: existsSync(root) } : [],
      ),
  );
  agents.sort((a, b) => Number(a.isPresent) - Number(b.isPresent));
  return [...new Map(agents.map((agent) => [realPathOf(agent.file), agent])).values()];
}

/** Agents run a copy in the data folder, which stays when Rewindow is moved, updated or run through `npx`. */
export function placeHookScript(dir: string): void {
  const script = readFileSync(packageFile('dist/hook/hook.cjs'));
  mkdirSync(dir, { recursive: true, mode: 0o700 });
  if (!existsSync(hookFile(dir)) || !script.equals(readFileSync(hookFile(dir))))
    writeFileAtomic.sync(hookFile(dir), script);
}
