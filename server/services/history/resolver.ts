import { isDeepStrictEqual } from 'node:util';
import { eq, sql } from 'drizzle-orm';
import type { FileChange } from '../../../shared/model.ts';
import type { IndexDb } from '../../db/index-db.ts';
import type { CheckpointRow, SessionRow } from '../../db/index-schema.ts';
import { ProblemRows } from '../../db/problem-rows.ts';
import { ResolutionRows } from '../../db/resolution-rows.ts';
import type { StateDb } from '../../db/state-db.ts';
import { savedTurns } from '../../db/state-schema.ts';
import { scannedTurnOf } from '../../db/turn-row.ts';
import { mapPath } from '../../domain/recorded-path.ts';
import { mergeReadings } from '../../domain/sides.ts';
import { isOutOfSpace } from '../../domain/system-error.ts';
import type { WorkerPool } from '../../workers/pool.ts';
import type { ResolvedTurn, ResolveOptions, SessionSource } from '../../workers/tasks/contents.ts';
import type { Events } from '../events.ts';
import type { IndexWriter } from '../indexing/index-writer.ts';
import type { Contents } from './contents.ts';
import type { Sessions } from './sessions.ts';

export interface ResolverParts {
  index: IndexDb;
  state: StateDb;
  writer: IndexWriter;
  sessions: Sessions;
  contents: Contents;
  pool: WorkerPool;
  events: Events;
  vaultDir: string;
  now(): number;
}

/** The second depth of indexing: bytes, certainty and line counts, from the store and from our saved copies. */
export class Resolver {
  /** Sessions that someone has opened and that still have unresolved turns, the latest last. */
  readonly wanted = new Set<string>();
  onWanted: () => void = () => {};
  private readonly cache: ResolutionRows;
  private readonly problems: ProblemRows;
  private readonly findSaved;

  constructor(private readonly parts: ResolverParts) {
    this.cache = new ResolutionRows(parts.index);
    this.problems = new ProblemRows(parts.index);
    this.findSaved = parts.state
      .select({ turn: savedTurns.turn, files: savedTurns.files })
      .from(savedTurns)
      .where(eq(savedTurns.checkpointId, sql.placeholder('id')))
      .prepare();
  }

  /** A turn's files from the disk as it is now. Whatever shows or writes bytes uses this or `readTurns`. */
  async readTurn(session: SessionRow, row: CheckpointRow): Promise<FileChange[]> {
    return (await this.readTurns(session, [row]))[0] ?? [];
  }

  readTurns(session: SessionRow, rows: CheckpointRow[]): Promise<FileChange[][]> {
    return this.resolve(session, rows, {});
  }

  /** Like `readTurns`, but a turn that was resolved before is not read again. */
  async cachedTurns(session: SessionRow, rows: CheckpointRow[]): Promise<FileChange[][]> {
    const cached = rows.map((row) => (row.resolved ? this.cache.filesOf(row) : undefined));
    const read = await this.readTurns(
      session,
      rows.filter((row) => !row.resolved),
    );
    read.reverse();
    return cached.map((files) => files ?? read.pop() ?? []);
  }

  /** Resolves as many as the time allows, and asks the background for the rest. */
  async resolveSome(session: SessionRow, rows: CheckpointRow[], budgetMs: number): Promise<void> {
    if ((await this.resolve(session, rows, { budgetMs })).length === rows.length) return;
    this.wanted.delete(session.id);
    this.wanted.add(session.id);
    this.onWanted();
  }

  /** Copies both sides of every file to the vault and records the turns in state.db. Resolves once that is durable. */
  async saveTurns(session: SessionRow, rows: CheckpointRow[]): Promise<FileChange[][]> {
    const { state, sessions, vaultDir, now } = this.parts;
    const filesByTurn = await this.resolve(session, rows, { copyTo: vaultDir });
    const pathMap = sessions.storeOf(session)?.pathMap ?? [];
    const { source, root, nativeId, workspace, createdAtMs, updatedAtMs } = session;
    const remembered = { title: session.agentTitle ?? session.title, workspace, createdAtMs, updatedAtMs };
    state.transaction(() => {
      for (const [position, row] of rows.entries()) {
        const scanned = scannedTurnOf(row);
        const files = filesByTurn[position] ?? [];
        const paths = new Set([
          ...scanned.paths.map((path) => mapPath(pathMap, path)),
          ...files.map((file) => file.path),
        ]);
        const turn = { ...scanned, paths: [...paths], locator: null };
        const saved = { session: remembered, turn, files, savedAtMs: now(), digest: row.digest };
        state
          .insert(savedTurns)
          .values({ checkpointId: row.id, sessionId: session.id, source, root, sessionNativeId: nativeId, ...saved })
          .onConflictDoUpdate({ target: savedTurns.checkpointId, set: saved })
          .run();
      }
    });
    return filesByTurn;
  }

  async resolve(session: SessionRow, rows: CheckpointRow[], options: ResolveOptions): Promise<FileChange[][]> {
    const store = this.parts.sessions.storeOf(session);
    const source: SessionSource | undefined =
      store && session.entry !== null ? { store, entryJson: session.entry, workspace: session.workspace } : undefined;
    const inStore = source ? rows.filter((row) => !row.vaultOnly) : [];
    const turns = inStore.map(({ prompt, turn }) => ({ prompt, turn }));
    const read =
      source && turns.length > 0 ? await this.parts.pool.tasks('contents').resolveTurns(source, turns, options) : [];
    const unreached = inStore[read.length];
    const reached = unreached ? rows.slice(0, rows.indexOf(unreached)) : rows;
    const readings = new Map(inStore.map((row, position) => [row, read[position]]));
    const resolved = reached.map((row) => ({ row, ...this.withSavedCopy(row, readings.get(row)) }));
    this.remember(session, resolved);
    return resolved.map(({ files }) => files);
  }

  private withSavedCopy(row: CheckpointRow, reading: ResolvedTurn = { files: [], problems: [] }): ResolvedTurn {
    const saved = this.findSaved.get({ id: row.id });
    if (!saved) return reading;
    // A copy taken while the turn was still going is out of date, not surer.
    const wentOn = saved.turn.endedAtMs < scannedTurnOf(row).endedAtMs;
    const early = (file: FileChange): FileChange => ({
      ...file,
      after:
        file.after.state === 'unknown'
          ? file.after
          : { ...file.after, certainty: 'inferred', reason: 'last-known-content' },
    });
    const files = wentOn
      ? mergeReadings(reading.files, saved.files.map(early))
      : mergeReadings(saved.files, reading.files);
    return { ...reading, files };
  }

  private remember(session: SessionRow, resolved: (ResolvedTurn & { row: CheckpointRow })[]): void {
    const { index, writer, contents, events } = this.parts;
    const news = resolved.filter(
      ({ row, files }) => !row.resolved || !isDeepStrictEqual(files, this.cache.filesOf(row)),
    );
    if (news.length === 0) return;
    try {
      index.transaction(() => {
        for (const { row, files, problems } of news) {
          const finder = { foundBy: row.id, storeId: session.storeId, sessionId: session.id };
          if (this.cache.save(row, files)) this.problems.replace(finder, problems);
          else contents.offerFromTurn(row.id, files);
        }
        writer.recount(session.id);
      });
    } catch (error) {
      if (!isOutOfSpace(error)) throw error;
      for (const { row, files } of news) contents.offerFromTurn(row.id, files);
    }
    if (news.some(({ problems }) => problems.length > 0)) events.emit({ topic: 'status' });
  }
}
