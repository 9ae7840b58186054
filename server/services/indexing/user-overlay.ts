import { and, eq, inArray, or, sql } from 'drizzle-orm';
import { isAmong } from '../../db/among.ts';
import type { CheckpointRows } from '../../db/checkpoint-rows.ts';
import type { IndexDb } from '../../db/index-db.ts';
import { checkpoints } from '../../db/index-schema.ts';
import { turnRowsOf } from '../../db/turn-row.ts';
import type { SavedHeading } from '../../vault/saved-turn.ts';
import type { PinnedTurn, Vault } from '../../vault/vault.ts';
import type { UserData } from '../user-data.ts';
import type { StoreRoots } from './store-roots.ts';

export interface Overlay {
  localTitle?: string;
  /** The session as its newest pin remembers it. */
  saved?: SavedHeading;
}

/** Lays the user's own data (pins, statuses, titles) over what the stores say. Nothing else does. */
export class UserOverlay {
  constructor(
    private readonly index: IndexDb,
    private readonly rows: CheckpointRows,
    private readonly userData: UserData,
    private readonly vault: Vault,
    private readonly roots: StoreRoots,
  ) {}

  /** Sessions that have any such data. */
  sessionIds(): Set<string> {
    return new Set([...this.vault.pinnedSessionIds(), ...this.userData.sessionIds()]);
  }

  /** Sessions whose index rows show any, which after a crash may be out of date. */
  markedSessionIds(): string[] {
    const marked = sql`(select key from checkpoints indexed by checkpoints_by_standing where pinned or status != 'active')`;
    const rows = this.index
      .selectDistinct({ id: checkpoints.sessionId })
      .from(checkpoints)
      .where(inArray(checkpoints.key, marked));
    return rows.all().map((row) => row.id);
  }

  apply(sessionId: string): Overlay {
    const pinned = this.vault.pinnedIn(sessionId);
    this.dropStandIns(sessionId, pinned);
    this.listPinnedTurns(sessionId, pinned);
    this.renumber(sessionId, pinned);
    this.mark(sessionId, pinned);
    return { localTitle: this.userData.titleOf(sessionId), saved: pinned.at(-1)?.heading };
  }

  /** What a store pieces together of a deleted turn gives way to the pinned copy of that turn. */
  private dropStandIns(sessionId: string, pinned: PinnedTurn[]): void {
    const prompts = pinned.flatMap(({ heading: { turn } }) => (turn.standIn ? [] : turn.prompt));
    const isReplaced = sql`${checkpoints.standIn} and not ${checkpoints.pinned} and ${isAmong(sql`trim(${checkpoints.prompt})`, prompts)}`;
    this.index
      .delete(checkpoints)
      .where(and(eq(checkpoints.sessionId, sessionId), isReplaced))
      .run();
  }

  /** A pinned turn stays on the timeline after its store has dropped it. */
  private listPinnedTurns(sessionId: string, pinned: PinnedTurn[]): void {
    const stamps = new Map(this.rows.stamps(sessionId).map((stamp) => [stamp.id, stamp]));
    const rows = pinned.flatMap(({ heading: { turn, ...place } }) =>
      turnRowsOf(this.roots.storeAt(place), sessionId, [{ ...turn, locator: null }]),
    );
    const digests = new Map(rows.map((row) => [row.id, row.digest]));
    for (const { id, key, vaultOnly, digest } of stamps.values()) {
      if (vaultOnly && digests.get(id) !== digest && stamps.delete(id)) this.rows.remove(key);
    }
    for (const row of rows) if (stamps.has(row.id)) this.rows.fillPrompt(row);
    this.rows.add(rows.flatMap((row) => (stamps.has(row.id) ? [] : { row, sessionId, number: 0, vaultOnly: true })));
  }

  /** A pinned turn keeps its number, so numbers can have gaps. */
  private renumber(sessionId: string, pinned: PinnedTurn[]): void {
    const numbers = new Map(pinned.map(({ checkpointId, heading }) => [checkpointId, heading.turn.number]));
    const stamps = this.rows.stamps(sessionId);
    const dropped = stamps.filter((stamp) => stamp.vaultOnly);
    const allNumbered = dropped.every(({ id }) => numbers.get(id));
    const rank = ({ id, startedAtMs }: (typeof stamps)[number]) => (allNumbered ? (numbers.get(id) ?? 0) : startedAtMs);
    dropped.sort((a, b) => rank(b) - rank(a));
    const ordered: typeof stamps = [];
    for (const stamp of stamps.filter(({ vaultOnly }) => !vaultOnly)) {
      while ((dropped.at(-1)?.startedAtMs ?? Infinity) < stamp.startedAtMs) ordered.push(...dropped.splice(-1));
      ordered.push(stamp);
    }
    let number = 0;
    for (const stamp of ordered.concat(dropped.reverse())) {
      number = Math.max(number + 1, numbers.get(stamp.id) ?? 0);
      if (stamp.number !== number) this.rows.renumber(stamp.key, number);
    }
  }

  private mark(sessionId: string, pinnedTurns: PinnedTurn[]): void {
    const { id, digest, vaultOnly, storeStatus, standing } = checkpoints;
    const pinned = isAmong(
      id,
      pinnedTurns.map((pin) => pin.checkpointId),
    );
    const copies = pinnedTurns.map((pin) => `${pin.checkpointId} ${pin.digest}`);
    const isAsCopied = isAmong(sql`${id} || ' ' || ${digest}`, copies);
    const outgrown = sql`(${pinned} and not ${vaultOnly} and not (${isAsCopied}))`;
    this.index
      .update(checkpoints)
      .set({ pinned, outgrown, status: storeStatus, standing: null })
      .where(and(eq(checkpoints.sessionId, sessionId), or(pinned, sql`${checkpoints.pinned} or ${standing} not null`)))
      .run();
    const own = JSON.stringify(this.userData.standingsIn(sessionId));
    this.index
      .update(checkpoints)
      .set({ status: sql`own.value ->> '$.standing.status'`, standing: sql`own.value -> 'standing'` })
      .from(sql`json_each(${own}) own`)
      .where(eq(id, sql`own.value ->> 'checkpointId'`))
      .run();
  }
}
