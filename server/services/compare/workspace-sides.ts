import { existsSync } from 'node:fs';
import type { Side } from '../../../shared/model.ts';
import { isNativePath } from '../../domain/recorded-path.ts';
import type { Contents } from '../history/contents.ts';

/** A workspace that has moved, or is on a disk that is not mounted, says nothing about its files. */
export const isReachable = (workspace: string | null): boolean =>
  workspace === null || (isNativePath(workspace) && existsSync(workspace));

export async function sidesInWorkspace(contents: Contents, workspace: string | null, paths: string[]): Promise<Side[]> {
  if (isReachable(workspace)) return contents.describeOnDisk(paths);
  return paths.map(() => ({ state: 'unknown', reason: 'workspace-gone' }));
}
