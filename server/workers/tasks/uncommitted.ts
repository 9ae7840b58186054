import { lstatSync } from 'node:fs';
import { join } from 'node:path';
import { RewindowError } from '../../../shared/errors.ts';
import { relativeInside } from '../../domain/recorded-path.ts';
import { entryAt } from '../../files/obstacle.ts';
import { entriesOf, isAsEntry, required } from '../../git/checkout.ts';
import { usersIgnores } from '../../git/ignores.ts';
import type { TreeEntry } from '../../git/objects.ts';
import { openWorkTree, type Repository } from '../../git/repository.ts';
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

async function listFiles(folder: string, options: string[], variables?: Record<string, string>): Promise<string> {
  const listed = await runGit({ folder }, ['ls-files', '-z', ...options], { variables });
  if (listed.state !== 'ok') throw new RewindowError('git_failed', listed.detail);
  return listed.stdout.toString();
}

async function lastCommit(repository: Repository, prefix: string) {
  const head = await repository.resolveRef('HEAD');
  const entries = head.state === 'ok' ? [...(await entriesOf(repository, head.value))] : [];
  return {
    committed: new Map(
      entries.flatMap(([name, entry]) => (name.startsWith(prefix) ? [[name.slice(prefix.length), entry]] : [])),
    ),
    committedAtMs: head.state === 'ok' ? required(await repository.readCommit(head.value)).committedAtMs : null,
  };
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
  const [found, ignores] = await Promise.all([openWorkTree(folder), usersIgnores()]);
  if (found.state !== 'ok') return undefined;
  const { repository, gitDir, prefix } = found.value;
  const [{ committed, committedAtMs }, staged, untracked] = await Promise.all([
    lastCommit(repository, prefix).finally(() => repository.close()),
    stagedIn(folder, gitDir),
    listFiles(folder, ['--others', '--exclude-standard'], ignores),
  ]);
  // A folder of which the repository above it tracks nothing, such as one below a home in git, stands alone.
  if (prefix && committed.size === 0) return undefined;
  const files: Uncommitted['files'] = new Map();
  for (const name of new Set([...committed.keys(), ...staged.keys(), ...untracked.split('\0')])) {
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
