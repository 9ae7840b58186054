import { and, asc, count, desc, eq, getTableColumns, gt, gte, inArray, lt, not, or, type SQL, sql } from 'drizzle-orm';
import type { SQLiteColumn } from 'drizzle-orm/sqlite-core';
import type { Page, PageQuery } from '../../../shared/api/endpoint.ts';
import type { CheckpointCounts, CheckpointQuery } from '../../../shared/api/history.ts';
import type { ExpiringSession } from '../../../shared/api/pins.ts';
import { RewindowError } from '../../../shared/errors.ts';
import { SOON_MS, SOON_TURNS } from '../../../shared/expiry.ts';
import { isAmong } from '../../db/among.ts';
import type { IndexDb } from '../../db/index-db.ts';
import { type CheckpointRow, checkpointPaths, checkpoints, paths, sessions } from '../../db/index-schema.ts';
import { scannedTurnOf } from '../../db/turn-row.ts';
import { checkpointIdOf } from '../../domain/ids.ts';
import type { KnownSession, Turn, TurnFacts } from '../../domain/turn.ts';
import { paged, type Window } from '../paging.ts';
import { expiresAtMs, expiresInTurns } from './expiry.ts';
import { type Sessions, speaksForConversation, startsWith } from './sessions.ts';

type Row = CheckpointRow & Pick<Turn, 'expiresAtMs' | 'expiresInTurns'>;

const belongs = eq(sessions.id, checkpoints.sessionId);
const isPinned = sql<number>`(${checkpoints.flagged} or ${checkpoints.pinned})`;
const inSessionOrder = [checkpoints.sessionId, checkpoints.number];

const { id, nativeId, sessionId, number, startedAtMs, status, storeStatus, pinned, flagged } = checkpoints;
const { vaultOnly, cleaned, remnant, fileCount } = checkpoints;
const FACTS = {
  id,
  nativeId,
  sessionId,
  number,
  startedAtMs,
  status,
  storeStatus,
  pinned,
  flagged,
  vaultOnly,
  cleaned,
  remnant,
  fileCount,
};

export type TurnBrief = Pick<Turn, 'number' | 'status' | 'inStore' | 'prompt'>;

export interface Span {
  sinceMs?: number;
  /** The first moment that is left out. */
  untilMs?: number;
}

const isWithin = ({ sinceMs = 0, untilMs = Number.MAX_SAFE_INTEGER }: Span) =>
  and(gte(startedAtMs, sinceMs), lt(startedAtMs, untilMs));

/** A fork's copy of a turn counts only once the original has gone. */
const isOriginal = sql`(+${checkpoints.inherited} = 0 or not exists (select 1 from sessions parent
  where parent.id = coalesce(sessions.forked_from_id, sessions.lineage_parent_id) and parent.checkpoint_count > 0))`;

function factsOf({ storeStatus, vaultOnly, ...facts }: Pick<CheckpointRow, keyof typeof FACTS>): TurnFacts {
  return { ...facts, open: storeStatus === 'open', inStore: !vaultOnly };
}

function turnOf(row: Row, session: KnownSession): Turn {
  const scanned = scannedTurnOf(row);
  const { undoneFrom, revertBatch } = row.standing ?? scanned;
  return {
    ...factsOf(row),
    session,
    parentId: scanned.parentId === null ? null : checkpointIdOf(row.sessionId, scanned.parentId),
    // Stores name the copies of a turn in their own ways, but every copy keeps its time and its prompt.
    identity: `${row.startedAtMs} ${row.prompt}`,
    prompt: row.prompt,
    endedAtMs: scanned.endedAtMs || row.startedAtMs,
    undoneFrom,
    revertBatch: (row.status === 'undone' && revertBatch) || undefined,
    hasOwnStatus: row.standing !== null,
    abandoned: scanned.abandoned ?? false,
    inherited: row.inherited,
    unrecorded: Boolean(row.standIn || scanned.unrecorded),
    incomplete: row.incomplete,
    span: scanned.span,
    isSnapshotted: row.snapshotted,
    namedPaths: scanned.paths.map(session.localPath),
    commands: scanned.commands,
    outsideTools: scanned.outsideTools,
    marks: scanned.marks ?? [],
    note: scanned.note,
    lines: row.resolved ? { added: row.addedLines, deleted: row.deletedLines } : null,
    expiresAtMs: row.expiresAtMs,
    expiresInTurns: row.expiresInTurns,
    scan: { key: row.key, digest: row.digest, prompt: row.prompt, turn: row.turn },
  };
}

const isExpiring = (nowMs: number): SQL | undefined =>
  and(
    or(sql`${expiresAtMs} < ${nowMs + SOON_MS}`, sql`${expiresInTurns} <= ${SOON_TURNS}`),
    // Until it is resolved, a turn that ran a command may yet turn out to have changed a file.
    or(gt(fileCount, 0), and(not(checkpoints.resolved), gt(checkpoints.commandCount, 0))),
    not(pinned),
  );

/** Every way in which turns are looked up. */
export class Turns {
  constructor(
    private readonly index: IndexDb,
    private readonly sessions: Sessions,
  ) {}

  find(turnId: string): Turn | undefined {
    return this.select(eq(id, turnId), [])[0];
  }

  get(turnId: string): Turn {
    const turn = this.find(turnId);
    if (!turn) throw new RewindowError('not_found', 'There is no such checkpoint. Its agent may have removed it.');
    return turn;
  }

  /** By id. Far cheaper than a `find` for each. */
  briefs(turnIds: string[]): Map<string, TurnBrief> {
    const rows = this.index
      .select({ id, number, status, vaultOnly, prompt: checkpoints.prompt })
      .from(checkpoints)
      .innerJoin(sessions, belongs)
      .where(and(sql`+${sessions.visible}`, isAmong(id, turnIds)))
      .all();
    return new Map(rows.map(({ id, vaultOnly, ...brief }) => [id, { ...brief, inStore: !vaultOnly }]));
  }

  withKey(key: number): Turn | undefined {
    return this.select(eq(checkpoints.key, key), [])[0];
  }

  /** Oldest first. */
  of(session: Pick<KnownSession, 'id'>, window?: Partial<Window>): Turn[] {
    return this.select(eq(sessionId, session.id), [number], window);
  }

  lastOf(session: KnownSession): Turn | undefined {
    return this.select(eq(sessionId, session.id), [desc(number)], { limit: 1 })[0];
  }

  /** Newest first. */
  unresolved(ofSessionId: string, limit: number): Turn[] {
    const filter = and(eq(sessionId, ofSessionId), sql`${checkpoints.resolved} = 0`);
    return this.select(filter, [desc(number)], { limit });
  }

  /** The turns of every session that name any of these files, oldest first, and a fork's copy after its original. */
  naming(files: string[], newest?: number): Turn[] {
    const keys = this.index
      .select({ key: checkpointPaths.checkpointKey })
      .from(paths)
      .innerJoin(checkpointPaths, eq(checkpointPaths.pathId, paths.id))
      .where(isAmong(paths.path, files));
    const order = [startedAtMs, checkpoints.inherited, number].map(desc);
    return this.select(inArray(checkpoints.key, keys), order, { limit: newest }).reverse();
  }

  /** Of every session there, each once. Oldest first or, with a window, newest first. */
  inWorkspaces(workspaceIds: string[], span: Span = {}, window?: Window): Turn[] {
    const ids = this.index
      .select({ id: sessions.id })
      .from(sessions)
      .where(and(isAmong(sessions.workspaceId, workspaceIds), speaksForConversation));
    const order = window ? [desc(startedAtMs), desc(number)] : [startedAtMs, number];
    return this.select(and(inArray(sessionId, ids), isWithin(span), isOriginal), order, window);
  }

  /** Newest first, from below a key: the turns that changed a file, or may turn out to have. */
  changing(filter: Span & { workspaceIds?: string[]; source?: string }, belowKey: number, limit: number): Turn[] {
    const { workspaceIds, source } = filter;
    const isWanted = and(
      lt(checkpoints.key, belowKey),
      or(gt(fileCount, 0), sql`+${checkpoints.resolved} = 0`),
      workspaceIds && isAmong(sql`+${sessions.workspaceId}`, workspaceIds),
      source === undefined ? undefined : eq(sessions.source, source),
    );
    return this.select(and(isWanted, isWithin(filter), isOriginal), [desc(checkpoints.key)], { limit });
  }

  /** Those whose own id, or their agent's, starts so. A fork's copy comes after its original. */
  startingWith(start: string, limit: number): Turn[] {
    return this.select(or(startsWith(id, start), startsWith(nativeId, start)), [checkpoints.inherited], { limit });
  }

  /** The turns of other sessions that ran at the same time. */
  during(turn: Turn): Turn[] {
    const others = this.sessions
      .activeSince(turn.startedAtMs)
      .filter((session) => session.id !== turn.sessionId && session.createdAtMs < turn.endedAtMs);
    if (others.length === 0) return [];
    const endsLater = sql`${checkpoints.turn} ->> 'endedAtMs' > ${turn.startedAtMs}`;
    return this.select(
      and(
        inArray(
          sessionId,
          others.map((session) => session.id),
        ),
        lt(startedAtMs, turn.endedAtMs),
        endsLater,
      ),
      [],
    );
  }

  /** In session order, by session. */
  facts(ofSessionId?: string): Map<string, TurnFacts[]> {
    const filter = ofSessionId === undefined ? undefined : eq(sessionId, ofSessionId);
    const bySession = new Map<string, TurnFacts[]>();
    for (const row of this.index
      .select(FACTS)
      .from(checkpoints)
      .where(filter)
      .orderBy(...inSessionOrder)
      .all()) {
      const turns = bySession.get(row.sessionId) ?? [];
      turns.push(factsOf(row));
      bySession.set(row.sessionId, turns);
    }
    return bySession;
  }

  list(query: CheckpointQuery & { checkpointId?: string; withInherited?: boolean }): Page<Turn> {
    const filter = and(
      // The plus keeps SQLite on the order's index, so that a page costs a page and not a sort of everything.
      query.withInherited ? undefined : sql`+${checkpoints.inherited} = 0`,
      query.checkpointId === undefined ? undefined : eq(id, query.checkpointId),
      query.status && eq(status, query.status),
      query.pinned === undefined ? undefined : sql`${isPinned} = ${Number(query.pinned)}`,
      query.changed === undefined ? undefined : sql`(${fileCount} > 0) = ${Number(query.changed)}`,
    );
    const order =
      query.order === 'session'
        ? [desc(sessions.updatedAtMs), asc(sessions.id), desc(number)]
        : [desc(checkpoints.key)];
    return paged(query, (window) => this.select(filter, order, window));
  }

  counts(): CheckpointCounts {
    const counts: CheckpointCounts = { all: 0, active: 0, kept: 0, undone: 0, open: 0, pinned: 0 };
    const groups = this.index
      .select({ status, total: count(), pinned: sql<number>`total(${isPinned})` })
      .from(checkpoints)
      .where(eq(checkpoints.inherited, false))
      .groupBy(status)
      .all();
    for (const group of groups) {
      counts[group.status] = group.total;
      counts.all += group.total;
      counts.pinned += group.pinned;
    }
    return counts;
  }

  /** Pinned turns that their agent has added to, and those of these workspaces that nothing of ours holds. */
  uncopied(workspaces: string[]): Turn[] {
    const chosen = this.index.select({ id: sessions.id }).from(sessions).where(inArray(sessions.workspace, workspaces));
    const outgrown = this.index.select({ id: sessions.id }).from(sessions).where(gt(sessions.pinnedCount, 0));
    return [
      ...this.select(and(inArray(sessionId, outgrown), checkpoints.outgrown.getSQL()), inSessionOrder),
      ...this.select(
        and(inArray(sessionId, chosen), not(pinned), not(vaultOnly), not(checkpoints.snapshotted)),
        inSessionOrder,
      ),
    ];
  }

  expiring(nowMs: number, sessionIds?: string[]): Turn[] {
    return this.select(and(sessionIds && inArray(sessionId, sessionIds), isExpiring(nowMs)), inSessionOrder);
  }

  /** The most urgent first. */
  expiringSessions(nowMs: number, query: PageQuery): Page<ExpiringSession> {
    const { title, source, workspace } = sessions;
    const first = {
      expiresAtMs: sql<number | null>`min(${expiresAtMs})`,
      expiresInTurns: sql<number | null>`min(${expiresInTurns})`,
    };
    return paged(query, ({ offset, limit }) =>
      this.index
        .select({ id: sessions.id, title, source, workspace, checkpointCount: count(), ...first })
        .from(sessions)
        .crossJoin(checkpoints)
        .where(and(belongs, eq(sessions.visible, true), isExpiring(nowMs)))
        .groupBy(sessions.id)
        .orderBy(sql`iif(${first.expiresInTurns} <= ${SOON_TURNS}, ${nowMs}, ${first.expiresAtMs})`, sessions.id)
        .limit(limit)
        .offset(offset)
        .all(),
    );
  }

  private select(filter: SQL | undefined, order: (SQL | SQLiteColumn)[], window: Partial<Window> = {}): Turn[] {
    const { offset = 0, limit = Number.MAX_SAFE_INTEGER } = window;
    const rows = this.index
      .select({ ...getTableColumns(checkpoints), expiresAtMs, expiresInTurns })
      .from(checkpoints)
      .innerJoin(sessions, belongs)
      .where(and(sql`+${sessions.visible}`, filter))
      .orderBy(...order)
      .limit(limit)
      .offset(offset)
      .all();
    const known = new Map(
      this.sessions.among([...new Set(rows.map((row) => row.sessionId))]).map((session) => [session.id, session]),
    );
    return rows.map((row) => turnOf(row, known.get(row.sessionId) as KnownSession));
  }
}
