import { realpathSync } from 'node:fs';
import { isNativePath, relativeInside, resolveRecorded, rulesOf } from '../../domain/recorded-path.ts';

function realFolder(folder: string): string {
  try {
    return isNativePath(folder) ? realpathSync(folder) : folder;
  } catch {
    return folder;
  }
}

/** Gives each file of a workspace one name: under the workspace as recorded, even if that is a link or has another case. */
export function speller(workspace: string): (path: string) => string {
  const real = realFolder(workspace);
  if (real === workspace && rulesOf(workspace).sep === '/') return (path) => path;
  return (path) => {
    const inside = relativeInside(workspace, path) ?? relativeInside(real, path);
    return inside === null ? path : resolveRecorded(workspace, inside);
  };
}
