import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { relativeInside } from '../../domain/recorded-path.ts';
import { entryAt } from '../../files/obstacle.ts';
import { entriesOf, isAsEntry, required, withRepository } from '../../git/checkout.ts';
import { usersIgnores } from '../../git/ignores.ts';
import type { TreeEntry } from '../../git/objects.ts';
import { findWorkTree } from '../../git/repository.ts';
import { runGit } from '../../git/run-git.ts';
import { sideOnDisk } from '../../stores/support/sides.ts';

export interface Uncommitted {
  gitDir: string;
  committedAtMs: number | null;
  /** By path: the commit's entry, or null for a new file. */
  files: Map<string, TreeEntry | null>;
  /** All that the commit has. */
  tracked: Set<string>;
}

const INDEX_ENTRY = /(\w) (\d+) (\w+) \d\t([^\0]*)\0[^\0]*?mtime: (\d+):(\d+)[^\0]*?size: (\d+).*\n/g;

async function listFiles(folder: string, options: string[]): Promise<string> {
  const listed = await runGit({ folder }, ['ls-files', '-z', ...options], { variables: await usersIgnores() });
  return required(
    listed.state === 'ok' ? { state: 'ok', value: listed.stdout.toString() } : { ...listed, state: 'unreadable' },
  );
}

/** By name: the staged id and mode, for the files that git itself would take for unchanged since they were staged. */
async function stagedIn(folder: string, gitDir: string): Promise<Map<string, string | undefined>> {
  const indexedAtMs = entryAt(join(gitDir, 'index'))?.mtimeMs ?? 0;
  const entries = (await listFiles(folder, ['-v', '--stage', '--debug'])).matchAll(INDEX_ENTRY);
  return new Map(
    Array.from(entries, ([, tag, mode, id, name = '', seconds = 0, nanoseconds = 0, size = 0]) => {
      const stat = entryAt(join(folder, name)) && lstatSync(join(folder, name), { bigint: true });
      const isAsStaged =
        stat?.mtimeNs === BigInt(seconds) * 1_000_000_000n + BigInt(nanoseconds) &&
        stat.size === BigInt(size) &&
        stat.ctimeMs < indexedAtMs - 1;
      // Any other tag but a conflict's is a file that git has been told not to look at.
      return [name, isAsStaged || !/[HM]/.test(tag ?? '') ? `${id} ${mode}` : undefined];
    }),
  );
}

/** What `git status` lists below a folder. That command itself would run the repository's filters. */
export async function uncommitted(folder: string): Promise<Uncommitted | undefined> {
  const found = await findWorkTree(folder);
  if (found.state !== 'ok') return undefined;
  const { gitDir, prefix } = found.value;
  const { committed, committedAtMs } = await withRepository(folder, async (repository) => {
    const head = await repository.resolveRef('HEAD');
    if (head.state !== 'ok') return { committed: new Map<string, TreeEntry>(), committedAtMs: null };
    const entries = [...(await entriesOf(repository, head.value))].filter(([name]) => name.startsWith(prefix));
    return {
      committed: new Map(entries.map(([name, entry]) => [name.slice(prefix.length), entry])),
      committedAtMs: required(await repository.readCommit(head.value)).committedAtMs,
    };
  });
  // A folder of which the repository above it tracks nothing, such as one below a home in git, stands alone.
  if (prefix && committed.size === 0) return undefined;
  const staged = await stagedIn(folder, gitDir);
  const others = (await listFiles(folder, ['--others', '--exclude-standard'])).split('\0');
  const files: Uncommitted['files'] = new Map();
  for (const name of new Set([...committed.keys(), ...staged.keys(), ...others])) {
    const [path, entry] = [join(folder, name), committed.get(name)];
    const isFolder = entry?.kind === 'submodule' || (!entry && entryAt(path)?.isDirectory());
    if (isFolder || !relativeInside(folder, path)) continue;
    const isSame = entry
      ? staged.get(name) === `${entry.id} ${entry.mode.toString(8)}` || isAsEntry(sideOnDisk(path).side, entry)
      : !entryAt(path);
    if (!isSame) files.set(path, entry ?? null);
  }
  return { gitDir, committedAtMs, files, tracked: new Set([...committed.keys()].map((name) => join(folder, name))) };
}
