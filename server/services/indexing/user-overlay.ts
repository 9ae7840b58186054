import { and, eq, inArray, or, sql } from 'drizzle-orm';
import { union } from 'drizzle-orm/sqlite-core';
import type { CheckpointRows } from '../../db/checkpoint-rows.ts';
import type { IndexDb } from '../../db/index-db.ts';
import { checkpoints } from '../../db/index-schema.ts';
import type { StateDb } from '../../db/state-db.ts';
import { localTitles, pins, type SavedTurn, savedTurns, standings } from '../../db/state-schema.ts';
import { turnRowsOf } from '../../db/turn-row.ts';

export type SavedSession = Pick<SavedTurn, 'source' | 'root' | 'sessionNativeId' | 'session'>;

export interface Overlay {
  localTitle?: string;
  /** The session as its newest pin remembers it. */
  saved?: SavedSession;
}

/** Lays the user's own data (pins, statuses, titles) over what the stores say, so that one query can filter by both. */
export class UserOverlay {
  constructor(
    private readonly index: IndexDb,
    private readonly state: StateDb,
    private readonly rows: CheckpointRows,
  ) {}

  /** Sessions that have any such data. */
  sessionIds(): Set<string> {
    const rows = union(
      this.state.select({ id: pins.sessionId }).from(pins),
      this.state.select({ id: standings.sessionId }).from(standings),
      this.state.select({ id: localTitles.sessionId }).from(localTitles),
    ).all();
    return new Set(rows.map((row) => row.id));
  }

  /** Sessions whose index rows show any, which after a crash may be out of date. */
  markedSessionIds(): string[] {
    return this.index
      .selectDistinct({ id: checkpoints.sessionId })
      .from(checkpoints)
      .where(
        inArray(
          checkpoints.key,
          sql`(select key from checkpoints indexed by checkpoints_by_standing where copied or status != 'active')`,
        ),
      )
      .all()
      .map((row) => row.id);
  }

  apply(sessionId: string): Overlay {
    const { source, root, sessionNativeId, session, turn, checkpointId } = savedTurns;
    const pinned = this.state
      .select({ source, root, sessionNativeId, session, turn, checkpointId })
      .from(pins)
      .innerJoin(savedTurns, eq(savedTurns.checkpointId, pins.checkpointId))
      .where(eq(pins.sessionId, sessionId))
      .orderBy(savedTurns.savedAtMs)
      .all();
    this.dropStandIns(
      sessionId,
      pinned.flatMap(({ turn }) => (turn.standIn ? [] : turn.prompt)),
    );
    this.listPinnedTurns(sessionId, pinned);
    this.mark(
      sessionId,
      pinned.map((pin) => pin.checkpointId),
    );
    const localTitle = this.state.select().from(localTitles).where(eq(localTitles.sessionId, sessionId)).get()?.title;
    return { localTitle, saved: pinned.at(-1) };
  }

  /** What a store pieces together of a deleted turn gives way to the pinned copy of that turn. */
  private dropStandIns(sessionId: string, pinnedPrompts: string[]): void {
    const { prompt, turn, copied } = checkpoints;
    const isPinned = sql`trim(${prompt}) in (select value from json_each(${JSON.stringify(pinnedPrompts)}))`;
    this.index
      .delete(checkpoints)
      .where(and(eq(checkpoints.sessionId, sessionId), eq(copied, false), isPinned, sql`${turn} ->> 'standIn'`))
      .run();
  }

  /** A pinned turn stays on the timeline, in its place by date, after its store has dropped it. */
  private listPinnedTurns(
    sessionId: string,
    pinned: (SavedSession & Pick<SavedTurn, 'turn' | 'checkpointId'>)[],
  ): void {
    const pinnedIds = new Set(pinned.map((pin) => pin.checkpointId));
    const stamps = this.rows.stamps(sessionId);
    const unpinned = stamps.filter((stamp) => stamp.vaultOnly && !pinnedIds.has(stamp.id));
    for (const { key } of unpinned) this.rows.remove(key);
    const listed = new Set(stamps.map((stamp) => stamp.id));
    const rows = pinned.flatMap(({ source, root, turn }) =>
      turnRowsOf({ source, root, pathMap: [], options: {} }, sessionId, [{ ...turn, pinned: false }]),
    );
    const dropped = rows.filter((row) => !listed.has(row.id));
    for (const row of rows) if (listed.has(row.id)) this.rows.fillPrompt(row);
    this.rows.add(dropped.map((row) => ({ row, sessionId, number: 0, vaultOnly: true })));
    if (dropped.length + unpinned.length === 0 && !stamps.some((stamp) => stamp.vaultOnly)) return;
    const byDate = this.index
      .select({ key: checkpoints.key })
      .from(checkpoints)
      .where(eq(checkpoints.sessionId, sessionId))
      .orderBy(checkpoints.startedAtMs, checkpoints.number)
      .all();
    for (const [position, { key }] of byDate.entries()) this.rows.renumber(key, position + 1);
  }

  private mark(sessionId: string, pinnedIds: string[]): void {
    const isPinned = sql`${checkpoints.id} in (select value from json_each(${JSON.stringify(pinnedIds)}))`;
    this.index
      .update(checkpoints)
      .set({ copied: isPinned, status: checkpoints.storeStatus })
      .where(
        and(
          eq(checkpoints.sessionId, sessionId),
          or(sql`${checkpoints.copied} != (${isPinned})`, sql`${checkpoints.status} != ${checkpoints.storeStatus}`),
        ),
      )
      .run();
    for (const { checkpointId, standing } of this.state
      .select()
      .from(standings)
      .where(eq(standings.sessionId, sessionId))
      .all()) {
      this.index.update(checkpoints).set({ status: standing.status }).where(eq(checkpoints.id, checkpointId)).run();
    }
  }
}
