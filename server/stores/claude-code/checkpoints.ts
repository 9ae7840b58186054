import { resolveRecorded, rulesOf } from '../../domain/recorded-path.ts';
import { isPlainName } from '../support/disk.ts';
import { type Fields, fieldsOf, isFields, stringOf, timeOf } from '../support/json-fields.ts';

/** The name of a file in the session's backup folder, or null where the workspace file did not exist. */
export type Backup = string | null;

/** A key of the snapshots. It is resolved late, since snapshots can come before the first row that has a `cwd`. */
export interface TrackedFile {
  key: string;
  realParentDir?: string;
  /** The folder that `/cd` had moved the session to. */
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

  addSnapshot(row: Fields, movedTo: string | undefined, complain: Complaint): void {
    const { messageId, timestamp, trackedFileBackups: entries } = fieldsOf(row.snapshot);
    if (typeof messageId !== 'string' || !isFields(entries)) {
      complain('bad-record', 'A snapshot has no id or no list of files.');
      return;
    }
    const checkpoint = this.#checkpoint(messageId, timestamp);
    for (const key of Object.keys(entries)) this.#addEntry(checkpoint, key, entries[key], movedTo, complain);
  }

  addDelta(row: Fields, movedTo: string | undefined, complain: Complaint): void {
    const { snapshotMessageId, trackingPath, backup } = row;
    if (typeof snapshotMessageId !== 'string' || typeof trackingPath !== 'string') {
      complain('bad-record', 'A backup names no checkpoint or no file.');
      return;
    }
    const checkpoint = this.#checkpoint(snapshotMessageId, fieldsOf(backup).backupTime);
    this.#addEntry(checkpoint, trackingPath, backup, movedTo, complain);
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

  #checkpoint(id: string, timestamp: unknown): Checkpoint {
    const checkpoint = this.byId.get(id) ?? { id, atMs: timeOf(timestamp), backups: [], firstCopies: [] };
    this.byId.set(id, checkpoint);
    return checkpoint;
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

  #addEntry(checkpoint: Checkpoint, key: string, entry: unknown, movedTo: string | undefined, complain: Complaint) {
    const { backupFileName: name, version, realParentDir: parent } = fieldsOf(entry);
    if (name !== null && typeof name !== 'string') {
      complain('bad-record', `The entry for ${key} names no backup.`);
      return;
    }
    const realParentDir = stringOf(parent);
    let number = this.#numberOf(key, realParentDir, movedTo);
    if (number === undefined) {
      number = this.#track({ key, realParentDir, movedTo });
      if (version === 1) checkpoint.firstCopies.push(number);
    }
    if (checkpoint.backups[number] !== undefined) return;
    // Checkpoints share one string for a backup that they all name.
    if (this.#latestBackups[number] !== name) this.#latestBackups[number] = name;
    checkpoint.backups[number] = this.#latestBackups[number];
    if (name !== null && !isPlainName(name)) complain('unsafe-name', `The backup of ${key} is named ${name}.`);
  }
}

/** Turns the keys of snapshots, and the paths that tools were given, into the paths of real files. */
export class TrackedPaths {
  /** By the number of the tracked file. */
  readonly paths: string[];
  readonly #numbersByPath = new Map<string, number[]>();
  readonly #realPaths = new Map<string, string>();
  readonly #startFolder: string;

  constructor(files: TrackedFile[], startFolder: string) {
    this.#startFolder = startFolder;
    this.paths = files.map(({ key, realParentDir, movedTo }, number) => {
      const named = resolveRecorded(movedTo ?? startFolder, key);
      const path = realParentDir ? resolveRecorded(realParentDir, rulesOf(named).basename(named)) : named;
      this.#realPaths.set(named, path);
      this.#numbersByPath.set(path, [...(this.#numbersByPath.get(path) ?? []), number]);
      return path;
    });
  }

  realPath(toolPath: string, cwd = this.#startFolder): string {
    const known = this.#realPaths.get(toolPath);
    if (known) return known;
    const named = resolveRecorded(cwd, toolPath);
    return this.#realPaths.get(named) ?? named;
  }

  /** Which tracked file holds this path in the checkpoint. After `/cd`, one path can have had several keys. */
  numberIn(checkpoint: Checkpoint | undefined, path: string): number | undefined {
    return this.#numbersByPath.get(path)?.find((number) => checkpoint?.backups[number] !== undefined);
  }

  backupIn(checkpoint: Checkpoint | undefined, path: string): Backup | undefined {
    return checkpoint?.backups[this.numberIn(checkpoint, path) ?? -1];
  }
}
