import { and, eq, sql } from 'drizzle-orm';
import type { Problem } from '../../../shared/model.ts';
import { CheckpointRows, type NewCheckpoint } from '../../db/checkpoint-rows.ts';
import type { IndexDb } from '../../db/index-db.ts';
import { checkpoints, type SessionRow, scanCursors, sessions } from '../../db/index-schema.ts';
import { ProblemRows } from '../../db/problem-rows.ts';
import type { TurnRow } from '../../db/turn-row.ts';
import { upsertInto } from '../../db/upsert.ts';
import { storeIdOf } from '../../domain/ids.ts';
import type { Store } from '../../stores/store.ts';
import type { Vault } from '../../vault/vault.ts';
import type { ListedSession, ScanRequest, ScanResult } from '../../workers/tasks/indexing.ts';
import type { UserData } from '../user-data.ts';
import { linkForks } from './link-forks.ts';
import { type SessionFacts, summarise } from './session-summary.ts';
import type { StoreRoots } from './store-roots.ts';
import { type Overlay, UserOverlay } from './user-overlay.ts';

export type KnownSession = Pick<SessionRow, 'entry' | 'scannedAt'>;

function prepareStatements(index: IndexDb) {
  return {
    getSession: index
      .select()
      .from(sessions)
      .where(eq(sessions.id, sql.placeholder('id')))
      .prepare(),
    putSession: upsertInto(index, sessions, [sessions.id], ['lineageParentId']),
    getTurns: index
      .select({ prompt: checkpoints.prompt, turn: checkpoints.turn })
      .from(checkpoints)
      .where(and(eq(checkpoints.sessionId, sql.placeholder('id')), eq(checkpoints.vaultOnly, false)))
      .orderBy(checkpoints.number)
      .prepare(),
    getCursor: index
      .select()
      .from(scanCursors)
      .where(eq(scanCursors.sessionId, sql.placeholder('id')))
      .prepare(),
    putCursor: upsertInto(index, scanCursors, [scanCursors.sessionId]),
  };
}

/** The one writer of sessions and checkpoints. A session's rows and search entries change in one transaction. */
export class IndexWriter {
  private readonly rows: CheckpointRows;
  private readonly problems: ProblemRows;
  private readonly overlay: UserOverlay;
  private readonly statements: ReturnType<typeof prepareStatements>;

  constructor(
    private readonly index: IndexDb,
    private readonly roots: StoreRoots,
    userData: UserData,
    vault: Vault,
  ) {
    this.rows = new CheckpointRows(index);
    this.problems = new ProblemRows(index);
    this.overlay = new UserOverlay(index, this.rows, userData, vault, roots);
    this.statements = prepareStatements(index);
  }

  known(storeId: string): Map<string, KnownSession> {
    const { id, entry, scannedAt } = sessions;
    const rows = this.index.select({ id, entry, scannedAt }).from(sessions).where(eq(sessions.storeId, storeId)).all();
    return new Map(rows.map((row) => [row.id, row]));
  }

  storeIds(): string[] {
    return this.index
      .selectDistinct({ id: sessions.storeId })
      .from(sessions)
      .all()
      .map((row) => row.id);
  }

  /** The last scan as the adapter gave it, so that the next can go on from there. */
  lastScan(sessionId: string): ScanRequest['previous'] {
    const cursor = this.statements.getCursor.get({ id: sessionId })?.cursor;
    if (cursor === undefined) return undefined;
    const turns = this.statements.getTurns.all({ id: sessionId });
    const problems = this.problems.foundBy(sessionId).filter((problem) => problem.code !== 'index-failed');
    return { scanned: this.row(sessionId)?.scanned ?? null, cursor, turns, problems };
  }

  writeStoreProblems(storeId: string, problems: Problem[]): void {
    this.index.transaction(() => this.problems.replace({ foundBy: storeId, storeId, sessionId: null }, problems));
  }

  writeScans(store: Store, scans: { listed: ListedSession; result: ScanResult }[]): void {
    const storeId = storeIdOf(store);
    const overlaid = this.overlay.sessionIds();
    this.index.transaction(() => {
      this.rows.add(
        scans.flatMap(({ result }) => (result.scan ? this.dropStaleTurns(result.id, result.scan.turns) : [])),
      );
      for (const { listed, result } of scans) {
        const { id, scan, problems } = result;
        this.problems.replace({ foundBy: id, storeId, sessionId: id }, problems);
        if (scan) this.statements.putCursor({ sessionId: id, cursor: scan.cursor });
        else this.index.delete(scanCursors).where(eq(scanCursors.sessionId, id)).run();
        const scanned = scan ? scan.session : JSON.parse(this.row(id)?.scanned ?? 'null');
        const facts = {
          store,
          nativeId: listed.nativeId,
          entryJson: listed.entryJson,
          stamp: scan ? listed.stamp : null,
          scanned,
        };
        this.put(id, facts, overlaid.has(id) ? this.overlay.apply(id) : {});
      }
    });
  }

  /** For sessions whose state or expiry has changed while their files have not. */
  writeEntries(listed: ListedSession[]): void {
    this.index.transaction(() => {
      for (const { id, entryJson } of listed) this.rewrite(id, { entryJson });
    });
  }

  /** For sessions that their store no longer has. Pinned turns stay. */
  forget(sessionIds: string[]): void {
    this.index.transaction(() => {
      for (const id of sessionIds) {
        this.index.delete(sessions).where(eq(sessions.id, id)).run();
        this.rewrite(id);
      }
    });
  }

  /** Brings these sessions in line with state.db; without ids, every session that has or had user data. */
  applyUserData(sessionIds?: string[]): void {
    const ids = sessionIds ?? [...this.overlay.sessionIds(), ...this.overlay.markedSessionIds()];
    this.index.transaction(() => {
      for (const id of new Set(ids)) this.rewrite(id);
    });
  }

  /** Returns the sessions whose inherited turns have changed. */
  linkForks(): string[] {
    return this.index.transaction(() => {
      const sessionIds = linkForks(this.index);
      for (const id of sessionIds) this.rows.recount(id);
      return sessionIds;
    });
  }

  private row(id: string): SessionRow | undefined {
    return this.statements.getSession.get({ id });
  }

  private rewrite(id: string, change: Partial<SessionFacts> = {}): void {
    const overlay = this.overlay.apply(id);
    const row = this.row(id);
    if (row?.entry) {
      const store = this.roots.all().get(row.storeId);
      // It is forgotten at the end of the pass that is under way.
      if (!store) return;
      const scanned = JSON.parse(row.scanned ?? 'null');
      this.put(
        id,
        { store, nativeId: row.nativeId, entryJson: row.entry, stamp: row.scannedAt, scanned, ...change },
        overlay,
      );
    } else if (overlay.saved) {
      const [store, { nativeId }] = [this.roots.storeAt(overlay.saved), overlay.saved.session];
      this.put(id, { store, nativeId, entryJson: null, stamp: null, scanned: null }, overlay);
    } else this.index.delete(sessions).where(eq(sessions.id, id)).run();
  }

  private put(id: string, facts: SessionFacts, overlay: Overlay): void {
    this.statements.putSession(
      summarise(facts, overlay, this.rows.totals(id), this.roots.all().has(storeIdOf(facts.store))),
    );
  }

  /** Leaves the turns that have not changed, with their resolved files, and returns those to be added. */
  private dropStaleTurns(sessionId: string, turns: TurnRow[]): NewCheckpoint[] {
    const stamps = new Map(this.rows.stamps(sessionId).map((stamp) => [stamp.id, stamp]));
    const added: NewCheckpoint[] = [];
    for (const [position, row] of turns.entries()) {
      const number = position + 1;
      const stamp = stamps.get(row.id);
      if (stamp?.digest === row.digest && !stamp.vaultOnly) {
        stamps.delete(row.id);
        if (stamp.number !== number) this.rows.renumber(stamp.key, number);
      } else added.push({ row, sessionId, number, vaultOnly: false });
    }
    for (const { key } of stamps.values()) this.rows.remove(key);
    return added;
  }
}
