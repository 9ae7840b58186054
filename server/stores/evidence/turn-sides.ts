import type { UnknownReason } from '../../../shared/reasons.ts';
import type { RecordedSide, Store } from '../store.ts';
import { isSameContent } from '../support/sides.ts';
import { inferredSide } from '../support/tree-sides.ts';
import { MAY_BE_NEW } from './changes.ts';
import {
  agreement,
  isFair,
  isSure,
  modeOf,
  type Reading,
  readingOf,
  settle,
  shown,
  showsAs,
  textIn,
  withMode,
} from './readings.ts';
import { type Event, isWrite } from './trail.ts';
import type { Trail, Walk } from './walk.ts';
import { isWithin, statOf } from './workspace.ts';

const lossOf = (...copies: (RecordedSide | undefined)[]): UnknownReason | undefined =>
  copies.find((copy) => copy?.state === 'unknown')?.reason;

const neverRecorded = ({ events }: Trail): UnknownReason =>
  events.some(({ deed }) => deed.type === 'edit' || deed.type === 'patch') ? 'not-recorded' : 'shell-only';

/**
 * Whether a file that git does not have may be new in this turn, and not merely ignored. `rm`, `mv` and `sed` need one
 * that is there, what is added to usually is, and the disk may know that it is older.
 */
function mayBeNew(store: Store, { events, path, turn }: Trail): boolean {
  const first = events.find(isWrite);
  if (first?.deed.type === 'edit') return first.deed.load()?.created ?? true;
  const { part } = first ?? {};
  const bornAtMs = statOf(store, path)?.birthtimeMs || Infinity;
  if (first?.type === 'leave' || bornAtMs < turn.startedAtMs) return false;
  if (part?.does === 'append') return byBirth(store, events, path).length > 0;
  return part?.does === 'remove' ? part.path !== path : part?.does !== 'modify';
}

/** A redirection writes in place, so the disk's date of birth says whether it made the file. */
function byBirth(store: Store, events: Event[], path: string): Reading[] {
  const writes = events.filter(isWrite);
  const [first] = writes;
  const isInPlace = first && writes.every(({ part }) => part?.does === 'write' || part?.does === 'append');
  return isInPlace && isWithin(statOf(store, path)?.birthtimeMs ?? 0, first) ? [MAY_BE_NEW] : [];
}

const isNoGuessOfAbsence = ({ side }: Reading): boolean => side.state === 'present' || !side.inferred;

const isPatch = (event: Event | undefined): event is Event => event?.deed.type === 'patch';

/** The readings from beyond the turn that its nearest patch fits. */
const fitting = (readings: Reading[], patch: Event, direction: 'forward' | 'backward'): Reading[] =>
  readings.filter((each) => patch.type !== 'change' || patch.change[direction]([each]).length > 0);

/**
 * Patches are all that such a log has, and text that they fit is a fair guess however far it was carried. Replay from
 * earlier goes first for both sides, so that a diff never mixes two lines of evidence.
 */
function settlePatched(earlier: Reading[], later: Reading[], otherwise: UnknownReason): RecordedSide {
  const side = settle({ inner: earlier, outer: later }, otherwise);
  const guess = [...later, ...earlier].find(isFair);
  return side.state === 'unknown' && guess ? shown(guess) : side;
}

async function beforePatch(store: Store, walk: Walk, trail: Trail, first: Event): Promise<RecordedSide> {
  const isNoNewFile = 'does' in first.deed && first.deed.does !== 'add' && first.type === 'change';
  const isPossible = isNoNewFile || !mayBeNew(store, trail) ? isNoGuessOfAbsence : () => true;
  const later = (await walk.backward(trail)).filter(isPossible);
  const sure = later.find(isSure)?.side;
  if (sure && (sure.state === 'absent' || sure.mode !== undefined)) return sure;
  const earlier = fitting(await walk.forward(trail, -Infinity), first, 'forward').filter(isPossible);
  // A patch does not say what mode a deleted file had.
  if (sure) return withMode(sure, earlier.map(({ side }) => modeOf(side)).find(Boolean));
  // Text that was certain within this very turn has the user's uncommitted edits, which a commit lacks.
  const isFromTurn = later.some(({ drift }) => drift?.reason === 'shell-ran-before' && !drift.isLikely);
  return isFromTurn
    ? settle({ inner: later, outer: earlier }, 'not-recorded')
    : settlePatched(earlier, later, 'not-recorded');
}

export async function beforeOf(store: Store, walk: Walk, trail: Trail): Promise<RecordedSide> {
  const { atPrompt, copies, events, path } = trail;
  if (atPrompt && atPrompt.state !== 'unknown') return atPrompt;
  const first = events.find(isWrite);
  if (isPatch(first)) return beforePatch(store, walk, trail, first);
  // A file that no known write explains is listed because it changed, so what it held later says nothing.
  const inner = events.some(isWrite) ? [...(await walk.backward(trail)), ...byBirth(store, events, path)] : [];
  const sure = inner.find(isSure);
  if (sure) return sure.side;
  const earlier = await walk.forward(trail, -Infinity);
  const loss = lossOf(atPrompt, copies.atFirstChange);
  // A copy that is lost still shows that there was a file, unless the edit itself says otherwise.
  const wasThere = loss !== undefined && events.find(isWrite)?.deed.type !== 'edit';
  const outer = wasThere || !mayBeNew(store, trail) ? earlier.filter(isNoGuessOfAbsence) : earlier;
  return settle({ inner: wasThere ? inner.filter(isNoGuessOfAbsence) : inner, outer }, loss ?? neverRecorded(trail));
}

/** Replay that nothing disturbed, held against what was seen of the file next. */
function confirmed(replayed: Reading, next: RecordedSide | undefined, dated: Reading[]): RecordedSide {
  const { side } = replayed;
  if (next && isSameContent(side, next)) return withMode(side, modeOf(side) ?? modeOf(next));
  // How a tool treats line endings varies by version.
  const text = textIn(side)?.text;
  if (next && text !== undefined && showsAs(next, text)) return inferredSide(next, 'may-include-later-edits');
  // Something wrote the file while the last step ran, and left no row: a silent hook, say.
  return inferredSide(side, dated.some((each) => !isSameContent(each.side, side)) ? 'shell-ran-after' : undefined);
}

export async function afterOf(walk: Walk, trail: Trail): Promise<RecordedSide> {
  const { atNextPrompt: next } = trail.copies;
  const inner = await walk.forward(trail);
  const sure = inner.find(isSure);
  if (sure) return confirmed(sure, next, walk.inWorkspace(trail));
  const outer = await walk.backward(trail, Infinity);
  const last = trail.events.findLast(isWrite);
  if (isPatch(last)) return settlePatched(inner, fitting(outer, last, 'backward'), 'changed-since');
  // A formatter may find nothing to do. Only the very next copy shows that: later, the user may have taken its work back.
  const [copy] = readingOf(next);
  const isUnchanged = copy && isSure(copy) && inner.some((each) => each.drift?.isLikely && agreement(each, copy));
  if (isUnchanged) return shown(copy);
  const hasMovedOn = trail.turn.nextPromptAtMs === undefined || walk.isChangedAfterwards(trail);
  return settle({ inner, outer }, lossOf(next) ?? (hasMovedOn ? 'changed-since' : neverRecorded(trail)));
}
