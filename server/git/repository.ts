import { statSync } from 'node:fs';
import { delimiter, resolve } from 'node:path';
import { LRUCache } from 'lru-cache';
import { LIMITS } from '../../shared/limits.ts';
import { causeOf, isMissing } from '../domain/system-error.ts';
import { ObjectStream } from './object-stream.ts';
import {
  type Commit,
  formatOf,
  type GitFailure,
  type GitRead,
  isObjectId,
  parseCommit,
  parseTree,
  type Tree,
  type TreeEntry,
} from './objects.ts';
import { runGit } from './run-git.ts';

export interface PathChange {
  /** From the root of the tree, with `/`. */
  path: string;
  /** Null where the tree has no file, link or submodule at the path. */
  before: TreeEntry | null;
  after: TreeEntry | null;
}

export interface OpenOptions {
  /** Further object folders, for a repository whose own `alternates` names a path that has moved. */
  alternates?: string[];
  limitBytes?: number;
}

const CACHED_TREE_ENTRIES = 200_000;
/** A few small trees that name each other many times can spell out billions of paths. */
const MOST_COMPARED_ENTRIES = 1_000_000;

const ok = <Value>(value: Value): GitRead<Value> => ({ state: 'ok', value });
const damaged = (detail: string): GitFailure => ({ state: 'damaged', detail });

/** Reads one repository through one git process. Failures are results. Close it when done. */
export class Repository {
  readonly gitDir: string;
  readonly #objects: ObjectStream;
  readonly #trees = new LRUCache<string, Tree>({
    maxSize: CACHED_TREE_ENTRIES,
    sizeCalculation: (tree) => tree.size + 1,
  });

  constructor(gitDir: string, objects: ObjectStream) {
    this.gitDir = gitDir;
    this.#objects = objects;
  }

  readBlob(id: string): Promise<GitRead<Buffer>> {
    return this.#read(id, ['blob'], ({ bytes }) => ok(bytes));
  }

  readCommit(id: string): Promise<GitRead<Commit>> {
    return this.#read(id, ['commit'], ({ bytes }) => {
      const commit = parseCommit(id, bytes);
      return commit ? ok(commit) : damaged(`Commit ${id} is malformed.`);
    });
  }

  /** Here and below, a commit's id stands for its tree. */
  async readTree(id: string): Promise<GitRead<Tree>> {
    const cached = this.#trees.get(id);
    if (cached) return ok(cached);
    const read = await this.#read(id, ['tree', 'commit'], ({ type, bytes }) => {
      const parsed = type === 'tree' ? parseTree(bytes, formatOf(id)) : parseCommit(id, bytes);
      if (!parsed) return damaged(`Object ${id} is malformed.`);
      return parsed instanceof Map ? ok(parsed) : this.readTree(parsed.tree);
    });
    if (read.state === 'ok') this.#trees.set(id, read.value);
    return read;
  }

  /** Null when the tree is readable and has nothing at that `/`-separated path. */
  async entryAt(treeId: string, path: string): Promise<GitRead<TreeEntry | null>> {
    let entry: TreeEntry | undefined = { id: treeId, kind: 'tree', mode: 0o040000 };
    for (const name of path.split('/')) {
      if (entry?.kind !== 'tree') return ok(null);
      const tree = await this.readTree(entry.id);
      if (tree.state !== 'ok') return tree;
      entry = tree.value.get(name);
    }
    return ok(entry ?? null);
  }

  /** Every path whose id or mode differs, sorted. Null stands for an empty tree. Equal subtrees are not read. */
  async changedPaths(beforeId: string | null, afterId: string | null): Promise<GitRead<PathChange[]>> {
    const changes: PathChange[] = [];
    const pending = beforeId === afterId ? [] : [{ prefix: '', ids: [beforeId, afterId] }];
    let compared = 0;
    for (let next = pending.pop(); next; next = pending.pop()) {
      const trees: Tree[] = [];
      for (const tree of await Promise.all(next.ids.map((id) => (id ? this.readTree(id) : ok<Tree>(new Map()))))) {
        if (tree.state !== 'ok') return tree;
        trees.push(tree.value);
      }
      const [beforeTree, afterTree] = trees as [Tree, Tree];
      const { prefix } = next;
      const compare = (name: string, before?: TreeEntry, after?: TreeEntry) => {
        if (before?.id === after?.id && before?.mode === after?.mode) return;
        compared += 1;
        const ids = [before, after].map((entry) => (entry?.kind === 'tree' ? entry.id : null));
        if (ids[0] !== ids[1]) pending.push({ prefix: `${prefix}${name}/`, ids });
        const change = { path: prefix + name, before: leaf(before), after: leaf(after) };
        if (change.before || change.after) changes.push(change);
      };
      for (const [name, before] of beforeTree) compare(name, before, afterTree.get(name));
      for (const [name, after] of afterTree) if (!beforeTree.has(name)) compare(name, undefined, after);
      if (compared > MOST_COMPARED_ENTRIES) {
        return { state: 'too-large', detail: `More than ${MOST_COMPARED_ENTRIES} paths differ.` };
      }
    }
    return ok(changes.sort((a, b) => (a.path < b.path ? -1 : 1)));
  }

  /** The id that `HEAD` or a full name such as `refs/heads/main` points to. */
  async resolveRef(ref: string): Promise<GitRead<string>> {
    if (!/^(?:HEAD|refs\/[^\0- ~^:?*[\\]+)$/.test(ref) || /\.\.|@\{/.test(ref)) {
      return damaged(`${JSON.stringify(ref)} is not the name of a ref.`);
    }
    const read = await this.#objects.read(ref);
    return read.state === 'ok' ? ok(read.value.id) : read;
  }

  /** The first-parent history of a ref or commit, newest first. It ends before `stopAtId`, or at a missing parent. */
  async commits(from = 'HEAD', stopAtId?: string): Promise<GitRead<Commit[]>> {
    const start = isObjectId(from) ? ok(from) : await this.resolveRef(from);
    if (start.state !== 'ok') return start;
    const commits: Commit[] = [];
    for (let id: string | undefined = start.value; id && id !== stopAtId; ) {
      const commit = await this.readCommit(id);
      if (commit.state === 'missing' && commits.length > 0) break;
      if (commit.state !== 'ok') return commit;
      commits.push(commit.value);
      id = commit.value.parents[0];
    }
    return ok(commits);
  }

  /** Resolves once the git process has ended. */
  close(): Promise<void> {
    return this.#objects.close();
  }

  async #read<Value>(
    id: string,
    types: string[],
    parse: (object: { type: string; bytes: Buffer }) => GitRead<Value> | Promise<GitRead<Value>>,
  ): Promise<GitRead<Value>> {
    if (!isObjectId(id)) return damaged(`${JSON.stringify(id.slice(0, 80))} is not an object id.`);
    const read = await this.#objects.read(id);
    if (read.state !== 'ok') return read;
    if (read.value.id !== id || !types.includes(read.value.type)) return damaged(`Object ${id} is not a ${types[0]}.`);
    return parse(read.value);
  }
}

function leaf(entry: TreeEntry | undefined): TreeEntry | null {
  return entry && entry.kind !== 'tree' ? entry : null;
}

function checkFolder(folder: string): GitFailure | undefined {
  try {
    statSync(folder);
    return undefined;
  } catch (error) {
    return { state: isMissing(error) ? 'missing' : 'unreadable', detail: causeOf(error) };
  }
}

/** Opens a git directory. Its work tree need not exist. */
export async function openRepository(gitDir: string, options: OpenOptions = {}): Promise<GitRead<Repository>> {
  const absent = checkFolder(gitDir);
  if (absent) return absent;
  // Quotes let a path hold the delimiter.
  const alternates = (options.alternates ?? []).map((folder) => `"${folder.replace(/["\\]/g, '\\$&')}"`);
  const variables =
    alternates.length > 0 ? { GIT_ALTERNATE_OBJECT_DIRECTORIES: alternates.join(delimiter) } : undefined;
  const objects = new ObjectStream(resolve(gitDir), options.limitBytes ?? LIMITS.contentBytes, variables ?? {});
  // Git answers "missing" for a ref that is not there, and exits when this is no repository.
  const probe = await objects.read('refs/rewindow-probe');
  if (probe.state === 'ok' || probe.state === 'missing') return ok(new Repository(gitDir, objects));
  await objects.close();
  return probe.state === 'git-missing' ? probe : { state: 'unreadable', detail: probe.detail };
}

export interface WorkTree {
  gitDir: string;
  /** The top folder, with links resolved. */
  root: string;
  /** From the top folder to the one asked about: empty, or ending in `/`. */
  prefix: string;
}

/** `missing` when the folder is gone or is in no work tree. */
export async function findWorkTree(folder: string): Promise<GitRead<WorkTree>> {
  const absent = checkFolder(folder);
  if (absent) return absent;
  const run = await runGit({ folder: resolve(folder) }, [
    'rev-parse',
    '--absolute-git-dir',
    '--show-toplevel',
    '--show-prefix',
  ]);
  if (run.state === 'git-missing') return run;
  if (run.state === 'failed') {
    const isOutside = /not a git repository|must be run in a work tree/.test(run.detail);
    return { state: isOutside ? 'missing' : 'unreadable', detail: run.detail };
  }
  const [gitDir, root, prefix, ...rest] = run.stdout.toString().split('\n');
  if (!gitDir || !root || prefix === undefined || rest.length !== 1) {
    return { state: 'unreadable', detail: `Git did not say where the repository of ${folder} is.` };
  }
  return ok({ gitDir: resolve(gitDir), root: resolve(root), prefix });
}

/** Opens the repository of the work tree that holds a folder. */
export async function openWorkTree(
  folder: string,
  options?: OpenOptions,
): Promise<GitRead<WorkTree & { repository: Repository }>> {
  const found = await findWorkTree(folder);
  if (found.state !== 'ok') return found;
  const opened = await openRepository(found.value.gitDir, options);
  return opened.state === 'ok' ? ok({ ...found.value, repository: opened.value }) : opened;
}
