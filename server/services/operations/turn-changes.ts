import type { Step } from '../../../shared/api/plans.ts';
import { RewindowError } from '../../../shared/errors.ts';
import type { Swap, TurnChange } from '../../db/state-schema.ts';
import type { Turn } from '../../domain/turn.ts';
import type { RecordChange, Standing } from '../../stores/parts.ts';
import { adapterFor } from '../../stores/registry.ts';
import type { PinFields, Vault } from '../../vault/vault.ts';
import type { TurnBrief, Turns } from '../history/turns.ts';
import type { UserData } from '../user-data.ts';

const TITLE_CHARS = 200;

const swapped = <Value>(swap: Swap<Value> | undefined) => swap && { from: swap.to, to: swap.from };

/** A change that says which turn it is, and nothing else yet. */
export function changeOf({ id, nativeId, inStore, session }: Turn): TurnChange {
  const hasRecord = inStore && session.store && adapterFor(session.source).records;
  const record = { storeId: session.storeId, sessionId: session.nativeId, turnId: nativeId };
  return { checkpointId: id, sessionId: session.id, record: hasRecord ? record : undefined };
}

export function changeToStanding(turn: Turn, to: Standing): TurnChange {
  const { status, undoneFrom, revertBatch, hasOwnStatus } = turn;
  const from = { status: status === 'open' ? 'active' : status, undoneFrom, revertBatch };
  // Once a status is kept here it overrides the agent's record, so it has to stay here.
  return { ...changeOf(turn), ...(hasOwnStatus && { record: undefined }), standing: { from, to } };
}

/** By store id. */
export function recordChanges(turns: TurnChange[]): Map<string, RecordChange[]> {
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

/** The pin that reversing a change gives back. Words that the user has written since stay. */
function earlierPin({ from, to }: Swap<PinFields | null>, now: PinFields | null): PinFields | null {
  if (!from || !now) return from;
  const [name = '', note = ''] = (['name', 'note'] as const).map((key) => {
    if (now[key] === (to?.[key] ?? '')) return from[key];
    if (from[key] === '' || from[key] === now[key]) return now[key];
    throw new RewindowError(
      'conflict',
      `It has been pinned again with another ${key}. The earlier one was "${from[key]}".`,
    );
  });
  return { ...from, name, note };
}

/** How a change to statuses and pins is written and reversed. */
export class TurnChanges {
  constructor(
    private readonly turns: Turns,
    private readonly userData: UserData,
    private readonly vault: Vault,
  ) {}

  /** Throws `conflict` where a status has since been changed to a third one. */
  reversed(changes: TurnChange[]): TurnChange[] {
    const turns = this.turnsOf(changes);
    return changes.map((change) => this.reverse(change, turns.get(change.checkpointId)));
  }

  /** As they are now, by id. */
  turnsOf(changes: TurnChange[]): Map<string, TurnBrief> {
    return this.turns.briefs(changes.map(({ checkpointId }) => checkpointId));
  }

  private reverse(change: TurnChange, turn: TurnBrief | undefined): TurnChange {
    const { checkpointId, standing, pin, flag } = change;
    if (standing && turn && turn.status !== standing.to.status && turn.status !== standing.from.status) {
      throw new RewindowError('conflict', `Turn ${turn.number} has been marked ${turn.status} since. Undo that first.`);
    }
    const from = this.vault.pinOf(checkpointId);
    const to = pin ? earlierPin(pin, from) : from;
    const isSame = from && to ? from.name === to.name && from.note === to.note : from === to;
    const record = turn?.inStore ? change.record : undefined;
    return {
      ...change,
      record,
      standing: swapped(standing),
      pin: isSame ? undefined : { from, to },
      flag: swapped(flag),
    };
  }

  stepsOf(changes: TurnChange[]): Step[] {
    const turns = this.turnsOf(changes);
    return changes.flatMap(({ checkpointId, sessionId, standing, pin, flag }): Step | [] => {
      const turn = turns.get(checkpointId) ?? this.vault.copiesOf(checkpointId)[0]?.heading.turn;
      const about = { checkpointId, sessionId, title: turn?.prompt.slice(0, TITLE_CHARS) };
      if (standing) return { ...about, type: 'status', status: standing.to.status, statusBefore: standing.from.status };
      return pin || flag ? { ...about, type: (pin ?? flag)?.to ? 'pin' : 'unpin' } : [];
    });
  }

  /** The part that lives in state.db. Call it inside the transaction that ends the operation. */
  write(changes: TurnChange[]): void {
    for (const { checkpointId, sessionId, record, standing, pin } of changes) {
      if (standing && !record) this.userData.setStanding(checkpointId, sessionId, standing.to);
      if (pin) this.vault.setPin(checkpointId, sessionId, pin.to);
    }
  }
}
