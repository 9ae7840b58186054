import { createHash } from 'node:crypto';

export type ObjectFormat = 'sha1' | 'sha256';

/** Why git gave no answer. Only `missing` says that the object, or the repository, is not there. */
export interface GitFailure {
  state: 'missing' | 'too-large' | 'damaged' | 'unreadable' | 'git-missing';
  detail: string;
}

export type GitRead<Value> = { state: 'ok'; value: Value } | GitFailure;

export interface TreeEntry {
  id: string;
  kind: 'file' | 'link' | 'submodule' | 'tree';
  /** Git's whole mode, such as `0o100644`. */
  mode: number;
}

export type Tree = Map<string, TreeEntry>;

export interface Commit {
  id: string;
  tree: string;
  parents: string[];
  /** The committer's time, which git keeps in whole seconds. */
  committedAtMs: number;
  message: string;
}

const KINDS: Record<number, TreeEntry['kind']> = { 4: 'tree', 8: 'file', 10: 'link', 14: 'submodule' };

export function isObjectId(text: string): boolean {
  return /^(?:[0-9a-f]{40}|[0-9a-f]{64})$/.test(text);
}

export function formatOf(id: string): ObjectFormat {
  return id.length === 64 ? 'sha256' : 'sha1';
}

/** The id that git gives these bytes. */
export function objectIdOf(type: string, bytes: Uint8Array, format: ObjectFormat = 'sha1'): string {
  return createHash(format).update(`${type} ${bytes.length}\0`).update(bytes).digest('hex');
}

/** Null for a malformed tree, which includes one with a name that would lead out of its folder. */
export function parseTree(bytes: Buffer, format: ObjectFormat): Tree | null {
  const idBytes = format === 'sha256' ? 32 : 20;
  const tree: Tree = new Map();
  for (let offset = 0; offset < bytes.length; ) {
    const space = bytes.indexOf(32, offset);
    const nameEnd = bytes.indexOf(0, offset);
    if (space < 0 || nameEnd < space || nameEnd + idBytes >= bytes.length) return null;
    const mode = Number.parseInt(bytes.toString('latin1', offset, space), 8);
    const kind = KINDS[mode >> 12];
    const name = bytes.toString('utf8', space + 1, nameEnd);
    if (!kind || name === '' || name === '.' || name === '..' || name.includes('/')) return null;
    offset = nameEnd + 1 + idBytes;
    tree.set(name, { id: bytes.toString('hex', nameEnd + 1, offset), kind, mode });
  }
  return tree;
}

export function parseCommit(id: string, bytes: Buffer): Commit | null {
  const text = bytes.toString();
  const headerEnd = text.indexOf('\n\n');
  const headers = (headerEnd < 0 ? text : text.slice(0, headerEnd)).split('\n');
  const values = (name: string) =>
    headers.filter((line) => line.startsWith(`${name} `)).map((line) => line.slice(name.length + 1));
  const [tree = ''] = values('tree');
  const parents = values('parent');
  const seconds = Number(values('committer')[0]?.split(' ').at(-2));
  if (![tree, ...parents].every(isObjectId) || !Number.isFinite(seconds)) return null;
  return { id, tree, parents, committedAtMs: seconds * 1000, message: headerEnd < 0 ? '' : text.slice(headerEnd + 2) };
}
