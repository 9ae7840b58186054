import { dirname } from 'node:path';
import type { Problem } from '../../../shared/model.ts';
import type { UnknownReason } from '../../../shared/reasons.ts';
import { readSnapshotFolder, type Snapshot, type SnapshotFolder, type StoredSnapshot } from './records.ts';

const EXCLUDED_NAME =
  /(?:^|\/)(?:\.(?:git|hg|svn|idea|vscode|vs|gradle|gradle-user-home|next|nuxt|cache|venv|dsh-probe|te?mp-[^/]*)|node_modules|bower_components|vendor|target|build|dist|out|output|bin|obj|coverage|__pycache__|venv)(?:\/|$)/i;
const EXCLUDED_EXTENSION =
  /\.(?:zip|t?gz|bz2|xz|zst|7z|rar|tar|[jw]ar|exe|dll|so|dylib|class|iso|dmg|mp[34]|mov|avi|mkv|webm|wav|flac|ogg)$/i;

const UNCAPTURED = new Map<string, UnknownReason>([
  ['symlink', 'not-a-file'],
  ['not-a-file', 'not-a-file'],
  ['oversized', 'too-large'],
  ['unreadable', 'unreadable'],
]);

/** A file's hash, null where it was absent, or why the snapshot cannot say. */
export type FileState = string | null | { reason: UnknownReason };

/** Records do not list what the plugin skips by name, so for such a path absence proves nothing. */
export function isExcluded(path: string): boolean {
  return EXCLUDED_NAME.test(path) || EXCLUDED_EXTENSION.test(path);
}

const skippedFolders = ({ unknownDirs, ignoredDirs }: Snapshot) => [...unknownDirs, ...ignoredDirs];

function isInSkippedFolder({ unknownDirs, ignoredDirs }: Snapshot, path: string): boolean {
  const holds = (folder: string) => path.startsWith(folder) && (path[folder.length] ?? '/') === '/';
  return unknownDirs.some(holds) || ignoredDirs.some(holds);
}

/** One snapshot: its record, and those that it is a delta of. */
export class Chain {
  readonly record: Snapshot;
  /** Set where the records do not lead back to a full one. What the rest of them name is still known. */
  readonly broken: Problem | undefined;
  /** Newest first. */
  readonly #links: Snapshot[] = [];

  constructor(head: StoredSnapshot, { snapshots }: SnapshotFolder) {
    this.record = head.record;
    for (let link = head; ; ) {
      const { record, file } = link;
      this.#links.push(record);
      if (record.full) return;
      const parent = snapshots.find((other) => other.record.id === record.parent);
      if (!parent || this.#links.includes(parent.record)) {
        const detail = 'The snapshot lists only changes, and the one that it builds on is gone or cannot be read.';
        this.broken = { code: 'broken-chain', file, detail };
        return;
      }
      link = parent;
    }
  }

  stateOf(path: string): FileState {
    for (const link of this.#links) {
      const why = link.unknown?.get(path);
      if (why !== undefined) return { reason: UNCAPTURED.get(why) ?? 'not-recorded' };
      if (isInSkippedFolder(link, path)) return link === this.record ? { reason: 'not-recorded' } : null;
      const hash = link.changes.get(path);
      if (hash !== undefined) return hash;
    }
    if (this.broken) return { reason: 'backup-missing' };
    return isExcluded(path) ? { reason: 'not-recorded' } : null;
  }

  /** Whether the capture passed over this file or folder. */
  skips(path: string): boolean {
    return isExcluded(path) || isInSkippedFolder(this.record, path) || Boolean(this.record.unknown?.has(path));
  }

  /** The hash of every captured file. */
  files(): Map<string, string> {
    const files = new Map<string, string>();
    for (const path of namedBy(this.#links)) {
      const state = this.stateOf(path);
      if (typeof state === 'string') files.set(path, state);
    }
    return files;
  }

  /** The files that were there and not captured, with the plugin's word for why. */
  uncaptured(): Map<string, string> {
    const named = this.#links.toReversed().flatMap((link) => [...(link.unknown ?? [])]);
    return new Map(named.filter(([path]) => isUnknown(this.stateOf(path))));
  }

  /** Paths that one of the two captured and that differ. One that is not captured is never added or deleted. */
  differences(later: Chain): string[] {
    const distance = later.#links.indexOf(this.record);
    const between = later.#links.slice(0, distance);
    const skipped = skippedFolders(this.record).join();
    const isPlainDelta = distance >= 0 && between.every((link) => skippedFolders(link).join() === skipped);
    return [...namedBy(isPlainDelta ? between : [...this.#links, ...later.#links])].filter((path) => {
      const [before, after] = [this.stateOf(path), later.stateOf(path)];
      if (before === after || (typeof before !== 'string' && typeof after !== 'string')) return false;
      // Past a break, only a delta's own changes are evidence.
      return isPlainDelta || !((this.broken && isUnknown(before)) || (later.broken && isUnknown(after)));
    });
  }
}

function isUnknown(state: FileState): boolean {
  return state !== null && typeof state !== 'string';
}

function namedBy(links: Snapshot[]): Set<string> {
  return new Set(links.flatMap(({ changes, unknown }) => [...changes.keys(), ...(unknown?.keys() ?? [])]));
}

/** Opens snapshots by their record's file, and reads each session's folder once. */
export class Shelf {
  readonly #folders = new Map<string, SnapshotFolder>();

  folder(path: string): SnapshotFolder {
    const folder = this.#folders.get(path) ?? readSnapshotFolder(path);
    this.#folders.set(path, folder);
    return folder;
  }

  stored(file: string): StoredSnapshot | undefined {
    return this.folder(dirname(file)).snapshots.find((snapshot) => snapshot.file === file);
  }

  chain(snapshot: StoredSnapshot): Chain {
    return new Chain(snapshot, this.folder(dirname(snapshot.file)));
  }
}
