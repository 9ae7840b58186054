import { and, asc, count, desc, eq, gt, inArray, isNotNull, max, or, type SQL, sql } from 'drizzle-orm';
import type { SQLiteColumn } from 'drizzle-orm/sqlite-core';
import type { Page } from '../../../shared/api/endpoint.ts';
import type { SessionDetail, SessionQuery, Workspace } from '../../../shared/api/history.ts';
import { RewindowError } from '../../../shared/errors.ts';
import type { Session } from '../../../shared/model.ts';
import { isAmong } from '../../db/among.ts';
import type { IndexDb } from '../../db/index-db.ts';
import { checkpoints, type SessionRow, sessions } from '../../db/index-schema.ts';
import { scannedTurnOf } from '../../db/turn-row.ts';
import { mapPath } from '../../domain/recorded-path.ts';
import { commandIn } from '../../domain/resume-command.ts';
import type { KnownSession } from '../../domain/turn.ts';
import { adapterFor } from '../../stores/registry.ts';
import type { IndexedSession, SessionEntry } from '../../stores/store.ts';
import type { IndexWriter } from '../indexing/index-writer.ts';
import type { StoreRoots } from '../indexing/store-roots.ts';
import { paged } from '../paging.ts';

const visible = eq(sessions.visible, true);
const forkedFrom = sql`coalesce(${sessions.forkedFromId}, ${sessions.lineageParentId})`;

const keptOf = ({ entry }: SessionRow): SessionEntry['kept'] => JSON.parse(entry ?? '{}').kept;

export const parentIdOf = (session: SessionRow): string | null => session.forkedFromId ?? session.lineageParentId;

/** Of the sessions that record one conversation, the one that knows the most. */
export const speaksForConversation = sql`not exists (
  select 1 from sessions other indexed by sessions_by_conversation
  where other.conversation_id = sessions.conversation_id and other.visible
    and (other.changed_count, other.id) > (sessions.changed_count, sessions.id))`;

export const startsWith = (column: SQLiteColumn, start: string): SQL =>
  sql`substr(${column}, 1, length(${start})) = ${start}`;

export class Sessions {
  constructor(
    private readonly index: IndexDb,
    private readonly writer: IndexWriter,
    private readonly roots: StoreRoots,
  ) {}

  list(query: SessionQuery): Page<Session> {
    const filter = and(
      visible,
      query.source === undefined ? undefined : eq(sessions.source, query.source),
      query.state && eq(sessions.state, query.state),
      query.workspaceId === undefined ? undefined : eq(sessions.workspaceId, query.workspaceId),
      query.running === undefined ? undefined : eq(sessions.running, query.running),
      query.merge && query.source === undefined ? speaksForConversation : undefined,
    );
    const byWorkspace = [
      sql`(select max(updated_at_ms) from sessions other where other.workspace_id = sessions.workspace_id) desc`,
      asc(sessions.workspaceId),
    ];
    const order = [...(query.order === 'workspace' ? byWorkspace : []), desc(sessions.updatedAtMs), asc(sessions.id)];
    const page = paged(query, ({ offset, limit }) =>
      this.index
        .select()
        .from(sessions)
        .where(filter)
        .orderBy(...order)
        .limit(limit)
        .offset(offset)
        .all(),
    );
    return { ...page, items: this.views(page.items) };
  }

  detail(id: string): SessionDetail {
    // A copy keeps its turn's time, so the last one that a fork inherited finds the turn that it goes on from.
    const checkpointId = sql<string | null>`(select own.id from checkpoints own where own.session_id = ${id}
      and own.started_at_ms = (select copy.started_at_ms from checkpoints copy
        where copy.session_id = sessions.id and copy.inherited order by copy.number desc limit 1))`;
    const links = (relation: SQL | undefined) =>
      this.index
        .select({ id: sessions.id, title: sessions.title, workspace: sessions.workspace, checkpointId })
        .from(sessions)
        .where(and(visible, relation))
        .orderBy(sessions.createdAtMs)
        .all();
    return {
      ...this.view(id),
      forks: links(eq(forkedFrom, id)),
      subagents: links(eq(sessions.subagentOfId, id)),
    };
  }

  view(id: string): Session {
    return this.views([this.get(id)])[0] as Session;
  }

  find(id: string): KnownSession | undefined {
    return this.select(eq(sessions.id, id))[0];
  }

  among(ids: string[]): KnownSession[] {
    return this.select(isAmong(sessions.id, ids));
  }

  get(id: string): KnownSession {
    const session = this.find(id);
    if (!session) throw new RewindowError('not_found', 'There is no such session. Its agent may have removed it.');
    return session;
  }

  /** Those whose own id, or their agent's, starts so. One store speaks for a conversation that several recorded. */
  startingWith(start: string): KnownSession[] {
    return this.select(
      or(startsWith(sessions.id, start), and(startsWith(sessions.nativeId, start), speaksForConversation)),
    );
  }

  /** Those that their stores still have, oldest first. */
  inStores(only: { storeIds?: string[]; root?: string; deleted?: true } = {}): KnownSession[] {
    const { storeIds, root, deleted } = only;
    return this.select(
      isNotNull(sessions.entry),
      storeIds && inArray(sessions.storeId, storeIds),
      root === undefined ? undefined : eq(sessions.root, root),
      deleted && eq(sessions.state, 'deleted'),
    );
  }

  /** Those that are running, or have been written to since then. */
  activeSince(atMs: number): KnownSession[] {
    return this.select(or(eq(sessions.running, true), gt(sessions.updatedAtMs, atMs)));
  }

  /** The one that it was forked from, and the forks of both. */
  relativesOf(session: KnownSession): KnownSession[] {
    const parentId = parentIdOf(session) ?? session.id;
    const related = this.select(or(eq(sessions.id, parentId), inArray(forkedFrom, [session.id, parentId])));
    return related.filter(({ id, subagentOfId }) => id !== session.id && subagentOfId === null);
  }

  /** The newest last. */
  unresolvedIds(): string[] {
    const hasUnresolved = sql`exists (select 1 from ${checkpoints}
      where ${checkpoints.sessionId} = ${sessions.id} and ${checkpoints.resolved} = 0)`;
    const rows = this.index
      .select({ id: sessions.id })
      .from(sessions)
      .where(hasUnresolved)
      .orderBy(sessions.updatedAtMs);
    return rows.all().map((row) => row.id);
  }

  /** The session as its adapter last gave it, to hand back to that adapter. */
  indexed(row: SessionRow): IndexedSession | undefined {
    const last = this.writer.lastScan(row.id);
    if (row.entry === null || !last) return undefined;
    const session = JSON.parse(last.scanned ?? 'null');
    const scan = {
      session,
      cursor: JSON.parse(last.cursor),
      turns: last.turns.map(scannedTurnOf),
      problems: last.problems,
    };
    return { entry: JSON.parse(row.entry), scan };
  }

  /** The most recent first. */
  workspaces(): Pick<Workspace, 'id' | 'path' | 'sessionCount' | 'updatedAtMs'>[] {
    const updatedAtMs = max(sessions.updatedAtMs).mapWith(Number);
    const id = sql<string>`${sessions.workspaceId}`;
    return this.index
      .select({ id, path: sql<string>`${sessions.workspace}`, sessionCount: count(), updatedAtMs })
      .from(sessions)
      .where(and(visible, isNotNull(sessions.workspaceId)))
      .groupBy(sessions.workspaceId)
      .orderBy(desc(updatedAtMs), id)
      .all();
  }

  private select(...filters: (SQL | undefined)[]): KnownSession[] {
    const rows = this.index
      .select()
      .from(sessions)
      .where(and(sql`+${sessions.visible}`, ...filters))
      .orderBy(sessions.createdAtMs, sessions.id);
    return rows.all().map((row) => {
      const store = this.roots.all().get(row.storeId);
      const localPath = (recorded: string): string => mapPath(store?.pathMap ?? [], recorded);
      return { ...row, store: row.entry === null ? undefined : store, isKept: keptOf(row) !== undefined, localPath };
    });
  }

  private views(rows: readonly SessionRow[]): Session[] {
    const linkedIds = rows.flatMap((row) => [parentIdOf(row), row.subagentOfId]).filter((id) => id !== null);
    const { id, title, source, conversationId } = sessions;
    const related = this.index
      .select({ id, title, source, conversationId, visible: sessions.visible })
      .from(sessions)
      .where(
        or(
          inArray(id, linkedIds),
          inArray(
            conversationId,
            rows.map((row) => row.conversationId),
          ),
        ),
      )
      .all()
      .filter((row) => row.visible);
    const links = new Map<string | null, Session['forkedFrom']>(
      related.map((row) => [row.id, { id: row.id, title: row.title }]),
    );
    const conversations = new Map<string, Session['siblings']>();
    for (const row of related) {
      conversations.set(row.conversationId, [
        ...(conversations.get(row.conversationId) ?? []),
        { id: row.id, source: row.source },
      ]);
    }
    return rows.map((row) => {
      const kept = keptOf(row);
      const resume =
        row.deletedBecause || kept === 'only' ? undefined : adapterFor(row.source).resumeCommand?.(row.nativeId);
      return {
        id: row.id,
        source: row.source,
        nativeId: row.nativeId,
        storeId: row.storeId,
        title: row.title,
        agentTitle: row.agentTitle,
        workspace: row.workspace,
        state: row.state,
        deletedBecause: row.deletedBecause,
        running: row.running,
        keptByRewindow: kept === 'only',
        createdAtMs: row.createdAtMs,
        updatedAtMs: row.updatedAtMs,
        checkpointCount: row.checkpointCount,
        changedCount: row.changedCount,
        commandCount: row.commandCount,
        pinnedCount: row.pinnedCount,
        forkedFrom: links.get(parentIdOf(row)) ?? null,
        subagentOf: links.get(row.subagentOfId) ?? null,
        siblings: conversations.get(row.conversationId)?.filter((sibling) => sibling.id !== row.id) ?? [],
        resumeCommand: resume ? commandIn(row.workspace, resume) : null,
        expiresAtMs: kept ? null : row.expiresAtMs,
      };
    });
  }
}
