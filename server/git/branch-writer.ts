import { isAbsolute } from 'node:path';
import { RewindowError } from '../../shared/errors.ts';
import { type FileBytes, gitModeOf, gitQuoted } from '../domain/export/exported-file.ts';
import { usersIgnores } from './ignores.ts';
import { formatOf, type GitRead, objectIdOf, type TreeEntry } from './objects.ts';
import { openWorkTree, type Repository } from './repository.ts';
import { runGit } from './run-git.ts';
import { writeGit } from './write-git.ts';

export interface NewCommit {
  message: string;
  author: string;
  atMs: number;
  /** By path from the workspace. Null deletes. */
  files: Map<string, FileBytes | null>;
}

export type BranchSite =
  | { state: 'no-repository'; detail: string }
  | {
      state: 'bad-branch-name' | 'branch-exists' | 'free';
      headId: string | null;
      inSubmodules: Set<string>;
      ignored: Set<string>;
    };

/** Never created: the import ends by forgetting it, so the commits are written and no ref moves. */
const SCRATCH_REF = 'refs/rewindow/import';

function unwrap<Value>(read: GitRead<Value>): Value {
  if (read.state !== 'ok') throw new RewindowError('git_failed', read.detail);
  return read.value;
}

async function isInSubmodule(repository: Repository, headId: string, path: string): Promise<boolean> {
  for (const { index } of path.matchAll(/\//g)) {
    const kind = unwrap(await repository.entryAt(headId, path.slice(0, index)))?.kind;
    if (kind !== 'tree') return kind === 'submodule';
  }
  return false;
}

async function ignoredAmong(folder: string, paths: string[]): Promise<string[]> {
  // The dot keeps a name that starts with a colon from being read as a pattern.
  const input = paths.map((path) => `./${path}\0`).join('');
  const run = await runGit({ folder }, ['check-ignore', '--no-index', '-z', '--stdin'], {
    input,
    variables: await usersIgnores(),
  });
  if (run.state === 'failed' && run.exitCode === 1) return [];
  if (run.state !== 'ok') throw new RewindowError('git_failed', run.detail);
  return run.stdout
    .toString()
    .split('\0')
    .filter(Boolean)
    .map((path) => path.slice(2));
}

async function nameState(folder: string, name: string): Promise<'bad-branch-name' | 'branch-exists' | 'free'> {
  const ref = `refs/heads/${name}`;
  const wellFormed =
    !/^(?:-|HEAD$|@$)/.test(name) && (await runGit({ folder }, ['check-ref-format', ref])).state === 'ok';
  if (!wellFormed) return 'bad-branch-name';
  const branches = await runGit({ folder }, ['for-each-ref', '--format=%(refname)', 'refs/heads/']);
  if (branches.state !== 'ok') throw new RewindowError('git_failed', branches.detail);
  // A branch with no commit yet is not listed, and creating it would move HEAD.
  const head = await runGit({ folder }, ['symbolic-ref', '--quiet', 'HEAD']);
  const taken = `${branches.stdout}${head.state === 'ok' ? head.stdout : ''}`.split('\n').filter(Boolean);
  const clashes = (other: string) => `${other}/`.startsWith(`${ref}/`) || ref.startsWith(`${other}/`);
  return taken.some(clashes) ? 'branch-exists' : 'free';
}

/** Whether a branch of this name could be made in the repository that holds `folder`, and on which commit. */
export async function inspectBranchSite(folder: string, name: string, paths: string[]): Promise<BranchSite> {
  const opened = await openWorkTree(folder);
  if (opened.state === 'missing') return { state: 'no-repository', detail: `${folder} is not in a git repository.` };
  const { repository, prefix } = unwrap(opened);
  try {
    const head = await repository.resolveRef('HEAD');
    const headId = head.state === 'missing' ? null : unwrap(head);
    const inSubmodules = new Set<string>();
    for (const path of paths) {
      if (headId && (await isInSubmodule(repository, headId, prefix + path))) inSubmodules.add(path);
    }
    const ignored = new Set(
      await ignoredAmong(
        folder,
        paths.filter((path) => !inSubmodules.has(path) && !isAbsolute(path)),
      ),
    );
    for (const path of ignored)
      if (headId && unwrap(await repository.entryAt(headId, prefix + path))) ignored.delete(path);
    return { state: await nameState(folder, name), headId, inSubmodules, ignored };
  } finally {
    await repository.close();
  }
}

const data = (bytes: Uint8Array): (string | Uint8Array)[] => [`data ${bytes.length}\n`, bytes, '\n'];

function headerOf({ message, author, atMs }: NewCommit, nowMs: number): (string | Uint8Array)[] {
  const signed = (name: string, ms: number) =>
    `${name} <rewindow@localhost> ${Math.floor(Math.max(0, ms) / 1000)} +0000`;
  return [
    `commit ${SCRATCH_REF}\nmark :1\nauthor ${signed(author, atMs || nowMs)}\ncommitter ${signed('Rewindow', nowMs)}\n`,
    ...data(Buffer.from(`${message.replaceAll('\0', '')}\n`)),
  ];
}

export interface NewHistory {
  folder: string;
  parentId: string | null;
  /** Written only where it differs from the parent. */
  start: NewCommit;
  commits: NewCommit[];
  nowMs: number;
}

/** Adds commits to the repository without touching a ref, the index or a file, and returns the id of the last. */
export async function writeCommits({ folder, parentId, start, commits, nowMs }: NewHistory): Promise<string> {
  const { repository, prefix } = unwrap(await openWorkTree(folder));
  const inParent = new Map<string, TreeEntry | null>();
  try {
    for (const path of new Set([start, ...commits].flatMap(({ files }) => [...files.keys()]))) {
      inParent.set(path, parentId === null ? null : unwrap(await repository.entryAt(parentId, prefix + path)));
    }
  } finally {
    await repository.close();
  }
  const modes = new Map(
    [...inParent].map(([path, entry]) => [
      path,
      gitModeOf({ mode: entry?.mode ?? null, link: entry?.kind === 'link' }),
    ]),
  );
  // Where the store has no mode, a file stays as executable as it was.
  const modeOf = (path: string, file: FileBytes): string =>
    gitModeOf({ ...file, mode: file.mode ?? (modes.get(path) === '100755' ? 0o755 : null) });
  const departures = [...start.files].filter(([path, file]) => {
    const entry = inParent.get(path);
    if (!file || !entry) return Boolean(file) !== Boolean(entry && entry.kind !== 'tree');
    return entry.id !== objectIdOf('blob', file.bytes, formatOf(entry.id)) || modeOf(path, file) !== modes.get(path);
  });

  const script: (string | Uint8Array)[] = [`reset ${SCRATCH_REF}\n${parentId === null ? '' : `from ${parentId}\n`}\n`];
  for (const commit of departures.length > 0 ? [{ ...start, files: new Map(departures) }, ...commits] : commits) {
    script.push(...headerOf(commit, nowMs));
    // Deletions go first, since a folder may take the place of a file.
    for (const [path, file] of commit.files) if (!file) script.push(`D ${gitQuoted(prefix + path)}\n`);
    for (const [path, file] of commit.files) {
      if (!file) continue;
      modes.set(path, modeOf(path, file));
      script.push(`M ${modes.get(path)} inline ${gitQuoted(prefix + path)}\n`, ...data(file.bytes));
    }
    script.push('\n');
  }
  script.push(`get-mark :1\nreset ${SCRATCH_REF}\n\ndone\n`);
  const input = Buffer.concat(script.map((part) => (typeof part === 'string' ? Buffer.from(part) : part)));
  const run = await writeGit(folder, ['fast-import', '--quiet', '--done'], input);
  if (run.state !== 'ok') throw new RewindowError('git_failed', run.detail);
  return run.stdout.toString().trim();
}
