import type { Gap, Side } from '../../shared/model.ts';
import type { InferredReason } from '../../shared/reasons.ts';
import type { Span } from '../stores/store.ts';
import type { Reading, TurnFile } from './readings.ts';
import type { Turn } from './turn.ts';

/** Some disks keep only even seconds, and round down. */
const ROUNDING_MS = 2000;

/** What our snapshots around a turn show. The bytes are certain; whose work they are may not be. */
export interface Sighting {
  files: { file: TurnFile; writtenAtMs?: number }[];
  /** Changed after the turn, while a task that it had started was running. */
  afterwards: TurnFile[];
  /** Files that another source lists, and that the snapshots show to be the same. */
  unchanged: string[];
  /** Files that another source lists, and that the workspace ignores. */
  ignored: string[];
  /** An earlier turn's task was running when it began. */
  hadBackground: boolean;
  hasLeft: boolean;
  /** A snapshot in between is gone, such as that of a session that ran at the same time and has been cleaned. */
  hasHoles: boolean;
}

export interface Circumstances extends Pick<Turn, 'startedAtMs' | 'endedAtMs'> {
  span: Span;
  /** What the agent's own records say of the turn, by recorded path. */
  logged: Map<string, TurnFile>;
  gaps: Gap[];
  /** It ran a command or an outside tool that may write. */
  ranCommands: boolean;
  /** Other sessions that worked there at the same time. */
  others: { named(path: string): boolean; ranCommands: boolean };
}

const doubted = (side: Side, reason: InferredReason | false): Side =>
  reason && side.state !== 'unknown' ? { ...side, certainty: 'inferred', reason } : side;

/** Undefined for a change that is surely not the turn's. */
function judged(
  { file, writtenAtMs }: Sighting['files'][number],
  sighting: Sighting,
  turn: Circumstances,
): TurnFile | undefined {
  const { span, others, gaps, startedAtMs, endedAtMs } = turn;
  const logged = turn.logged.get(file.path);
  const isLogged = logged !== undefined && logged.changedBy !== 'unknown';
  if (!span.isCleanStart && (writtenAtMs ?? Infinity) < startedAtMs - ROUNDING_MS) return undefined;
  const isAfterStart = span.isCleanStart || (writtenAtMs ?? 0) >= startedAtMs;
  const isBeforeEnd = span.isCleanEnd || (writtenAtMs ?? Infinity) <= endedAtMs;
  const isTheirs = others.named(file.path);
  const isContested = isTheirs || others.ranCommands || ((sighting.hadBackground || sighting.hasHoles) && !isLogged);
  // A turn that only used its file tools has named all that it wrote. The rest is someone else's.
  const mayBeOurs = gaps.length > 0 || (turn.ranCommands && !isContested);
  if (isTheirs && !isLogged && !mayBeOurs) return undefined;

  const isOurs = isLogged || (isAfterStart && isBeforeEnd && !isTheirs && mayBeOurs);
  const wentOn = isLogged && sighting.afterwards.some(({ path }) => path === file.path);
  const contest = isContested && 'overlapping-work';
  return {
    ...file,
    before: doubted(file.before, span.isCleanStart ? contest : 'may-include-earlier-edits'),
    after: doubted(file.after, isBeforeEnd ? contest || (wentOn && 'last-known-content') : 'may-include-later-edits'),
    changedBy: isLogged ? logged.changedBy : isOurs ? 'shell' : 'unknown',
  };
}

export function readingOfSighting(sighting: Sighting, turn: Circumstances): Reading {
  const files = sighting.files.flatMap((each) => judged(each, sighting, turn) ?? []);
  const listed = new Set(files.map(({ path }) => path));
  const isUnclaimed = ({ path }: TurnFile): boolean =>
    (turn.logged.get(path)?.changedBy ?? (turn.logged.has(path) || 'unknown')) === 'unknown';
  const afterwards = sighting.afterwards.filter((file) => !listed.has(file.path) && isUnclaimed(file));
  const ignored = sighting.ignored
    .flatMap((path) => turn.logged.get(path) ?? [])
    .map((file) => ({ ...file, ignored: true }));
  const isOutlived = turn.span.outlivedUntil !== undefined;
  const isWhole = !isOutlived && !sighting.hasLeft && files.every(({ changedBy }) => changedBy !== 'unknown');
  const late: Gap[] = afterwards.length > 0 ? [{ reason: 'record-missing' }] : [];
  return {
    files: [...files, ...afterwards.map((file): TurnFile => ({ ...file, changedBy: 'unknown' })), ...ignored],
    // A subagent in the background edits after the last snapshot, and its log says so.
    unchanged: isOutlived ? [] : sighting.unchanged,
    gaps: isWhole ? [] : [...late, ...turn.gaps],
  };
}
