import { resolveRecorded } from '../../domain/recorded-path.ts';
import { type Fields, fieldsOf, isFields, listOf, timeOf } from '../support/json-fields.ts';
import { BACKUP_NAME } from './layout.ts';

export interface Entry {
  /** Null for a file that was not there. */
  name: string | null;
  atMs: number;
  hasFailed: boolean;
  /** As the row has them. */
  key: string;
  version: unknown;
}

export interface Snapshot {
  atMs: number;
  /** By absolute path. One that is dated after the snapshot was added at the file's first edit. */
  entries: Map<string, Entry>;
}

/** A session's snapshots. Each is written many times, and only its time tells it from the others. */
export class Snapshots {
  readonly byTime = new Map<number, Snapshot>();
  /** Some row had a shape that no known version writes. */
  isNovel = false;
  readonly #lastWrittenMs = new Map<string | null, number>();
  /** Each snapshot repeats the entries of every file that has not changed. */
  readonly #shared = new Map<string, Entry>();

  add({ snapshots }: Fields, workspace: string): Snapshot[] {
    this.isNovel ||= !Array.isArray(snapshots);
    return listOf(snapshots).flatMap((each) => {
      const { timestamp, trackedFileBackups } = fieldsOf(each);
      const atMs = timeOf(timestamp);
      if (!atMs || !isFields(trackedFileBackups)) {
        this.isNovel = true;
        return [];
      }
      const snapshot = this.byTime.get(atMs) ?? { atMs, entries: new Map() };
      this.byTime.set(atMs, snapshot);
      for (const [key, fields] of Object.entries(trackedFileBackups)) {
        const [path, entry] = [resolveRecorded(workspace, key), this.#entryOf(key, fieldsOf(fields))];
        // A resume marks missing backups as failed, and an undone cleanup may have brought them back since.
        if (!entry.hasFailed || !snapshot.entries.has(path)) snapshot.entries.set(path, entry);
      }
      return snapshot;
    });
  }

  /** Rewinding code frees the later backups' names, and other contents then get them. */
  isOverwritten({ name, atMs }: Entry): boolean {
    return name !== null && (this.#lastWrittenMs.get(name) ?? 0) > atMs;
  }

  #entryOf(key: string, { backupFileName: given, backupTime, failed, version }: Fields): Entry {
    const identity = `${key} ${given} ${backupTime} ${failed}`;
    const known = this.#shared.get(identity);
    if (known) return known;
    const name = typeof given === 'string' && BACKUP_NAME.test(given) ? given : null;
    this.isNovel ||= name !== given;
    const entry = { name, atMs: timeOf(backupTime), hasFailed: failed === true || name !== given, key, version };
    if (!entry.hasFailed) this.#lastWrittenMs.set(name, Math.max(entry.atMs, this.#lastWrittenMs.get(name) ?? 0));
    this.#shared.set(identity, entry);
    return entry;
  }
}
