import { isUtf8 } from 'node:buffer';
import type { InferredReason, UnknownReason } from '../../../shared/reasons.ts';
import { asBuffer } from '../../domain/content-format.ts';
import type { RecordedSide } from '../store.ts';
import { hasCrlf } from '../support/line-endings.ts';
import { isSameContent } from '../support/sides.ts';
import { decode, encode, type FileText, fold, fromLog, isLossy } from './file-text.ts';

export type KnownSide = Exclude<RecordedSide, { state: 'unknown' }>;

/**
 * What one line of evidence says a file held at one moment. The side's own `inferred` is a doubt about its bytes.
 * `drift` is a doubt about the moment: the reading was carried here past something that may have changed the file.
 */
export interface Reading {
  side: KnownSide;
  drift?: Drift;
  /** It may confirm another reading, and is never shown by itself. */
  isWitness?: boolean;
}

export interface Drift {
  reason: InferredReason;
  /** What it was carried past was meant to change this file, or the files around it. */
  isLikely?: boolean;
}

/** More readings than this, for one moment, add nothing but work. */
export const MOST_READINGS = 4;

export const isSure = ({ side, drift }: Reading): boolean => !side.inferred && !drift;

/** A reading that was probably overtaken can match another by chance, as when a command discards the user's edits. */
export const isFair = ({ drift }: Reading): boolean => !drift?.isLikely;

export const readingOf = (side: RecordedSide | undefined, more?: Omit<Reading, 'side'>): Reading[] =>
  side && side.state !== 'unknown' ? [{ side, ...more }] : [];

export function drifted(reading: Reading, drift: Drift): Reading {
  return reading.drift && (reading.drift.isLikely || !drift.isLikely) ? reading : { ...reading, drift };
}

export const modeOf = (side: RecordedSide | undefined): number | undefined =>
  side?.state === 'present' ? side.mode : undefined;

export const withMode = (side: KnownSide, mode: number | undefined): KnownSide =>
  side.state === 'present' ? { ...side, mode } : side;

export function textIn(side: RecordedSide | undefined): FileText | undefined {
  if (side?.state !== 'present' || side.link) return undefined;
  const file = decode(side.bytes);
  return { ...file, doubt: side.inferred ?? file.doubt };
}

export const sideWith = (file: FileText, like?: RecordedSide): KnownSide => ({
  state: 'present',
  bytes: encode(file),
  mode: modeOf(like),
  inferred: file.doubt,
});

/** A log's text, in the manner of a nearby reading. Text that lost bytes on its way into the log is not the file. */
export function logged(text: string, like: Reading | undefined): Reading {
  return { side: sideWith(fromLog(text, textIn(like?.side)), like?.side), isWitness: isLossy(text) };
}

const comparable = (text: string): string => fold(text).replace(/^\uFEFF/, '');

const OTHER_ENCODINGS = ['gb18030', 'big5', 'shift_jis', 'euc-kr', 'windows-1252', 'windows-1251', 'utf-16be'];

/** Whether the bytes could have given this text in a log. */
export function showsAs(side: RecordedSide, text: string): boolean {
  if (side.state !== 'present' || side.link) return false;
  // Some tools read everything as UTF-8.
  const readings = [decode(side.bytes).text, ...(isLossy(text) ? [asBuffer(side.bytes).toString()] : [])];
  const matches = (each: string) => comparable(each) === comparable(text);
  if (readings.some(matches)) return true;
  // Others guess the encoding.
  return !isUtf8(side.bytes) && OTHER_ENCODINGS.some((name) => matches(new TextDecoder(name).decode(side.bytes)));
}

/** Of two sides that say the same, the one with the truer bytes. Undefined where they differ. */
function common(a: KnownSide, b: KnownSide): KnownSide | undefined {
  const [truer, other] = a.inferred && !b.inferred ? [b, a] : [a, b];
  if (truer.state === 'absent' && other.state === 'absent') {
    // Two different reasons to think so, such as "created" and "not in git", make it a fact.
    return truer.inferred === other.inferred ? truer : { state: 'absent' };
  }
  if (isSameContent(a, b)) return truer;
  if (truer.state !== 'present' || other.state !== 'present' || other.inferred !== 'from-log-text') return undefined;
  const hasEndings = hasCrlf(truer.bytes) || !hasCrlf(other.bytes);
  return hasEndings && showsAs(truer, decode(other.bytes).text) ? truer : undefined;
}

/** Two independent readings that agree leave no doubt about the moment. The first one's mode counts. */
export function agreement(a: Reading, b: Reading): Reading | undefined {
  const side = common(a.side, b.side);
  if (!side) return undefined;
  const isLost = side.inferred === 'from-log-text' && (a.isWitness || b.isWitness) && isLossy(textIn(side)?.text ?? '');
  return { side: withMode(side, modeOf(a.side) ?? modeOf(b.side)), isWitness: isLost };
}

/** The readings after something has been seen at this very moment. */
export function afterSeeing(readings: Reading[], seen: Reading): Reading[] {
  const agreed = readings.filter(isFair).flatMap((each) => agreement(seen, each) ?? []);
  return [agreed.find(isSure) ?? agreed[0] ?? seen];
}

/** Readings of a turn's start or end: `inner` carried there from within the turn, and `outer` from beyond it. */
export interface Meeting {
  inner: Reading[];
  outer: Reading[];
}

const doubtIn = ({ side, drift }: Reading): number => (drift ? (drift.isLikely ? 4 : 2) : Number(!!side.inferred));

export const shown = ({ side, drift }: Reading): RecordedSide => (drift ? { ...side, inferred: drift.reason } : side);

/** The surest reading, or else what two agree on, or else the least doubtful one, labelled. */
export function settle({ inner, outer }: Meeting, otherwise: UnknownReason): RecordedSide {
  const agreed = inner
    .filter(isFair)
    .flatMap((one) => outer.filter(isFair).flatMap((two) => agreement(one, two) ?? []));
  const offered = [...agreed, ...inner, ...outer].filter(({ isWitness }) => !isWitness);
  const [best] = offered.sort((a, b) => doubtIn(a) - doubtIn(b));
  return best ? shown(best) : { state: 'unknown', reason: otherwise };
}
