import type { Conflict, RestoreBlocker, RestoreFile, RestoreSkipReason } from '../../../shared/api/restore.ts';
import type { Side } from '../../../shared/model.ts';
import type { UnknownReason } from '../../../shared/reasons.ts';
import { hasSameBytes, type Move } from './moves.ts';

export interface Situation {
  move: Move;
  disk: Side;
  /** Why the path must not be written at all. */
  obstacle: RestoreSkipReason | null;
  outside: boolean;
  conflict: Conflict | undefined;
  /** The result of a clean merge. */
  merged: Side | undefined;
  choice: Record<'overwrite' | 'merge' | 'skip' | 'outside', boolean>;
  /** The agent has restore rules of its own, by which a file that cannot be restored stops the whole turn. */
  strict: boolean;
}

export interface Verdict extends Pick<RestoreFile, 'action' | 'skipReason' | 'offers' | 'chosen' | 'after'> {
  blocker?: RestoreBlocker;
}

/** Under the agent's own rules even a file that is already right has to be as the turn left it. */
export function conflictOf({ target, left, gap, objection }: Move, disk: Side, strict: boolean): Conflict | undefined {
  if (objection) return objection.conflict;
  if (disk.state === 'unknown' || (!strict && hasSameBytes(disk, target))) return undefined;
  if (left.some((side) => hasSameBytes(side, disk))) return gap && { cause: 'between-turns' };
  return { cause: left[0]?.state === 'unknown' ? 'unverified' : 'edited' };
}

export function refusalFor(reason: UnknownReason): RestoreBlocker {
  if (reason === 'key-missing') return reason;
  return reason === 'too-large' || reason === 'pruned' ? 'conflict' : 'missing-blob';
}

const modeOf = (side: Side | undefined): number | null => (side?.state === 'present' ? side.mode : null);

/** The mode to set, where the turns changed it. Otherwise a mode that the user has set since is no reason to write. */
export function changedMode({ target, left }: Move): number | null {
  return modeOf(left[0]) === null || modeOf(left[0]) === modeOf(target) ? null : modeOf(target);
}

function actionOf(move: Move, disk: Side, result: Side): RestoreFile['action'] {
  if (hasSameBytes(disk, result)) return [null, modeOf(disk)].includes(changedMode(move)) ? 'unchanged' : 'write';
  if (result.state === 'absent') return 'delete';
  return disk.state === 'absent' ? 'create' : 'write';
}

function offersOf({ move, disk, obstacle, conflict, merged }: Situation): Verdict['offers'] {
  if (obstacle || disk.state === 'unknown') return [];
  if (move.target.state === 'unknown') return move.lastKnown ? ['overwrite'] : [];
  if (!conflict) return [];
  const offers: Verdict['offers'] = move.mergeOnly ? [] : ['overwrite'];
  return merged && (offers.length === 0 || !hasSameBytes(merged, move.target)) ? [...offers, 'merge'] : offers;
}

function strictRefusal(reason: RestoreSkipReason, target: Side): RestoreBlocker | undefined {
  if (reason === 'hard-link') return undefined;
  if (reason === 'not-a-file' || reason === 'cannot-read') return 'conflict';
  return reason === 'unknown-content' && target.state === 'unknown' ? refusalFor(target.reason) : 'unsafe-path';
}

export function verdictOf(situation: Situation): Verdict {
  const { move, disk, obstacle, outside, conflict, merged, choice, strict } = situation;
  const offers = offersOf(situation);
  const chosen = offers.findLast((offer) => choice[offer]);
  const after = (chosen === 'merge' ? merged : move.lastKnown) ?? move.target;
  const action = actionOf(move, disk, after);
  const base = { after, offers, chosen };

  let skipReason: RestoreSkipReason | undefined;
  if (obstacle && action !== 'unchanged') skipReason = obstacle;
  else if (disk.state === 'unknown') skipReason = 'cannot-read';
  else if (move.target.state === 'unknown' && !chosen) skipReason = 'unknown-content';
  else if (outside && !choice.outside && action !== 'unchanged') skipReason = 'outside-workspace';

  if (choice.skip) return { ...base, action: 'skip', skipReason: skipReason ?? 'left-out' };
  if (skipReason) {
    const blocker = strict ? (move.objection?.code ?? strictRefusal(skipReason, move.target)) : undefined;
    return { ...base, action: 'skip', skipReason, blocker };
  }
  return { ...base, action, blocker: conflict && !chosen ? (move.objection?.code ?? 'conflict') : undefined };
}
