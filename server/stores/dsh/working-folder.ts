import { existsSync, lstatSync, type Stats } from 'node:fs';
import { dirname, join } from 'node:path';
import type { InferredReason } from '../../../shared/reasons.ts';
import { isNativePath, mapPath } from '../../domain/recorded-path.ts';
import { isMissing } from '../../domain/system-error.ts';
import type { RecordedChange, RecordedSide, Store } from '../store.ts';
import { isLink } from '../support/sides.ts';
import { inferredSide } from '../support/tree-sides.ts';
import { commandsName } from './logged-sides.ts';
import { liveSide, unknown } from './sides.ts';
import { filesBelow, modifiedAtMs } from './store-files.ts';
import type { TranscriptTurn } from './transcript.ts';

/** File times can be this coarse. */
const SLACK_MS = 2000;
/** How long a turn is taken to have gone on when no log says. */
const LONG_TURN_MS = 60 * 60_000;
const MOST_WALKED_FILES = 20_000;

/** When a turn that no snapshot follows can have written files. */
export interface Period {
  fromMs: number;
  toMs: number;
  /** The last moment at which it is known to have been going on. It is before `toMs` where no log has its end. */
  sureToMs: number;
}

export function periodOf(snapshotAtMs: number, logged: TranscriptTurn | undefined): Period {
  const lastSeenMs = logged?.endedAtMs ?? snapshotAtMs;
  return {
    fromMs: (logged?.startedAtMs ?? snapshotAtMs) - SLACK_MS,
    toMs: lastSeenMs + (logged?.ending ? SLACK_MS : LONG_TURN_MS),
    sureToMs: lastSeenMs + SLACK_MS,
  };
}

function statOf(file: string): Stats | 'missing' | 'unreadable' {
  try {
    return lstatSync(file);
  } catch (error) {
    return isMissing(error) ? 'missing' : 'unreadable';
  }
}

function lastChangeAbove(file: string): number {
  const folder = dirname(file);
  return modifiedAtMs(folder) ?? (folder === file ? Number.POSITIVE_INFINITY : lastChangeAbove(folder));
}

interface LastSnapshot {
  cwd: string;
  /** Relative, with `/`. */
  files: Set<string>;
  /** What the snapshot would not have taken. Left out where it takes no new file at all. */
  skips?(path: string): boolean;
}

/**
 * The files, relative to the workspace, that a turn may have changed after its last snapshot. The folder may have
 * moved on for weeks, so a difference counts only if file times put it within the turn, or a command names the file.
 */
export function touchedFiles(store: Store, last: LastSnapshot, period: Period, logged?: TranscriptTurn): string[] {
  const folder = mapPath(store.pathMap, last.cwd);
  if (!isNativePath(folder) || !existsSync(folder)) return [];
  const isWithin = (atMs: number) => atMs >= period.fromMs && atMs <= period.toMs;
  return [
    ...new Set([...last.files, ...(last.skips ? filesBelow(folder, [], last.skips, MOST_WALKED_FILES) : [])]),
  ].filter((path) => {
    const file = join(folder, path);
    const stat = statOf(file);
    if (stat === 'unreadable') return false;
    const isNamed = () => logged !== undefined && commandsName(logged, path);
    if (stat === 'missing') return !logged || isNamed() || isWithin(lastChangeAbove(file));
    if (stat.mtimeMs > period.toMs) return isNamed();
    // A move keeps the time of the last write.
    return !last.files.has(path) || isWithin(stat.mtimeMs) || isWithin(stat.ctimeMs);
  });
}

/** The workspace's file as the end of a turn, unless it was written later. */
export function sideAtEnd(
  store: Store,
  cwd: string,
  { path, before }: Omit<RecordedChange, 'after'>,
  period: Period,
): RecordedSide {
  const { side, stat } = liveSide(store, cwd, path);
  // A snapshot may pass over a link, so one that it lacks need not be new.
  if (isLink(side) && before.state !== 'present') return unknown('not-a-file');
  return stat && stat.mtimeMs > period.toMs
    ? unknown('changed-since')
    : inferredSide(side, workspaceDoubt(stat, period));
}

/** A file that was written after the turn was last seen may be the user's work. */
export function workspaceDoubt(stat: Stats | undefined, { sureToMs }: Period): InferredReason {
  return stat && stat.mtimeMs > sureToMs ? 'may-include-later-edits' : 'from-workspace';
}
