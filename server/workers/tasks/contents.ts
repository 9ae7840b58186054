import type { FileChange, Problem, Side } from '../../../shared/model.ts';
import { type StoredTurn, scannedTurnOf } from '../../db/turn-row.ts';
import { contentIdOf } from '../../domain/ids.ts';
import { mapPath } from '../../domain/recorded-path.ts';
import { byPath, isSameSide } from '../../domain/sides.ts';
import { causeOf } from '../../domain/system-error.ts';
import { readFromVault, writeToVault } from '../../files/vault.ts';
import { adapterFor } from '../../stores/registry.ts';
import type { RecordedChange, ScannedTurn, SessionEntry, SessionReader, Store } from '../../stores/store.ts';
import { sideOnDisk } from '../../stores/support/sides.ts';
import { describeChange, describeSide } from '../describe-change.ts';

export interface SessionSource {
  store: Store;
  entryJson: string;
  workspace: string | null;
}

export interface ResolveOptions {
  /** Stops after the turn that uses this up, and returns the turns done so far. */
  budgetMs?: number;
  /** Copies both sides of every file into this vault. */
  copyTo?: string;
}

export interface ResolvedTurn {
  files: FileChange[];
  problems: Problem[];
}

function openSession({ store, entryJson }: SessionSource): Promise<SessionReader> {
  const entry: SessionEntry = JSON.parse(entryJson);
  return adapterFor(store.source).open(store, entry);
}

/** A failure to open has been reported through the changes already. */
async function closeSession(reader: Promise<SessionReader>): Promise<void> {
  await (await reader.catch(() => undefined))?.close();
}

/** A reader that fails costs the files that it had not reached yet, and those are then unknown rather than left out. */
async function* changesOf(
  reader: Promise<SessionReader>,
  store: Store,
  turn: ScannedTurn,
  wants: (path: string) => boolean = () => true,
): AsyncIterable<RecordedChange> {
  const unread = new Set(turn.paths.filter(wants));
  try {
    for await (const change of (await reader).changes(turn, wants)) {
      unread.delete(change.path);
      yield change;
    }
  } catch (error) {
    const problem: Problem = { code: 'cannot-read', file: store.root, detail: causeOf(error) };
    const unknown = { state: 'unknown', reason: 'unreadable', problem } as const;
    for (const path of unread) yield { path, before: unknown, after: unknown };
  }
}

function withLocalPaths({ pathMap }: Store, change: RecordedChange): RecordedChange {
  const renamedFrom = change.renamedFrom && mapPath(pathMap, change.renamedFrom);
  return { ...change, path: mapPath(pathMap, change.path), renamedFrom };
}

export async function resolveTurns(
  session: SessionSource,
  turns: StoredTurn[],
  { budgetMs = Number.POSITIVE_INFINITY, copyTo }: ResolveOptions,
): Promise<ResolvedTurn[]> {
  const deadline = performance.now() + budgetMs;
  const reader = openSession(session);
  const resolved: ResolvedTurn[] = [];
  try {
    for (const turn of turns) {
      const files: FileChange[] = [];
      const problems: Problem[] = [];
      for await (const change of changesOf(reader, session.store, scannedTurnOf(turn))) {
        const file = describeChange(withLocalPaths(session.store, change), session.workspace);
        if (isSameSide(file.before, file.after)) continue;
        files.push(file);
        for (const side of [change.before, change.after]) {
          if (side.state === 'unknown' && side.problem) problems.push(side.problem);
          if (side.state === 'present' && copyTo) writeToVault(copyTo, side.bytes);
        }
      }
      resolved.push({ files: files.sort(byPath), problems });
      if (performance.now() > deadline) break;
    }
    return resolved;
  } finally {
    await closeSession(reader);
  }
}

/** Null when the store no longer gives bytes with this hash for that file. */
export async function readFromTurn(
  session: SessionSource,
  turn: StoredTurn,
  path: string,
  contentId: string,
): Promise<Uint8Array | null> {
  const reader = openSession(session);
  try {
    const wants = (recorded: string): boolean => mapPath(session.store.pathMap, recorded) === path;
    for await (const { before, after } of changesOf(reader, session.store, scannedTurnOf(turn), wants)) {
      for (const side of [before, after]) {
        if (side.state === 'present' && contentIdOf(side.bytes) === contentId) return side.bytes;
      }
    }
    return null;
  } finally {
    await closeSession(reader);
  }
}

/** Those of the wanted contents that these turns still give, by id, from one opening of the session. */
export async function readFromTurns(
  session: SessionSource,
  turns: StoredTurn[],
  wanted: { paths: Set<string>; contentIds: Set<string> },
): Promise<Map<string, Uint8Array>> {
  const reader = openSession(session);
  const wants = (recorded: string): boolean => wanted.paths.has(mapPath(session.store.pathMap, recorded));
  const found = new Map<string, Uint8Array>();
  try {
    for (const turn of turns) {
      for await (const { before, after } of changesOf(reader, session.store, scannedTurnOf(turn), wants)) {
        for (const { bytes } of [before, after].filter((side) => side.state === 'present')) {
          const contentId = contentIdOf(bytes);
          if (wanted.contentIds.has(contentId)) found.set(contentId, bytes);
        }
      }
    }
    return found;
  } finally {
    await closeSession(reader);
  }
}

export function readFromDisk(file: string, contentId: string): Uint8Array | null {
  const { side } = sideOnDisk(file);
  return side.state === 'present' && contentIdOf(side.bytes) === contentId ? side.bytes : null;
}

export function describeOnDisk(files: string[]): Side[] {
  return files.map((file) => describeSide(sideOnDisk(file).side));
}

export function describeBytes(bytes: Uint8Array): Side {
  return describeSide({ state: 'present', bytes });
}

export const describePair = describeChange;
export const readVault = readFromVault;
export const writeVault = writeToVault;
