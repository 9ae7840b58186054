import { lstatSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { entryAt } from './obstacle.ts';

/**
 * Gives what removing each path frees. A file with several hard links counts with the last of them.
 * Links below `alsoGoing` hold nothing back. It is walked only once a hard link is met.
 */
export function freedBytesCounter(alsoGoing?: string): (path: string) => number {
  const linksSeen = new Map<string, number>();
  const unwalked = alsoGoing === undefined ? [] : [alsoGoing];
  return function freedBy(path): number {
    const entry = entryAt(path);
    if (entry?.isDirectory()) return readdirSync(path).reduce((sum, name) => sum + freedBy(join(path, name)), 0);
    if (!entry?.isFile()) return 0;
    if (entry.nlink === 1) return entry.size;
    for (const folder of unwalked.splice(0)) freedBy(folder);
    const { dev, ino } = lstatSync(path, { bigint: true });
    const seen = (linksSeen.get(`${dev}:${ino}`) ?? 0) + 1;
    linksSeen.set(`${dev}:${ino}`, seen);
    return seen === entry.nlink ? entry.size : 0;
  };
}
