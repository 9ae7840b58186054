import { LRUCache } from 'lru-cache';
import type { Conflict, FileChoices, RestoreBlocker, RestoreFile } from '../../../shared/api/restore.ts';
import { RewindowError } from '../../../shared/errors.ts';
import type { LineCounts, Side } from '../../../shared/model.ts';
import { displayPathOf, relativeInside, resolveRecorded, rulesOf } from '../../domain/recorded-path.ts';
import type { Bytes } from '../../domain/restore/merge.ts';
import { joinAliases, type Move } from '../../domain/restore/moves.ts';
import { conflictOf, type Situation, verdictOf } from '../../domain/restore/verdict.ts';
import { looksSensitive } from '../../domain/sensitive-path.ts';
import { byPath, hasSameBytes, isSmallText } from '../../domain/sides.ts';
import type { Turn } from '../../domain/turn.ts';
import type { WorkerPool } from '../../workers/pool.ts';
import type { History } from '../history/history.ts';
import type { Intent } from './intent.ts';
import { lastKnownContent, whoChanged } from './other-turns.ts';

type VersionReader = (side: Side) => Promise<Bytes>;

const SINGLE_READS = 12;
const BULK_BYTES = 64 * 1024 * 1024;
const ABSENT: Side = { state: 'absent', certainty: 'exact' };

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

  constructor(
    private readonly history: History,
    private readonly pool: WorkerPool,
  ) {}

  async of(subject: Turn, intent: Intent, choices: FileChoices): Promise<ReviewedFile[]> {
    const { folder, strict = false, inWorkspace } = intent;
    const isInside = (path: string): boolean => folder !== null && Boolean(relativeInside(folder, path));
    const withinOf = (path: string): string =>
      folder !== null && isInside(path) ? folder : rulesOf(path).dirname(path);
    const sites = await this.pool
      .tasks('restore')
      .sitesOf(intent.moves.map(({ path }) => ({ path, within: withinOf(path) })));
    const [overwrite, merge, skip, outside] = [choices.overwrite, choices.merge, choices.skip, choices.outside].map(
      (names = []) => namedPaths(names, folder, sites),
    );
    const moves = joinAliases(intent.moves, (path) => sites.get(path)?.found?.realPath ?? path).sort(byPath);
    const disks = await this.history.contents.describeOnDisk(moves.map(({ path }) => path));

    const read = this.versionReader(intent, moves);
    const situations: Situation[] = [];
    for (const [position, planned] of moves.entries()) {
      const { path, target, targetAtMs } = planned;
      const { obstacle, rivals, found } = sites.get(path) ?? {};
      const disk = rivals ? ABSENT : (disks[position] ?? ABSENT);
      const isLost = inWorkspace && target.state === 'unknown' && disk.state === 'absent';
      const move = isLost ? { ...planned, lastKnown: await lastKnownContent(this.history, path, targetAtMs) } : planned;
      const conflict = await this.explained(conflictOf(move, disk, found?.mtimeMs, strict), {
        subject,
        move,
        disk,
        inWorkspace,
      });
      const merged = conflict && !obstacle ? await this.merge(move, disk, read) : undefined;
      const has = (paths?: Set<string>): boolean => paths?.has(path) ?? false;
      const choice = { overwrite: has(overwrite), merge: has(merge), skip: has(skip), outside: has(outside) };
      situations.push({ move, disk, obstacle, outside: !isInside(path), conflict, merged, choice, strict });
    }

    const deleted = new Set(situations.flatMap((each) => (verdictOf(each).action === 'delete' ? each.move.path : [])));
    const reviewed: ReviewedFile[] = [];
    for (const situation of situations) {
      const { move, disk, conflict, outside } = situation;
      const {
        path,
        left: [left],
      } = move;
      const rivals = sites.get(path)?.rivals;
      const obstacle = rivals?.some((rival) => !deleted.has(rival)) ? 'not-a-file' : situation.obstacle;
      const { blocker, ...verdict } = verdictOf({ ...situation, obstacle });
      const file: RestoreFile = {
        path,
        displayPath: displayPathOf(folder, path),
        before: disk,
        lines: await this.linesOf(move, disk, verdict.after, read),
        sensitive: looksSensitive(path),
        ...verdict,
        conflict,
        leftInferred: left && left.state !== 'unknown' && move.hops.length > 0 ? left.reason : undefined,
        blocked: blocker !== undefined,
        outside,
      };
      reviewed.push({ file, move, within: withinOf(path), blocker, obstructed: Boolean(obstacle ?? rivals) });
    }
    return reviewed;
  }

  /** Names the turn that caused a conflict, where one did. */
  private async explained(
    conflict: Conflict | undefined,
    { subject, move, disk, inWorkspace }: { subject: Turn; move: Move; disk: Side; inWorkspace: boolean },
  ): Promise<Conflict | undefined> {
    if (!conflict || move.objection) return conflict;
    if (!inWorkspace) return { cause: 'exists' };
    const since = move.gap?.cause === conflict.cause ? move.gap : { atMs: move.leftAtMs, side: disk };
    return (await whoChanged(this.history, subject, move.path, { sinceMs: since.atMs, found: since.side })) ?? conflict;
  }

  /** Reading one version opens its session. Once that has happened a few times, the rest are read in one go. */
  private versionReader({ sources }: Intent, moves: Move[]): VersionReader {
    const { contents } = this.history;
    const readInBulk = () => {
      const sides = moves.flatMap(({ target, hops }) => [target, ...hops.flatMap(({ from, to }) => [from, to])]);
      const sizes = new Map(
        sides.flatMap((side) =>
          side.state === 'present' && isSmallText(side) ? [[side.contentId, side.sizeBytes]] : [],
        ),
      );
      let room = BULK_BYTES;
      const fits = ([, sizeBytes]: [string, number]): boolean => {
        room -= sizeBytes;
        return room >= 0;
      };
      return contents.readFrom(sources, new Map([...sizes].filter(fits)).keys());
    };
    let reads = 0;
    let bulk: ReturnType<typeof readInBulk> | undefined;
    return async (side) => {
      if (side.state !== 'present') return null;
      if (++reads > SINGLE_READS) bulk ??= readInBulk();
      return (await bulk)?.get(side.contentId) ?? contents.read(side.contentId);
    };
  }

  private async merge(move: Move, disk: Side, read: VersionReader): Promise<Side | undefined> {
    const sides = [disk, ...move.hops.flatMap(({ from, to }) => [from, to])];
    if (move.hops.length === 0 || !sides.every((side) => isSmallText(side) && !(side.state === 'present' && side.link)))
      return undefined;
    const key = sides.map(idOf).join();
    let known = this.merged.get(key);
    if (!known) {
      const changes = [];
      for (const { from, to } of move.hops) changes.push({ from: await read(from), to: await read(to) });
      known = { bytes: await this.pool.tasks('restore').mergeChanges(await read(disk), changes) };
      this.merged.set(key, known);
    }
    const { bytes } = known;
    if (bytes === undefined) return undefined;
    const doubt = sides.flatMap((side) => (side.state !== 'unknown' && side.reason ? side.reason : []))[0];
    const trust = doubt ? ({ certainty: 'inferred', reason: doubt } as const) : ({ certainty: 'exact' } as const);
    const side = bytes && (await this.history.contents.offer(bytes));
    return side?.state === 'present' ? { ...side, ...trust } : { state: 'absent', ...trust };
  }

  private async linesOf(move: Move, disk: Side, result: Side, read: VersionReader): Promise<LineCounts | null> {
    if (hasSameBytes(disk, result) || !isSmallText(disk) || !isSmallText(result)) return null;
    const [left] = move.left;
    if (move.lines !== undefined && left && hasSameBytes(left, disk) && hasSameBytes(result, move.target))
      return move.lines;
    const key = `${idOf(disk)} ${idOf(result)}`;
    const known = this.counted.get(key);
    if (known) return known.lines;
    const lines = await this.pool.tasks('restore').countChangedLines(await read(disk), await read(result));
    this.counted.set(key, { lines });
    return lines;
  }
}
