import { existsSync, lstatSync, type Stats } from 'node:fs';
import { dirname, join } from 'node:path';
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
}

export function periodOf(snapshotAtMs: number, logged: TranscriptTurn | undefined): Period {
  const endMs = logged?.ending ? logged.endedAtMs + SLACK_MS : (logged?.endedAtMs ?? snapshotAtMs) + LONG_TURN_MS;
  return { fromMs: (logged?.startedAtMs ?? snapshotAtMs) - SLACK_MS, toMs: endMs };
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
  endMs: number,
): RecordedSide {
  const { side, stat } = liveSide(store, cwd, path);
  // A snapshot may pass over a link, so one that it lacks need not be new.
  if (isLink(side) && before.state !== 'present') return unknown('not-a-file');
  return stat && stat.mtimeMs > endMs ? unknown('changed-since') : inferredSide(side, 'from-workspace');
}
