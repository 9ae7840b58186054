import { readdirSync, renameSync, rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { isOutOfSpace } from '../domain/system-error.ts';
import { freedBytesCounter } from './freed-bytes.ts';
import { entryAt } from './obstacle.ts';

// One folder for each operation. Its manifest says where each entry came from, for when state.db cannot.

export const MANIFEST = 'manifest.jsonl';
const PURGING = '.purging';

export const slotOf = (operationId: string, position: number, path: string): string =>
  `${operationId}/${position}-${basename(path)
    .replace(/[^\w.@-]/g, '_')
    .slice(-80)}`;

const namesIn = (folder: string): string[] => (entryAt(folder)?.isDirectory() ? readdirSync(folder) : []);

/** Whatever else lies there is not ours to count or delete. */
const oursIn = (trashDir: string): string[] =>
  namesIn(trashDir).filter((name) => /^[0-9a-f]{20}(?:\.purging)*$/.test(name));

export const isInTrash = (trashDir: string, operationId: string): boolean => !!entryAt(join(trashDir, operationId));

/** What emptying would free, by operation. */
export function measureTrash(trashDir: string): Map<string, number> {
  const freedBy = freedBytesCounter();
  return new Map(
    oursIn(trashDir).map((id) => [
      id,
      namesIn(join(trashDir, id)).reduce(
        (sum, name) => sum + (name === MANIFEST ? 0 : freedBy(join(trashDir, id, name))),
        0,
      ),
    ]),
  );
}

/** Renames first, so that a folder that is half deleted is never taken for one that can be put back. */
export function purgeFromTrash(trashDir: string, operationIds: string[]): void {
  for (const id of operationIds.filter((each) => isInTrash(trashDir, each))) {
    const folder = join(trashDir, id);
    try {
      renameSync(folder, folder + PURGING);
    } catch (error) {
      if (!isOutOfSpace(error)) throw error;
      rmSync(folder, { recursive: true, force: true });
    }
  }
  for (const name of oursIn(trashDir)) {
    if (name.endsWith(PURGING)) rmSync(join(trashDir, name), { recursive: true, force: true });
  }
}
