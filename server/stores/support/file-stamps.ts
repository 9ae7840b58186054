import type { Stats } from 'node:fs';
import { LRUCache } from 'lru-cache';
import { statFile } from './disk.ts';

export const stampOfStat = ({ size, mtimeMs, ctimeMs }: Stats): string => `${size}:${mtimeMs}:${ctimeMs}`;

/** Changes whenever one of the files does. */
export function stampOf(...files: string[]): string {
  return files
    .map(statFile)
    .map((stat) => (stat.state === 'ok' ? stampOfStat(stat.value) : stat.state))
    .join();
}

/** Zero when none of them is there. */
export function lastWriteMs(files: string[]): number {
  return files.map(statFile).reduce((last, stat) => Math.max(last, stat.state === 'ok' ? stat.value.mtimeMs : 0), 0);
}

/** Remembers what was read from a file until its stamp changes. A failure is not remembered, since it may pass. */
export class StampedCache<Value extends { state: string }> {
  readonly #entries: LRUCache<string, { stamp: string; value: Value }>;

  constructor(mostFiles = 50_000) {
    this.#entries = new LRUCache({ maxSize: mostFiles, sizeCalculation: () => 1 });
  }

  get(file: string, read: () => Value, stamp = stampOf(file)): Value {
    const known = this.#entries.get(file);
    if (known?.stamp === stamp) return known.value;
    const value = read();
    if (value.state === 'ok') this.#entries.set(file, { stamp, value });
    return value;
  }
}
