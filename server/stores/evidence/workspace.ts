import { existsSync, lstatSync, type Stats } from 'node:fs';
import { isNativePath, mapPath } from '../../domain/recorded-path.ts';
import type { RecordedSide, Store } from '../store.ts';
import { CLOCK_SLACK_MS, workspaceSide } from '../support/sides.ts';

export interface Span {
  fromMs: number;
  toMs: number;
}

/** The kernel dates files by a coarser clock than the one that dates a log's rows. */
const TICK_MS = 20;

export function statOf(store: Store, path: string): Stats | undefined {
  const file = mapPath(store.pathMap, path);
  try {
    return isNativePath(file) ? lstatSync(file, { throwIfNoEntry: false }) : undefined;
  } catch {
    return undefined;
  }
}

/** Whether a file's time lies in the span. A disk that keeps only whole seconds gets the benefit of the doubt. */
export function isWithin(fileMs: number, { fromMs, toMs }: Span): boolean {
  const slackMs = fileMs % 1000 === 0 ? CLOCK_SLACK_MS : 0;
  return fileMs >= fromMs - TICK_MS - slackMs && fileMs <= toMs + 1 + slackMs;
}

export function wasWrittenIn(store: Store, path: string, spans: Span[]): boolean {
  const stat = statOf(store, path);
  return stat !== undefined && !stat.isDirectory() && spans.some((span) => isWithin(stat.mtimeMs, span));
}

/** Some systems give the time of the last change for a date of birth. The workspace's own folder shows if this one does. */
export function wasBornIn(store: Store, workspace: string, path: string, span: Span): boolean {
  if (!isWithin(statOf(store, path)?.birthtimeMs ?? 0, span)) return false;
  const folder = statOf(store, workspace);
  return folder !== undefined && folder.birthtimeMs < folder.ctimeMs;
}

/** The file as it is now. A workspace that is gone does not make its files absent. */
export function sideNow(store: Store, workspace: string, path: string): RecordedSide {
  const { side } = workspaceSide(store, path);
  const isGone = side.state === 'absent' && !existsSync(mapPath(store.pathMap, workspace));
  return isGone ? { state: 'unknown', reason: 'workspace-gone' } : side;
}
