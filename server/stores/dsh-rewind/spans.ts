import type { InferredReason } from '../../../shared/reasons.ts';
import type { LoggedTurn } from '../dsh/log-events.ts';
import type { RewindRecord } from './records.ts';

/** A record that stands for one end of a turn, and why it may not be that very moment. */
export interface Bound {
  record: RewindRecord;
  doubt?: InferredReason;
}

/** A turn's steps, folded. */
export interface Span {
  /** The records taken while it ran. */
  own: RewindRecord[];
  /** Left out where the chain starts after the turn did. */
  before?: Bound;
  after?: Bound;
  /** It may have changed files after `after`, and no later record shows them. */
  isOpenEnded: boolean;
}

const isByHand = ({ kind }: RewindRecord) => kind === 'manual' || kind === 'guard';

/** A checkpoint made between turns carries the number of the last one. The model's own tool makes one inside a turn. */
function isDuring(record: RewindRecord, logged: LoggedTurn | undefined): boolean {
  if (record.kind !== 'manual') return record.kind !== 'guard';
  if (!logged) return typeof record.stepEndSeq === 'number';
  return logged.ending === null || record.time < logged.endedAtMs;
}

/** Where a capture is tried at every step, the lack of a record says that nothing changed. */
function capturesEveryStep({ config }: RewindRecord): boolean {
  return Boolean(config) && config?.autoCheckpoint?.enabled !== false && !config?.autoCheckpoint?.intervalMinutes;
}

/** Whether the record was taken before any of its turn's tools could change a file. */
function opensTurn(record: RewindRecord, logged: LoggedTurn | undefined): boolean {
  return !isByHand(record) && record.step <= (logged?.acting?.firstStep ?? 1);
}

/** `records` are one session's, oldest first. */
export function spanOf(records: RewindRecord[], number: number, turns: ReadonlyMap<number, LoggedTurn>): Span {
  const logged = turns.get(number);
  const own = records.filter((record) => record.turn === number && isDuring(record, logged));
  const earlier = records.findLast(({ turn }) => turn < number);
  const [first] = own;
  const last = own.at(-1) ?? earlier;
  if (!last) return { own, isOpenEnded: false };
  const isEveryStep = capturesEveryStep(last);

  let before: Bound | undefined;
  if (first && opensTurn(first, logged)) before = { record: first };
  else if (earlier) {
    // A turn that wrote a file and left no record shows that captures fail, or do not cover it.
    const isSure = (isEveryStep || Boolean(logged)) && first !== undefined;
    before = { record: earlier, doubt: isSure ? undefined : 'may-include-earlier-edits' };
  }

  const acting = logged?.acting;
  const hasClosingStep = logged && (!acting || (isEveryStep && logged.lastStep > acting.lastStep));
  if (hasClosingStep || (acting && first && last.step > acting.lastStep)) {
    return { own, before, after: { record: last }, isOpenEnded: false };
  }
  const next = records.find((record) => record.turn >= number && !own.includes(record) && record.time >= last.time);
  const startsLater = next && (next.turn === number || isByHand(next) || opensTurn(next, turns.get(next.turn)));
  if (!logged && isEveryStep) {
    // Without the log, only an unchanged start of the next turn proves that this one was not cut short.
    const doubt = next && !startsLater ? undefined : 'last-known-content';
    return { own, before, after: { record: last, doubt }, isOpenEnded: false };
  }
  if (startsLater || (next && !logged)) {
    return { own, before, after: { record: next, doubt: 'may-include-later-edits' }, isOpenEnded: false };
  }
  const laterTurnBegan = isEveryStep && turns.has(number + 1);
  return { own, before, after: { record: last }, isOpenEnded: !next && !laterTurnBegan };
}
