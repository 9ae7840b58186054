import type { Conflict, RestoreBlocker, RestoreFile, RestoreSkipReason } from '../../../shared/api/restore.ts';
import type { Side } from '../../../shared/model.ts';
import type { UnknownReason } from '../../../shared/reasons.ts';
import { hasSameBytes, isExact, modeOf } from '../sides.ts';
import { type Move, mayHoldLaterEdits } from './moves.ts';

/** File times and log times come from different clocks, and some disks keep only even seconds. */
const CLOCK_SLACK_MS = 2000;

export interface Situation {
  move: Move;
  disk: Side;
  /** Why the path must not be written at all. */
  obstacle: RestoreSkipReason | undefined;
  outside: boolean;
  conflict: Conflict | undefined;
  /** The result of a clean merge. */
  merged: Side | undefined;
  choice: Record<'overwrite' | 'merge' | 'skip' | 'outside', boolean>;
  /** The agent has restore rules of its own, by which a file that cannot be restored stops the whole turn. */
  strict: boolean;
}

export interface Verdict
  extends Pick<RestoreFile, 'action' | 'skipReason' | 'offers' | 'chosen' | 'after' | 'doubtful'> {
  blocker?: RestoreBlocker;
}

/** Under the agent's own rules even a file that is already right has to be as the turn left it. */
export function conflictOf(
  move: Move,
  disk: Side,
  writtenAtMs: number | undefined,
  strict: boolean,
): Conflict | undefined {
  const { target, left, leftAtMs, hops, gap, objection, aside } = move;
  if (objection) return objection.conflict;
  if (aside || disk.state === 'unknown' || (!strict && hasSameBytes(disk, target))) return undefined;
  const matches = left.filter((side) => hasSameBytes(side, disk));
  const isLater = hops.length > 0 && (writtenAtMs ?? 0) > leftAtMs + CLOCK_SLACK_MS;
  if (matches.some((side) => !(isLater && mayHoldLaterEdits(side)))) return gap && { cause: gap.cause };
  return { cause: left[0]?.state === 'unknown' || matches.length > 0 ? 'unverified' : 'edited' };
}

export function refusalFor(reason: UnknownReason): RestoreBlocker {
  if (reason === 'key-missing') return reason;
  return reason === 'too-large' || reason === 'pruned' ? 'conflict' : 'missing-blob';
}

/** Only the bits that the turns changed go back. Any that the user has set since stay, unless the agent's rules say no. */
function modeAfter({ move: { target, left }, disk, strict }: Situation): number | null {
  const [wanted, now] = [modeOf(target), modeOf(disk)];
  if (wanted === null || now === null) return wanted ?? now;
  const changed = wanted ^ (modeOf(left[0]) ?? wanted);
  // Whoever may not read a private file gets no right to run it either.
  const withheld = (wanted & ~now & ~changed & 0o044) >> 2;
  return strict && changed ? wanted : (now & ~changed) | (wanted & changed & ~withheld);
}

function actionOf(disk: Side, result: Side): RestoreFile['action'] {
  if (hasSameBytes(disk, result)) return modeOf(disk) === modeOf(result) ? 'unchanged' : 'write';
  if (result.state === 'absent') return 'delete';
  return disk.state === 'absent' ? 'create' : 'write';
}

const isLink = (side: Side): boolean => side.state === 'present' && Boolean(side.link);

/** The turns wrote through a link that is there, or the user has put it there since. */
const obstacleTo = ({ obstacle, disk, move: { target, left } }: Situation): RestoreSkipReason | undefined =>
  obstacle ?? (isLink(disk) && ![target, ...left].some(isLink) ? 'symlink' : undefined);

function offersOf(situation: Situation): Verdict['offers'] {
  const { move, disk, conflict, merged } = situation;
  if (obstacleTo(situation) || disk.state === 'unknown') return [];
  if (move.target.state === 'unknown') return move.lastKnown ? ['overwrite'] : [];
  if (move.aside) return ['overwrite'];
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
  const { move, disk, outside, conflict, merged, choice, strict } = situation;
  const obstacle = obstacleTo(situation);
  const offers = offersOf(situation);
  const chosen = offers.findLast((offer) => choice[offer]);
  const result = (chosen === 'merge' ? merged : move.lastKnown) ?? move.target;
  const after = result.state === 'present' && !result.link ? { ...result, mode: modeAfter(situation) } : result;
  const action = actionOf(disk, after);
  const base = { after, offers, chosen, doubtful: false };

  let skipReason: RestoreSkipReason | undefined;
  if (move.aside && !chosen && action !== 'unchanged') skipReason = move.aside;
  else if (obstacle && action !== 'unchanged') skipReason = obstacle;
  else if (disk.state === 'unknown') skipReason = 'cannot-read';
  else if (move.target.state === 'unknown' && !chosen) skipReason = 'unknown-content';
  else if (outside && !choice.outside && action !== 'unchanged') skipReason = 'outside-workspace';

  if (choice.skip) return { ...base, action: 'skip', skipReason: skipReason ?? 'left-out' };
  if (skipReason) {
    const blocker =
      strict && !move.aside ? (move.objection?.code ?? strictRefusal(skipReason, move.target)) : undefined;
    return { ...base, action: 'skip', skipReason, blocker, doubtful: !outside && skipReason !== 'may-be-yours' };
  }
  const blocker = conflict && !chosen ? (move.objection?.code ?? 'conflict') : undefined;
  return { ...base, action, blocker, doubtful: action !== 'unchanged' && !isExact(after) };
}
