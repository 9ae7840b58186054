import { existsSync, realpathSync, type Stats } from 'node:fs';
import { dirname } from 'node:path';
import type { Problem } from '../../../shared/model.ts';
import type { UnknownReason } from '../../../shared/reasons.ts';
import { isNativePath, mapPath, relativeInside } from '../../domain/recorded-path.ts';
import { isMissing } from '../../domain/system-error.ts';
import type { RecordedSide, Store } from '../store.ts';
import { sideOnDisk } from '../support/sides.ts';

export function unknown(reason: UnknownReason, problem?: Problem): RecordedSide {
  return { state: 'unknown', reason, ...(problem && { problem }) };
}

/** Whether the folders on the way to `file` stay inside `folder` once links are followed. */
export function staysInside(folder: string, file: string): boolean {
  try {
    return relativeInside(realpathSync(folder), realpathSync(dirname(file))) !== null;
  } catch (error) {
    return isMissing(error) && relativeInside(folder, file) !== null;
  }
}

/** A file of the workspace as it is now. A workspace that is gone does not make its files absent. */
export function liveSide(store: Store, workspace: string, path: string): { side: RecordedSide; stat?: Stats } {
  const [folder, file] = [mapPath(store.pathMap, workspace), mapPath(store.pathMap, path)];
  if (!isNativePath(folder) || !existsSync(folder)) return { side: unknown('workspace-gone') };
  return staysInside(folder, file) ? sideOnDisk(file) : { side: unknown('not-recorded') };
}
