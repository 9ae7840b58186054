import { eq } from 'drizzle-orm';
import type { Step } from '../../../shared/api/plans.ts';
import { RewindowError } from '../../../shared/errors.ts';
import { checkpoints } from '../../db/index-schema.ts';
import {
  declinedPins,
  type PinFields,
  pins,
  type Swap,
  savedTurns,
  standings,
  type TurnChange,
} from '../../db/state-schema.ts';
import { scannedTurnOf } from '../../db/turn-row.ts';
import type { RecordChange, Standing } from '../../stores/parts.ts';
import { adapterFor } from '../../stores/registry.ts';
import type { Core } from '../core.ts';
import type { LocatedCheckpoint } from '../history/checkpoints.ts';

const TITLE_CHARS = 200;

const swapped = <Value>(swap: Swap<Value> | undefined) => swap && { from: swap.to, to: swap.from };

/** Statuses and pins: what they are now, and how a change to them is written and reversed. */
export class TurnChanges {
  constructor(private readonly core: Core) {}

  /** A change that says which turn it is, and nothing else yet. */
  of({ row, session }: LocatedCheckpoint): TurnChange {
    const hasRecord = !row.vaultOnly && session.entry !== null && adapterFor(session.source).records;
    const record = { storeId: session.storeId, sessionId: session.nativeId, turnId: scannedTurnOf(row).nativeId };
    return { checkpointId: row.id, sessionId: session.id, record: hasRecord ? record : undefined };
  }

  toStanding(checkpointId: string, to: Standing): TurnChange {
    const located = this.core.checkpoints.locate(checkpointId);
    const own = this.core.state.select().from(standings).where(eq(standings.checkpointId, checkpointId)).get();
    const { status = 'active', undoneFrom, revertBatch } = scannedTurnOf(located.row);
    const from = own?.standing ?? { status: status === 'open' ? 'active' : status, undoneFrom, revertBatch };
    // Once a status is kept here it overrides the agent's record, so it has to stay here.
    return { ...this.of(located), ...(own && { record: undefined }), standing: { from, to } };
  }

  pinOf(checkpointId: string): PinFields | null {
    const { name, note, createdAtMs } = pins;
    const own = eq(pins.checkpointId, checkpointId);
    return this.core.state.select({ name, note, createdAtMs }).from(pins).where(own).get() ?? null;
  }

  /** Throws `conflict` where a status has since been changed to a third one. */
  reversed(turn: TurnChange): TurnChange {
    const { checkpointId, standing, pin, flag } = turn;
    const row = this.rowOf(checkpointId);
    if (standing && row && row.status !== standing.to.status && row.status !== standing.from.status) {
      throw new RewindowError('conflict', `Turn ${row.number} has been marked ${row.status} since. Undo that first.`);
    }
    const pinNow = this.pinOf(checkpointId);
    const pinBack = pin && Boolean(pinNow) !== Boolean(pin.from) ? { from: pinNow, to: pin.from } : undefined;
    const record = row && !row.vaultOnly ? turn.record : undefined;
    return { ...turn, record, standing: swapped(standing), pin: pinBack, flag: swapped(flag) };
  }

  /** By store id. */
  recordChanges(turns: TurnChange[]): Map<string, RecordChange[]> {
    const byStore = new Map<string, RecordChange[]>();
    for (const { record, standing, flag } of turns) {
      if (!record || !(standing || flag)) continue;
      const { storeId, ...names } = record;
      const changes = byStore.get(storeId) ?? [];
      changes.push({ ...names, standing: standing?.to, pinned: flag?.to });
      byStore.set(storeId, changes);
    }
    return byStore;
  }

  stepsOf(turns: TurnChange[]): Step[] {
    return turns.flatMap(({ checkpointId, sessionId, standing, pin, flag }): Step | [] => {
      const about = { checkpointId, sessionId, title: this.promptOf(checkpointId)?.slice(0, TITLE_CHARS) };
      if (standing) return { ...about, type: 'status', status: standing.to.status };
      return pin || flag ? { ...about, type: (pin ?? flag)?.to ? 'pin' : 'unpin' } : [];
    });
  }

  /** The part that lives in state.db. Call it inside the transaction that ends the operation. */
  write(turns: TurnChange[]): void {
    const { state } = this.core;
    for (const { checkpointId, sessionId, record, standing, pin } of turns) {
      if (standing && !record) {
        state
          .insert(standings)
          .values({ checkpointId, sessionId, standing: standing.to })
          .onConflictDoUpdate({ target: standings.checkpointId, set: { standing: standing.to } })
          .run();
      }
      if (pin?.to) {
        state
          .insert(pins)
          .values({ checkpointId, sessionId, ...pin.to })
          .run();
        state.delete(declinedPins).where(eq(declinedPins.checkpointId, checkpointId)).run();
      } else if (pin) {
        state.delete(pins).where(eq(pins.checkpointId, checkpointId)).run();
        state.insert(declinedPins).values({ checkpointId }).onConflictDoNothing().run();
      }
    }
  }

  private rowOf(checkpointId: string) {
    return this.core.index.select().from(checkpoints).where(eq(checkpoints.id, checkpointId)).get();
  }

  private promptOf(checkpointId: string): string | undefined {
    const saved = this.core.state.select({ turn: savedTurns.turn }).from(savedTurns);
    return (this.rowOf(checkpointId) ?? saved.where(eq(savedTurns.checkpointId, checkpointId)).get()?.turn)?.prompt;
  }
}
