import { existsSync } from 'node:fs';
import { isGitInstalled } from '../git/run-git.ts';
import { withHooks } from '../protection/install.ts';
import { NO_RULES, protectedDirOf, type Rules, rulesFile, writeRecord } from '../protection/layout.ts';
import { record } from '../protection/record.ts';
import { hookedAgents } from '../services/protection/hooks.ts';
import type { SessionBuilder } from '../stores/builder.ts';
import type { HookEvent } from '../stores/parts.ts';
import { writeDated } from '../stores/support/building.ts';
import { readOrRefuse } from '../stores/support/settings-file.ts';

export type SampleHook = (event: HookEvent, source: string, session: SessionBuilder, atMs: number) => Promise<void>;

/** Protects a sample workspace, and returns what its hook would have done at a moment in the past. */
export async function protectSample(home: string, dataDir: string, path: string): Promise<SampleHook | undefined> {
  const dir = protectedDirOf(dataDir);
  // The data folder may be one with the user's own protection in it.
  if (existsSync(rulesFile(dir)) || !(await isGitInstalled())) return undefined;
  const agents = hookedAgents(dir, [{ home, variables: {}, platform: process.platform }]);
  for (const agent of agents) writeDated(agent.file, withHooks(readOrRefuse(agent.file), agent), Date.now());
  const rules: Rules = {
    ...NO_RULES,
    workspaces: [{ path, top: path, include: [], sinceMs: Date.now() }],
    agents: Object.fromEntries(agents.map(({ source, part }) => [source, part.protocol])),
  };
  writeRecord(rulesFile(dir), rules);
  return (event, source, { nativeId: sessionId, transcript }, atMs) =>
    record(
      dir,
      rules,
      { atMs, event, source, sessionId, transcript, cwd: path },
      { deadlineMs: Date.now() + 60_000, now: () => atMs },
    );
}
