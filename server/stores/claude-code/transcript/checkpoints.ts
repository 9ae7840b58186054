import { mapPath, resolveRecorded, rulesOf } from '../../../domain/recorded-path.ts';
import { speller } from '../../evidence/spelling.ts';
import { isPlainName } from '../../support/disk.ts';
import { type Fields, fieldsOf, isFields, stringOf, timeOf } from '../../support/json-fields.ts';

/** The name of a file in the session's backup folder, or null where the workspace file did not exist. */
export type Backup = string | null;

/** A key of the snapshots. It is resolved late, since snapshots can come before the first row that has a `cwd`. */
export interface TrackedFile {
  key: string;
  realParentDir?: string;
  /** The folder that the session had moved to. */
  movedTo?: string;
}

/** The state of the tracked files before one prompt. */
export interface Checkpoint {
  id: string;
  atMs: number;
  /** By the number of the tracked file. */
  backups: (Backup | undefined)[];
  /** Files that were first copied during the turn, and not at its prompt. */
  firstCopies: number[];
}

export interface SavedCheckpoints {
  files: TrackedFile[];
  /** JSON has no holes in arrays, so 0 stands for one. */
  checkpoints: (Omit<Checkpoint, 'backups'> & { backups: (Backup | 0)[] })[];
}

/** What a snapshot or a delta says of one file. */
export interface Entry {
  key: string;
  /** Undefined where the entry is damaged. */
  backup: Backup | undefined;
  isFirstVersion: boolean;
  realParentDir: string | undefined;
  /** The number of its tracked file, once a book has taken it. */
  number: number | undefined;
}

export interface Snapshot {
  id: string;
  timestamp: unknown;
  entries: Entry[];
}

export function entryOf(key: string, fields: unknown): Entry {
  const { backupFileName: name, version, realParentDir } = fieldsOf(fields);
  const backup = name === null ? null : stringOf(name);
  return { key, backup, isFirstVersion: version === 1, realParentDir: stringOf(realParentDir), number: undefined };
}

/** The entries that a snapshot, update or delta row adds to a checkpoint. Undefined where the row is damaged. */
export function snapshotOf(row: Fields): Snapshot | undefined {
  if (row.type === 'file-history-delta') {
    const { snapshotMessageId: id, trackingPath: key, backup } = row;
    if (typeof id !== 'string' || typeof key !== 'string') return undefined;
    return { id, timestamp: fieldsOf(backup).backupTime, entries: [entryOf(key, backup)] };
  }
  const { messageId: id, timestamp, trackedFileBackups: files } = fieldsOf(row.snapshot);
  if (typeof id !== 'string' || !isFields(files)) return undefined;
  return { id, timestamp, entries: Object.entries(files).map(([key, fields]) => entryOf(key, fields)) };
}

export type Complaint = (code: 'bad-record' | 'unsafe-name', detail: string) => void;

/** Merges snapshot, update and delta rows into checkpoints. The first entry for a file stands. */
export class CheckpointBook {
  readonly files: TrackedFile[];
  readonly byId = new Map<string, Checkpoint>();
  readonly #numbersByKey = new Map<string, number[]>();
  readonly #latestBackups: Backup[] = [];

  constructor(saved: SavedCheckpoints = { files: [], checkpoints: [] }) {
    this.files = [];
    for (const file of saved.files) this.#track(file);
    for (const { id, atMs, backups, firstCopies } of saved.checkpoints) {
      const restored = backups.map((backup) => (backup === 0 ? undefined : backup));
      this.byId.set(id, { id, atMs, backups: restored, firstCopies: [...firstCopies] });
    }
  }

  add({ id, timestamp, entries }: Snapshot, movedTo: string | undefined, complain: Complaint): void {
    const checkpoint = this.byId.get(id) ?? { id, atMs: timeOf(timestamp), backups: [], firstCopies: [] };
    this.byId.set(id, checkpoint);
    for (const entry of entries) {
      entry.number ??= this.#admit(checkpoint, entry, movedTo, complain);
      if (entry.number === undefined || checkpoint.backups[entry.number] !== undefined) continue;
      checkpoint.backups[entry.number] = entry.backup;
    }
  }

  /** Makes a checkpoint's entries name the files of another folder. */
  move(id: string, movedTo: string | undefined): void {
    const checkpoint = this.byId.get(id);
    for (const [number, backup] of checkpoint?.backups.splice(0).entries() ?? []) {
      const { key, realParentDir } = this.files[number] ?? { key: '' };
      if (backup === undefined || !checkpoint) continue;
      checkpoint.backups[this.#numberOf(key, realParentDir, movedTo) ?? this.#track({ key, realParentDir, movedTo })] =
        backup;
    }
  }

  inOrder(): Checkpoint[] {
    return [...this.byId.values()].sort((a, b) => a.atMs - b.atMs);
  }

  save(sinceMs: number): SavedCheckpoints {
    const checkpoints = this.inOrder()
      .filter(({ atMs }) => atMs >= sinceMs)
      .map((kept) => ({ ...kept, backups: Array.from(kept.backups, (backup) => (backup === undefined ? 0 : backup)) }));
    return { files: this.files, checkpoints };
  }

  #track(file: TrackedFile): number {
    const number = this.files.push(file) - 1;
    this.#numbersByKey.set(file.key, [...(this.#numbersByKey.get(file.key) ?? []), number]);
    return number;
  }

  #numberOf(key: string, realParentDir: string | undefined, movedTo: string | undefined): number | undefined {
    for (const number of this.#numbersByKey.get(key) ?? []) {
      const file = this.files[number];
      if (file?.realParentDir === realParentDir && file?.movedTo === movedTo) return number;
    }
    return undefined;
  }

  #admit(checkpoint: Checkpoint, entry: Entry, movedTo: string | undefined, complain: Complaint): number | undefined {
    const { key, backup, realParentDir } = entry;
    if (backup === undefined) {
      complain('bad-record', `The entry for ${key} names no backup.`);
      return undefined;
    }
    if (backup !== null && !isPlainName(backup)) complain('unsafe-name', `The backup of ${key} is named ${backup}.`);
    let number = this.#numberOf(key, realParentDir, movedTo);
    if (number === undefined) {
      number = this.#track({ key, realParentDir, movedTo });
      if (entry.isFirstVersion) checkpoint.firstCopies.push(number);
    }
    // Checkpoints share one string for a backup that they all name.
    if (this.#latestBackups[number] !== backup) this.#latestBackups[number] = backup;
    entry.backup = this.#latestBackups[number];
    return number;
  }
}

const caseless = (path: string): string => (rulesOf(path).sep === '/' ? path : path.toLowerCase());

/** Turns the keys of snapshots, and the paths that tools were given, into the paths of real files. */
export class TrackedPaths {
  /** By the number of the tracked file. */
  readonly paths: string[];
  readonly #numbersByPath = new Map<string, number[]>();
  readonly #realPaths = new Map<string, string>();
  readonly #spellers = new Map<string, (path: string) => string>();
  readonly #startFolder: string;

  constructor(files: TrackedFile[], startFolder: string) {
    this.#startFolder = startFolder;
    this.paths = files.map(({ key, realParentDir, movedTo }, number) => {
      const named = resolveRecorded(movedTo ?? startFolder, key);
      const real = realParentDir ? resolveRecorded(realParentDir, rulesOf(named).basename(named)) : named;
      const path = this.#spelled(real, movedTo);
      this.#realPaths.set(caseless(named), path);
      this.#numbersByPath.set(path, [...(this.#numbersByPath.get(path) ?? []), number]);
      return path;
    });
  }

  realPath(toolPath: string, prompt: { cwd?: string; movedTo?: string; copiedFrom?: string }): string {
    const { cwd = this.#startFolder, movedTo, copiedFrom } = prompt;
    const known = this.#realPaths.get(toolPath);
    if (known) return known;
    const named = mapPath(
      copiedFrom ? [{ from: copiedFrom, to: this.#startFolder }] : [],
      resolveRecorded(cwd, toolPath),
    );
    return this.#realPaths.get(caseless(named)) ?? this.#spelled(named, movedTo);
  }

  /** Of the spellings that Windows takes for one file, the first stands. */
  #spelled(path: string, folder = this.#startFolder): string {
    const spell = this.#spellers.get(folder) ?? speller(folder);
    this.#spellers.set(folder, spell);
    const spelled = spell(path);
    const first = this.#realPaths.get(caseless(spelled)) ?? spelled;
    this.#realPaths.set(caseless(spelled), first);
    return first;
  }

  /** Which tracked file holds this path in the checkpoint. After `/cd`, one path can have had several keys. */
  numberIn(checkpoint: Checkpoint | undefined, path: string): number | undefined {
    return this.#numbersByPath.get(path)?.find((number) => checkpoint?.backups[number] !== undefined);
  }

  backupIn(checkpoint: Checkpoint | undefined, path: string): Backup | undefined {
    return checkpoint?.backups[this.numberIn(checkpoint, path) ?? -1];
  }
}
