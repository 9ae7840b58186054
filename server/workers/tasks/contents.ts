import type { Gap, Problem, Side } from '../../../shared/model.ts';
import { type StoredTurn, scannedTurnOf } from '../../db/turn-row.ts';
import { contentIdOf } from '../../domain/ids.ts';
import type { Reading } from '../../domain/readings.ts';
import { mapPath } from '../../domain/recorded-path.ts';
import { isSameSide } from '../../domain/sides.ts';
import { causeOf } from '../../domain/system-error.ts';
import type { TreeEntry } from '../../git/objects.ts';
import { openRepository } from '../../git/repository.ts';
import { adapterFor } from '../../stores/registry.ts';
import type {
  RecordedChange,
  RecordedSide,
  ScannedTurn,
  SessionEntry,
  SessionReader,
  Store,
} from '../../stores/store.ts';
import { linkSide, sideOnDisk } from '../../stores/support/sides.ts';
import { sideOfFailure } from '../../stores/support/tree-sides.ts';
import { type VaultPlace, writeObject } from '../../vault/objects.ts';
import { describeChange, describeSide } from '../describe-change.ts';

export interface SessionSource {
  store: Store;
  entryJson: string;
}

export interface Wanted {
  /** Local paths. */
  paths: Set<string>;
  contentIds: Set<string>;
  /** Writes the bytes there instead of returning them. */
  copyTo?: VaultPlace;
}

/** By content id. Null for bytes that went to the vault. */
export type Found = Map<string, Uint8Array | null>;

export function takeIfWanted(bytes: Uint8Array, { contentIds, copyTo }: Wanted, found: Found): void {
  const contentId = contentIdOf(bytes);
  if (!contentIds.has(contentId) || found.has(contentId)) return;
  if (copyTo) writeObject(copyTo, bytes);
  found.set(contentId, copyTo ? null : bytes);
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

async function gapsOf(reader: Promise<SessionReader>, turn: ScannedTurn): Promise<Gap[]> {
  const missing: Gap[] = [{ reason: 'record-missing' }];
  const gaps = await reader.then((opened) => opened.gaps?.(turn) ?? []).catch(() => missing);
  const isBlank = turn.paths.length === 0 && (turn.cleaned || turn.standIn || turn.unrecorded);
  return isBlank && !gaps.some(({ reason }) => reason === 'record-missing') ? [...missing, ...gaps] : gaps;
}

/** Stops after the turn that uses up `budgetMs`, and returns the turns done so far. */
export async function readTurns(session: SessionSource, turns: StoredTurn[], budgetMs = Infinity): Promise<Reading[]> {
  const deadline = performance.now() + budgetMs;
  const reader = openSession(session);
  const readings: Reading[] = [];
  try {
    for (const turn of turns.map(scannedTurnOf)) {
      const files: Reading['files'] = [];
      const problems: Problem[] = [];
      for await (const change of changesOf(reader, session.store, turn)) {
        const file = describeChange(change, null);
        if (isSameSide(file.before, file.after)) continue;
        files.push(file);
        for (const side of [change.before, change.after]) {
          if (side.state === 'unknown' && side.problem) problems.push(side.problem);
        }
      }
      readings.push({ files, problems, gaps: await gapsOf(reader, turn) });
      if (performance.now() > deadline) break;
    }
    return readings;
  } finally {
    await closeSession(reader);
  }
}

/** Those of the wanted contents that these turns still give, from one opening of the session. */
export async function fetchFromTurns(session: SessionSource, turns: StoredTurn[], wanted: Wanted): Promise<Found> {
  const reader = openSession(session);
  const wants = (recorded: string): boolean => wanted.paths.has(mapPath(session.store.pathMap, recorded));
  const found: Found = new Map();
  try {
    for (const turn of turns) {
      for await (const { before, after } of changesOf(reader, session.store, scannedTurnOf(turn), wants)) {
        for (const side of [before, after]) if (side.state === 'present') takeIfWanted(side.bytes, wanted, found);
      }
    }
    return found;
  } finally {
    await closeSession(reader);
  }
}

const byContent = (sides: RecordedSide[]): Map<string, Uint8Array> =>
  new Map(sides.flatMap((side) => (side.state === 'present' ? [[contentIdOf(side.bytes), side.bytes]] : [])));

export const readManyFromDisk = (files: string[]) => byContent(files.map((file) => sideOnDisk(file).side));

export function describeOnDisk(files: string[]): Side[] {
  return files.map((file) => describeSide(sideOnDisk(file).side));
}

async function* sidesInGit(gitDir: string, entries: (TreeEntry | null)[]): AsyncIterable<RecordedSide> {
  const opened = await openRepository(gitDir);
  try {
    for (const entry of entries) {
      const blob = entry && (opened.state === 'ok' ? await opened.value.readBlob(entry.id) : opened);
      if (!blob) yield { state: 'absent' };
      else if (blob.state !== 'ok') yield sideOfFailure(blob, gitDir);
      else
        yield entry.kind === 'link'
          ? linkSide(blob.value)
          : { state: 'present', bytes: blob.value, mode: entry.mode & 0o777 };
    }
  } finally {
    if (opened.state === 'ok') await opened.value.close();
  }
}

export async function describeInGit(gitDir: string, entries: (TreeEntry | null)[]): Promise<Side[]> {
  const sides: Side[] = [];
  for await (const side of sidesInGit(gitDir, entries)) sides.push(describeSide(side));
  return sides;
}

export async function readManyFromGit(blobs: { gitDir: string; entry: TreeEntry }[]): Promise<Map<string, Uint8Array>> {
  const sides: RecordedSide[] = [];
  for (const gitDir of new Set(blobs.map((blob) => blob.gitDir))) {
    const entries = blobs.flatMap((blob) => (blob.gitDir === gitDir ? blob.entry : []));
    for await (const side of sidesInGit(gitDir, entries)) sides.push(side);
  }
  return byContent(sides);
}

export { describeSide };
