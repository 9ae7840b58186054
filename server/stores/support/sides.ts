import { lstatSync, readFileSync, readlinkSync, type Stats } from 'node:fs';
import { LIMITS } from '../../../shared/limits.ts';
import { isNativePath, mapPath } from '../../domain/recorded-path.ts';
import { isMissing } from '../../domain/system-error.ts';
import type { RecordedSide, Store } from '../store.ts';

export const linkSide = (target: Uint8Array): RecordedSide => ({ state: 'present', bytes: target, link: true });

export const isLink = (side: RecordedSide): boolean => side.state === 'present' && side.link === true;

/** A file as it is on this machine now. A link is a file that holds its target, and a folder is no file. */
export function sideOnDisk(file: string): { side: RecordedSide; stat?: Stats } {
  if (!isNativePath(file)) return { side: { state: 'unknown', reason: 'workspace-gone' } };
  try {
    const stat = lstatSync(file);
    if (stat.isDirectory()) return { side: { state: 'absent' }, stat };
    if (stat.isSymbolicLink()) return { side: linkSide(readlinkSync(file, 'buffer')), stat };
    if (!stat.isFile()) return { side: { state: 'unknown', reason: 'not-a-file' }, stat };
    if (stat.size > LIMITS.contentBytes) return { side: { state: 'unknown', reason: 'too-large' }, stat };
    return { side: { state: 'present', bytes: readFileSync(file), mode: stat.mode & 0o777 }, stat };
  } catch (error) {
    return { side: isMissing(error) ? { state: 'absent' } : { state: 'unknown', reason: 'unreadable' } };
  }
}

/** A copy that an agent made in its store. Those are regular files, so a link or a folder there is not the content. */
export function storedCopy(file: string): RecordedSide {
  const { side, stat } = sideOnDisk(file);
  return stat && !stat.isFile() ? { state: 'unknown', reason: 'not-a-file' } : side;
}

/** The workspace's copy of a path that a store recorded. */
export function workspaceSide(
  store: Pick<Store, 'pathMap'>,
  recordedPath: string,
): { side: RecordedSide; stat?: Stats } {
  return sideOnDisk(mapPath(store.pathMap, recordedPath));
}

/** File systems round their times. */
export const CLOCK_SLACK_MS = 2000;

/** The workspace's copy, if it was last written between these two moments. */
export function writtenBetween(store: Store, recordedPath: string, fromMs: number, toMs: number): RecordedSide {
  const { side, stat } = workspaceSide(store, recordedPath);
  const isWithin = stat && stat.mtimeMs >= fromMs - CLOCK_SLACK_MS && stat.mtimeMs <= toMs + CLOCK_SLACK_MS;
  return isWithin ? side : { state: 'unknown', reason: 'changed-since' };
}

export function isSameContent(a: RecordedSide, b: RecordedSide): boolean {
  if (a.state === 'present' && b.state === 'present') {
    return isLink(a) === isLink(b) && Buffer.compare(a.bytes, b.bytes) === 0;
  }
  return a.state === 'absent' && b.state === 'absent';
}
