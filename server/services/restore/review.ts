import { LRUCache } from 'lru-cache';
import type { Conflict, FileChoices, RestoreBlocker, RestoreFile } from '../../../shared/api/restore.ts';
import { RewindowError } from '../../../shared/errors.ts';
import type { LineCounts, Side } from '../../../shared/model.ts';
import { displayPathOf, relativeInside, resolveRecorded, rulesOf } from '../../domain/recorded-path.ts';
import type { Bytes } from '../../domain/restore/merge.ts';
import { hasSameBytes, type Move } from '../../domain/restore/moves.ts';
import { changedMode, conflictOf, verdictOf } from '../../domain/restore/verdict.ts';
import { looksSensitive } from '../../domain/sensitive-path.ts';
import { byPath } from '../../domain/sides.ts';
import type { Core } from '../core.ts';
import { lastKnownContent, whoChanged } from './other-turns.ts';
import type { Turn } from './timeline.ts';
import { isSmallText, type VersionReader, versionReader } from './version-reader.ts';

export interface ReviewRequest {
  subject: Turn;
  /** The workspace, or the folder of a copy. */
  folder: string | null;
  moves: Move[];
  /** The turns that the moves take their versions from. */
  sources: Turn[];
  choices: FileChoices;
  strict: boolean;
  isCopy?: boolean;
}

export interface ReviewedFile {
  file: RestoreFile;
  move: Move;
  within: string;
  blocker?: RestoreBlocker;
  /** It cannot be checked or written as a plain file. */
  obstructed: boolean;
}

/** Absolute paths. A name that fits no file is refused: a mistyped `skip` would otherwise let its file be written. */
export function namedPaths(names: string[], folder: string | null, known: { has(path: string): boolean }): Set<string> {
  return new Set(
    names.map((name) => {
      const path = known.has(name) || folder === null ? name : resolveRecorded(folder, name);
      if (!known.has(path)) throw new RewindowError('bad_request', `${name} is not one of the files of this restore.`);
      return path;
    }),
  );
}

const idOf = (side: Side): string => (side.state === 'present' ? side.contentId : side.state);

/** Holds each move against the disk and the user's choices. */
export class Review {
  /** Every tick in the preview makes a new plan of the same files. */
  private readonly counted = new LRUCache<string, { lines: LineCounts | null }>({ max: 20_000 });
  private readonly merged = new LRUCache<string, { bytes: Bytes | undefined }>({
    maxSize: 32 * 1024 * 1024,
    sizeCalculation: ({ bytes }, key) => key.length + (bytes?.length ?? 0),
  });

  constructor(private readonly core: Core) {}

  async of(request: ReviewRequest): Promise<ReviewedFile[]> {
    const { folder, choices, strict } = request;
    const moves = request.moves.toSorted(byPath);
    const known = new Set(moves.map(({ path }) => path));
    const [overwrite, merge, skip, outside] = [choices.overwrite, choices.merge, choices.skip, choices.outside].map(
      (names = []) => namedPaths(names, folder, known),
    );
    const places = moves.map(({ path }) => {
      const isInside = folder !== null && Boolean(relativeInside(folder, path));
      return { path, isInside, within: isInside ? folder : rulesOf(path).dirname(path) };
    });
    const disks = await this.core.contents.describeOnDisk([...known]);
    const obstacles = await this.core.pool.tasks('restore').obstaclesAt(places);

    const read = versionReader(this.core, request.sources, moves);
    const reviewed: ReviewedFile[] = [];
    for (const [position, planned] of moves.entries()) {
      const { path } = planned;
      const { isInside = false, within = path } = places[position] ?? {};
      const disk = disks[position] ?? { state: 'unknown', reason: 'unreadable' };
      const obstacle = obstacles[position] ?? null;
      const move = await this.withLastKnown(request, planned, disk);
      const conflict = await this.conflictIn(request, move, disk);
      const merged = conflict && !obstacle ? await this.merge(move, disk, read) : undefined;
      const has = (paths?: Set<string>): boolean => paths?.has(path) ?? false;
      const choice = { overwrite: has(overwrite), merge: has(merge), skip: has(skip), outside: has(outside) };
      const situation = { move, disk, obstacle, outside: !isInside, conflict, merged, choice, strict };
      const { blocker, ...verdict } = verdictOf(situation);
      const file: RestoreFile = {
        path,
        displayPath: displayPathOf(folder, path),
        before: disk,
        lines: await this.linesOf(move, disk, verdict.after, read),
        sensitive: looksSensitive(path),
        ...verdict,
        conflict,
        blocked: blocker !== undefined,
        outside: !isInside,
      };
      reviewed.push({ file, move, within, blocker, obstructed: obstacle !== null });
    }
    return reviewed;
  }

  private async withLastKnown({ isCopy }: ReviewRequest, move: Move, disk: Side): Promise<Move> {
    if (isCopy || move.target.state !== 'unknown' || disk.state !== 'absent') return move;
    return { ...move, lastKnown: await lastKnownContent(this.core, move.path, move.targetAtMs) };
  }

  private async conflictIn(request: ReviewRequest, move: Move, disk: Side): Promise<Conflict | undefined> {
    const conflict = conflictOf(move, disk, request.strict);
    if (!conflict || move.objection) return conflict;
    if (request.isCopy) return { cause: 'exists' };
    const since =
      conflict.cause === 'between-turns' && move.gap
        ? { sinceMs: move.gap.atMs, found: move.gap.side, exactly: true }
        : { sinceMs: move.leftAtMs, found: disk, exactly: false };
    return (await whoChanged(this.core, request.subject, move.path, since)) ?? conflict;
  }

  private async merge(move: Move, disk: Side, read: VersionReader): Promise<Side | undefined> {
    const { contents, pool } = this.core;
    const sides = [disk, ...move.hops.flatMap(({ from, to }) => [from, to])];
    if (move.hops.length === 0 || !sides.every(isSmallText)) return undefined;
    const key = sides.map(idOf).join();
    let known = this.merged.get(key);
    if (!known) {
      const changes = [];
      for (const { from, to } of move.hops) changes.push({ from: await read(from), to: await read(to) });
      known = { bytes: await pool.tasks('restore').mergeChanges(await read(disk), changes) };
      this.merged.set(key, known);
    }
    const { bytes } = known;
    if (bytes === undefined) return undefined;
    const doubt = sides.flatMap((side) => (side.state !== 'unknown' && side.reason ? side.reason : []))[0];
    const trust = doubt ? ({ certainty: 'inferred', reason: doubt } as const) : ({ certainty: 'exact' } as const);
    const side = bytes && (await contents.offer(bytes));
    return side?.state === 'present' ? { ...side, ...trust, mode: changedMode(move) } : { state: 'absent', ...trust };
  }

  private async linesOf(move: Move, disk: Side, result: Side, read: VersionReader): Promise<LineCounts | null> {
    if (hasSameBytes(disk, result) || !isSmallText(disk) || !isSmallText(result)) return null;
    const [left] = move.left;
    if (move.lines !== undefined && left && hasSameBytes(left, disk) && result === move.target) return move.lines;
    const key = `${idOf(disk)} ${idOf(result)}`;
    const known = this.counted.get(key);
    if (known) return known.lines;
    const lines = await this.core.pool.tasks('restore').countChangedLines(await read(disk), await read(result));
    this.counted.set(key, { lines });
    return lines;
  }
}
