import {
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { deflateSync } from 'node:zlib';
import { type ObjectFormat, objectIdOf } from './objects.ts';

export interface WriterOptions {
  /** The `core.worktree` of a new repository. */
  workTree?: string;
  format?: ObjectFormat;
  /** Leaves a path (from the top folder, with `/`) out of snapshots. `.git` is always left out. */
  ignores?: (path: string) => boolean;
}

export interface CommitScript {
  tree: string;
  parents?: string[];
  message: string;
  atMs: number;
}

/**
 * For builders: writes loose objects without starting git, and creates the repository if it is not there.
 * Each file is dated to the moment that it stands for.
 */
export class SnapshotWriter {
  readonly gitDir: string;
  readonly #format: ObjectFormat;
  readonly #ignores: (path: string) => boolean;
  readonly #blobs = new Map<string, { stamp: string; id: string }>();

  constructor(gitDir: string, atMs: number, { workTree, format = 'sha1', ignores = () => false }: WriterOptions = {}) {
    this.gitDir = gitDir;
    this.#format = format;
    this.#ignores = ignores;
    if (existsSync(join(gitDir, 'HEAD'))) return;
    for (const folder of ['objects/pack', 'refs/heads']) mkdirSync(join(gitDir, folder), { recursive: true });
    const config = ['[core]', `\trepositoryformatversion = ${format === 'sha1' ? 0 : 1}`, '\tbare = false'];
    if (workTree) config.push(`\tworktree = ${JSON.stringify(workTree)}`);
    if (format !== 'sha1') config.push('[extensions]', `\tobjectformat = ${format}`);
    this.#write('config', `${config.join('\n')}\n`, atMs);
    this.#write('HEAD', 'ref: refs/heads/main\n', atMs);
  }

  /** Stores the folder as it is now and returns the id of its tree. Unchanged files are not read again. */
  snapshot(folder: string, atMs: number): string {
    return this.#writeFolder(folder, '', atMs) ?? this.writeObject('tree', Buffer.alloc(0), atMs);
  }

  commit({ tree, parents = [], message, atMs }: CommitScript): string {
    const signature = `Rewindow <rewindow@example.invalid> ${Math.floor(atMs / 1000)} +0000`;
    const headers = [
      `tree ${tree}`,
      ...parents.map((id) => `parent ${id}`),
      `author ${signature}`,
      `committer ${signature}`,
    ];
    return this.writeObject('commit', Buffer.from(`${headers.join('\n')}\n\n${message}\n`), atMs);
  }

  setRef(id: string, atMs: number, ref = 'refs/heads/main'): void {
    this.#write(ref, `${id}\n`, atMs);
  }

  /** What `setRef` last wrote, through this writer or another. */
  readRef(ref = 'refs/heads/main'): string | undefined {
    const file = join(this.gitDir, ref);
    return existsSync(file) ? readFileSync(file, 'utf8').trim() : undefined;
  }

  writeObject(type: 'blob' | 'tree' | 'commit', bytes: Uint8Array, atMs: number): string {
    const id = objectIdOf(type, bytes, this.#format);
    const path = join('objects', id.slice(0, 2), id.slice(2));
    if (!existsSync(join(this.gitDir, path))) {
      this.#write(
        path,
        deflateSync(Buffer.concat([Buffer.from(`${type} ${bytes.length}\0`), bytes]), { level: 1 }),
        atMs,
      );
    }
    return id;
  }

  /** Undefined for a folder with no file in it, which git does not record. */
  #writeFolder(folder: string, prefix: string, atMs: number): string | undefined {
    const entries: { sortKey: Buffer; row: Buffer }[] = [];
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      if (entry.name === '.git' || this.#ignores(prefix + entry.name)) continue;
      const path = join(folder, entry.name);
      const [mode, id] = entry.isDirectory()
        ? ['40000', this.#writeFolder(path, `${prefix}${entry.name}/`, atMs)]
        : this.#writeFile(path, atMs);
      if (!id) continue;
      entries.push({
        sortKey: Buffer.from(entry.isDirectory() ? `${entry.name}/` : entry.name),
        row: Buffer.concat([Buffer.from(`${mode} ${entry.name}\0`), Buffer.from(id, 'hex')]),
      });
    }
    if (entries.length === 0) return undefined;
    entries.sort((a, b) => a.sortKey.compare(b.sortKey));
    return this.writeObject('tree', Buffer.concat(entries.map(({ row }) => row)), atMs);
  }

  #writeFile(file: string, atMs: number): [mode: string, id: string] {
    const stat = lstatSync(file);
    if (stat.isSymbolicLink()) return ['120000', this.writeObject('blob', readlinkSync(file, 'buffer'), atMs)];
    const stamp = `${stat.size} ${stat.mtimeMs} ${stat.ctimeMs}`;
    let known = this.#blobs.get(file);
    if (known?.stamp !== stamp) {
      known = { stamp, id: this.writeObject('blob', readFileSync(file), atMs) };
      this.#blobs.set(file, known);
    }
    return [stat.mode & 0o100 ? '100755' : '100644', known.id];
  }

  #write(path: string, content: string | Uint8Array, atMs: number): void {
    const file = join(this.gitDir, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content);
    for (const dated of [file, dirname(file), dirname(dirname(file))]) {
      if (dated.length >= this.gitDir.length) utimesSync(dated, atMs / 1000, atMs / 1000);
    }
  }
}
