import { and, asc, count, desc, eq, inArray, isNotNull, max, or, type SQL, sql } from 'drizzle-orm';
import type { Page, PageQuery } from '../../../shared/api/endpoint.ts';
import type { SessionDetail, SessionQuery, Workspace } from '../../../shared/api/history.ts';
import { RewindowError } from '../../../shared/errors.ts';
import type { Session } from '../../../shared/model.ts';
import type { IndexDb } from '../../db/index-db.ts';
import { type SessionRow, sessions } from '../../db/index-schema.ts';
import { scannedTurnOf } from '../../db/turn-row.ts';
import { commandIn } from '../../domain/resume-command.ts';
import { adapterFor } from '../../stores/registry.ts';
import type { IndexedSession, Store } from '../../stores/store.ts';
import type { IndexWriter } from '../indexing/index-writer.ts';
import type { StoreRoots } from '../indexing/store-roots.ts';
import { paged } from '../paging.ts';

const visible = eq(sessions.visible, true);

/** Of the sessions that record one conversation, the one that knows the most. */
const speaksForConversation = sql`not exists (
  select 1 from sessions other indexed by sessions_by_conversation
  where other.conversation_id = sessions.conversation_id and other.visible
    and (other.changed_count, other.id) > (sessions.changed_count, sessions.id))`;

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
    const links = (relation: SQL | undefined) =>
      this.index
        .select({ id: sessions.id, title: sessions.title })
        .from(sessions)
        .where(and(visible, relation))
        .orderBy(sessions.createdAtMs)
        .all();
    return {
      ...this.get(id),
      forks: links(sql`coalesce(${sessions.forkedFromId}, ${sessions.lineageParentId}) = ${id}`),
      subagents: links(eq(sessions.subagentOfId, id)),
    };
  }

  get(id: string): Session {
    return this.views([this.row(id)])[0] as Session;
  }

  row(id: string): SessionRow {
    const row = this.index
      .select()
      .from(sessions)
      .where(and(eq(sessions.id, id), visible))
      .get();
    if (!row) throw new RewindowError('not_found', 'There is no such session. Its agent may have removed it.');
    return row;
  }

  /** Undefined when only pins remain of the session. */
  storeOf(row: SessionRow): Store | undefined {
    return row.entry === null ? undefined : this.roots.all().get(row.storeId);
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

  workspaces(query: PageQuery): Page<Workspace> {
    const updatedAtMs = max(sessions.updatedAtMs).mapWith(Number);
    const id = sql<string>`${sessions.workspaceId}`;
    return paged(query, ({ offset, limit }) =>
      this.index
        .select({ id, path: sql<string>`${sessions.workspace}`, sessionCount: count(), updatedAtMs })
        .from(sessions)
        .where(and(visible, isNotNull(sessions.workspaceId)))
        .groupBy(sessions.workspaceId)
        .orderBy(desc(updatedAtMs), id)
        .limit(limit)
        .offset(offset)
        .all(),
    );
  }

  views(rows: readonly SessionRow[]): Session[] {
    const parentOf = (row: SessionRow): string | null => row.forkedFromId ?? row.lineageParentId;
    const linkedIds = rows.flatMap((row) => [parentOf(row), row.subagentOfId]).filter((id) => id !== null);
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
      const resume = row.state === 'deleted' ? undefined : adapterFor(row.source).resumeCommand?.(row.nativeId);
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
        createdAtMs: row.createdAtMs,
        updatedAtMs: row.updatedAtMs,
        checkpointCount: row.checkpointCount,
        changedCount: row.changedCount,
        commandCount: row.commandCount,
        pinnedCount: row.pinnedCount,
        forkedFrom: links.get(parentOf(row)) ?? null,
        subagentOf: links.get(row.subagentOfId) ?? null,
        siblings: conversations.get(row.conversationId)?.filter((sibling) => sibling.id !== row.id) ?? [],
        resumeCommand: resume ? commandIn(row.workspace, resume) : null,
        expiresAtMs: row.expiresAtMs,
      };
    });
  }
}
