import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { RewindowError } from '../../shared/errors.ts';
import type { RecordedSide } from '../stores/store.ts';
import { formatOf, type GitRead, objectIdOf, type TreeEntry } from './objects.ts';
import { openWorkTree, type Repository } from './repository.ts';

/** The files of a commit, but for some. */
export interface Checkout {
  /** Any folder of the repository's work tree. */
  folder: string;
  commit: string;
  /** Paths from the top, with `/`. */
  except: string[];
}

export function required<Value>(read: GitRead<Value>): Value {
  if (read.state !== 'ok') throw new RewindowError('git_failed', read.detail);
  return read.value;
}

export async function withRepository<Value>(folder: string, use: (repository: Repository) => Promise<Value>) {
  const { repository } = required(await openWorkTree(folder));
  try {
    return await use(repository);
  } finally {
    await repository.close();
  }
}

/** By path, with `/`. Like git, it refuses to hand out a `.git`. */
export async function entriesOf(repository: Repository, tree: string): Promise<Map<string, TreeEntry>> {
  const listed = required(await repository.changedPaths(null, tree));
  return new Map(
    listed.flatMap(({ path, after }) => (after && !/(?:^|\/)\.git(?:\/|$)/i.test(path) ? [[path, after]] : [])),
  );
}

export function isAsEntry(side: RecordedSide, entry: TreeEntry | undefined): boolean {
  if (side.state !== 'present' || !entry) return side.state === 'absent' && !entry;
  const hasMode = side.link || process.platform === 'win32' || !((side.mode ?? 0) & 0o100) === !(entry.mode & 0o100);
  const isSameKind = Boolean(side.link) === (entry.kind === 'link');
  return hasMode && isSameKind && objectIdOf('blob', side.bytes, formatOf(entry.id)) === entry.id;
}

/** Writes the very bytes into an empty folder. Git's own checkout would run the repository's filters. */
export function checkOut({ folder, commit, except }: Checkout, into: string): Promise<void> {
  return withRepository(folder, async (repository) => {
    const entries = await entriesOf(repository, commit);
    for (const name of except) entries.delete(name);
    // Links come last, so that nothing is written through one.
    const linksLast = [...entries].sort(([, a], [, b]) => Number(a.kind === 'link') - Number(b.kind === 'link'));
    for (const [name, { id, kind, mode }] of linksLast) {
      const path = join(into, name);
      mkdirSync(kind === 'submodule' ? path : dirname(path), { recursive: true });
      if (kind === 'submodule') continue;
      const bytes = required(await repository.readBlob(id));
      if (kind === 'link') symlinkSync(bytes, path);
      else writeFileSync(path, bytes, { flag: 'wx', mode: mode & 0o100 ? 0o777 : 0o666 });
    }
  });
}
