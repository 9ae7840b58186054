import { lstatSync, readdirSync, type Stats } from 'node:fs';
import { sep } from 'node:path';
import { isMissing } from '../../domain/system-error.ts';

/**
 * Visits every regular file below `folder`, follows no link and reads no content.
 * Returns how many entries could not be measured.
 */
export function walkFiles(
  folder: string,
  skipped: ReadonlySet<string>,
  visit: (file: string, stat: Stats) => void,
): number {
  let unreadableCount = 0;
  function attempt<Value>(read: () => Value): Value | undefined {
    try {
      return read();
    } catch (error) {
      if (!isMissing(error)) unreadableCount++;
      return undefined;
    }
  }
  const pending = [folder];
  for (let parent = pending.pop(); parent !== undefined; parent = pending.pop()) {
    const current = parent;
    for (const entry of attempt(() => readdirSync(current, { withFileTypes: true })) ?? []) {
      const path = current + sep + entry.name;
      if (!entry.isDirectory()) {
        const stat = attempt(() => lstatSync(path));
        if (stat?.isFile()) visit(path, stat);
      } else if (!skipped.has(path)) pending.push(path);
    }
  }
  return unreadableCount;
}

/** The same for every hard link to one file. Windows' file numbers can be too long for a plain number. */
export function inodeOf(file: string, stat: Stats): string {
  const { dev, ino } = Number.isSafeInteger(stat.ino)
    ? stat
    : (lstatSync(file, { bigint: true, throwIfNoEntry: false }) ?? stat);
  return `${dev}:${ino}`;
}
