import { isDeepStrictEqual } from 'node:util';
import type { Problem } from '../../../shared/model.ts';
import { CheckpointRows } from '../../db/checkpoint-rows.ts';
import type { IndexDb } from '../../db/index-db.ts';
import type { Resolution } from '../../db/index-schema.ts';
import { ProblemRows } from '../../db/problem-rows.ts';
import { ResolutionRows, totalsOf } from '../../db/resolution-rows.ts';
import { mergeReadings, type Reading, type TurnFile } from '../../domain/readings.ts';
import { displayPathOf, resolveRecorded } from '../../domain/recorded-path.ts';
import { looksSensitive } from '../../domain/sensitive-path.ts';
import { isOutOfSpace } from '../../domain/system-error.ts';
import { bySession, type KnownSession, type ResolvedTurn, type Turn } from '../../domain/turn.ts';
import { breathing, slicesOf } from '../breathing.ts';
import type { Events } from '../events.ts';
import type { Contents } from './contents.ts';
import type { SideSource } from './sources.ts';

const REMEMBERED_AT_ONCE = 100;

function localFile(file: TurnFile, { workspace, localPath }: KnownSession): TurnFile {
  const path = localPath(file.path);
  const from = file.renamedFrom && localPath(resolveRecorded(workspace ?? path, file.renamedFrom));
  return {
    ...file,
    path,
    displayPath: displayPathOf(workspace, path),
    sensitive: looksSensitive(path),
    ...(path !== file.path && { recordedPath: file.path }),
    ...(from && { renamedFrom: displayPathOf(workspace, from) }),
  };
}

function withResolution(turn: Turn, resolution: Resolution): ResolvedTurn {
  const { files, gaps } = resolution;
  const own = files.filter((file) => file.changedBy !== 'unknown');
  const unclaimed = files.filter((file) => file.changedBy === 'unknown');
  return { ...turn, ...totalsOf(resolution), files: new Map(own.map((file) => [file.path, file])), unclaimed, gaps };
}

/** The second depth of indexing: bytes, certainty and line counts, from every source that knows a turn. */
export class Resolver {
  private readonly cache: ResolutionRows;
  private readonly rows: CheckpointRows;
  private readonly problems: ProblemRows;

  /** Where two sources are as sure of a side, the earlier one stands. */
  constructor(
    private readonly sources: SideSource[],
    private readonly index: IndexDb,
    private readonly contents: Contents,
    private readonly events: Events,
  ) {
    this.cache = new ResolutionRows(index);
    this.rows = new CheckpointRows(index);
    this.problems = new ProblemRows(index);
  }

  /** From the disk as it is now. Whatever shows or writes bytes uses this. */
  async read(turns: readonly Turn[], signal?: AbortSignal): Promise<ResolvedTurn[]> {
    const resolved = new Map<string, ResolvedTurn>();
    for (const [session, own] of bySession(turns)) {
      signal?.throwIfAborted();
      for (const turn of await this.readSession(session, own)) resolved.set(turn.id, turn);
    }
    return turns.flatMap(({ id }) => resolved.get(id) ?? []);
  }

  async readOne(turn: Turn): Promise<ResolvedTurn> {
    const [resolved] = (await this.read([turn])) as [ResolvedTurn];
    this.contents.offerFromTurn(resolved);
    return resolved;
  }

  /** Like `read`, but a turn that was resolved before is not read again. */
  async cached(turns: readonly Turn[], signal?: AbortSignal): Promise<ResolvedTurn[]> {
    const known: (ResolvedTurn | null)[] = [];
    for await (const turn of breathing(turns, signal))
      known.push(turn.lines && withResolution(turn, this.cache.of(turn)));
    const read = (
      await this.read(
        turns.filter((turn) => !turn.lines),
        signal,
      )
    ).reverse();
    return known.flatMap((turn) => turn ?? read.pop() ?? []);
  }

  /** Brings these up to date in place: a backup may have gone, or the workspace moved on, since they were read. */
  async readAgain(turns: Iterable<ResolvedTurn>): Promise<void> {
    const stale = [...new Set(turns)];
    for (const [position, fresh] of (await this.read(stale)).entries()) Object.assign(stale[position] ?? {}, fresh);
  }

  /** As many of one session's turns as `budgetMs` allows. */
  async readSession(session: KnownSession, turns: Turn[], budgetMs?: number): Promise<ResolvedTurn[]> {
    let readings = turns.map((): Reading[] => []);
    for (const source of this.sources.toReversed()) {
      const further = await source.read(session, turns.slice(0, readings.length), { weaker: readings, budgetMs });
      readings = further.map((found, position) => [...found, ...(readings[position] ?? [])]);
    }
    const resultOf = ([position, found]: [number, Reading[]]) => {
      const local = found.map((reading) => ({
        ...reading,
        files: reading.files.map((file) => localFile(file, session)),
        unchanged: reading.unchanged?.map(session.localPath),
      }));
      const { problems, ...resolution } = mergeReadings(local);
      return { turn: turns[position] as Turn, resolution, problems };
    };
    const resolved: ResolvedTurn[] = [];
    for await (const slice of breathing(slicesOf([...readings.entries()], REMEMBERED_AT_ONCE))) {
      const results = slice.map(resultOf);
      this.remember(session, results);
      resolved.push(...results.map(({ turn, resolution }) => withResolution(turn, resolution)));
    }
    return resolved;
  }

  private remember(
    session: KnownSession,
    results: { turn: Turn; resolution: Resolution; problems: Problem[] }[],
  ): void {
    const news = results.filter(
      ({ turn, resolution }) =>
        !turn.lines || !isDeepStrictEqual(JSON.parse(JSON.stringify(resolution)), this.cache.of(turn)),
    );
    if (news.length === 0) return;
    const uncached = new Set(news);
    try {
      this.index.transaction(() => {
        for (const each of news) {
          const { turn, resolution, problems } = each;
          if (!this.cache.save(turn, resolution)) continue;
          uncached.delete(each);
          this.problems.replace({ foundBy: turn.id, storeId: session.storeId, sessionId: session.id }, problems);
          this.rows.setPaths(
            turn,
            resolution.files.map(({ path }) => path),
          );
        }
        this.rows.recount(session.id);
      });
    } catch (error) {
      if (!isOutOfSpace(error)) throw error;
      for (const each of news) uncached.add(each);
    }
    for (const { turn, resolution } of uncached) this.contents.offerFromTurn(withResolution(turn, resolution));
    if (news.some(({ problems }) => problems.length > 0)) this.events.emit({ topic: 'status' });
  }
}
