import { createHash } from 'node:crypto';
import type { Dirent } from 'node:fs';
import type { Problem } from '../../../shared/model.ts';
import { listFolder, type Read } from './disk.ts';

/** Gathers the problems of many reads, so that a walk can go on past each. */
export class Survey {
  readonly problems: Problem[] = [];

  value<Value>(read: Read<Value>): Value | undefined {
    if (read.state === 'failed') this.problems.push(read.problem);
    return read.state === 'ok' ? read.value : undefined;
  }

  /** Sorted by name. Empty for a folder that is missing or cannot be listed. */
  entries(folder: string): Dirent[] {
    return (this.value(listFolder(folder)) ?? []).sort((a, b) => (a.name < b.name ? -1 : 1));
  }

  /** Links count, so that one to an unmounted disk becomes a problem when it is listed. */
  folderNames(folder: string): string[] {
    return this.entries(folder).flatMap((entry) => (entry.isFile() ? [] : [entry.name]));
  }
}

/** A short stand-in for JSON data, for fingerprints. */
export function digestOf(value: unknown): string {
  return createHash('sha1').update(JSON.stringify(value)).digest('base64url').slice(0, 20);
}
