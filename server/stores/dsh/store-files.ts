import { createHash } from 'node:crypto';
import { type Dirent, lstatSync, type Stats } from 'node:fs';
import { join, win32 } from 'node:path';
import { LRUCache } from 'lru-cache';
import { LIMITS } from '../../../shared/limits.ts';
import type { Problem } from '../../../shared/model.ts';
import { rulesOf } from '../../domain/recorded-path.ts';
import { listFolder, type Read, readBytes, statFile } from '../support/disk.ts';
import { stampOfStat } from '../support/file-stamps.ts';

const CACHED_FILE_BYTES = 48 * 1024 * 1024;

export function sha1(content: string | Uint8Array): string {
  return createHash('sha1').update(content).digest('hex');
}

export function isSha1(text: string): boolean {
  return /^[0-9a-f]{40}$/.test(text);
}

/** Null where it cannot be told. */
export function modifiedAtMs(path: string): number | null {
  const stat = statFile(path);
  return stat.state === 'ok' ? stat.value.mtimeMs : null;
}

/** A folder's entries by name. A missing folder is empty; one that cannot be listed adds to `problems`. */
export function entriesOf(folder: string, problems: Problem[]): Dirent[] {
  const listed = listFolder(folder);
  if (listed.state === 'failed') problems.push(listed.problem);
  return listed.state === 'ok' ? listed.value.sort((a, b) => (a.name < b.name ? -1 : 1)) : [];
}

/** Regular files, relative to the folder and with `/`. Links are not followed. */
export function filesBelow(
  folder: string,
  problems: Problem[],
  skips = (_path: string) => false,
  mostFiles = Number.POSITIVE_INFINITY,
): string[] {
  const files: string[] = [];
  const pending = [''];
  for (let prefix = pending.pop(); prefix !== undefined && files.length < mostFiles; prefix = pending.pop()) {
    for (const entry of entriesOf(join(folder, prefix), problems).filter(({ name }) => !skips(prefix + name))) {
      if (entry.isDirectory()) pending.push(`${prefix}${entry.name}/`);
      else if (entry.isFile()) files.push(prefix + entry.name);
    }
  }
  return files;
}

/** A `/`-separated path from a record that stays below the folder that it is joined to. */
export function isPlainPath(path: string, cwd: string): boolean {
  const names = path.split(rulesOf(cwd) === win32 || process.platform === 'win32' ? /[/\\]/ : '/');
  return !/\0|^[A-Za-z]:/.test(path) && names.every((name) => name !== '' && name !== '.' && name !== '..');
}

export function mayBeFolder(entry: Dirent): boolean {
  return entry.isDirectory() || entry.isSymbolicLink();
}

/** Refuses what would hang a read or exhaust memory: a pipe, a device, a file past the limit. */
export function statRegularFile(file: string): Read<Stats> {
  const stat = statFile(file);
  if (stat.state !== 'ok' || (stat.value.isFile() && stat.value.size <= LIMITS.contentBytes)) return stat;
  const detail = stat.value.isFile() ? `It is over ${LIMITS.contentBytes} bytes.` : 'It is not a regular file.';
  return { state: 'failed', problem: { code: 'cannot-read', file, detail } };
}

export function readRegularFile(file: string): Read<Buffer> {
  const stat = statRegularFile(file);
  return stat.state === 'ok' ? readBytes(file) : stat;
}

/** A blob or object. The plugins write only regular files, so a link is not theirs and is not followed. */
export function readContentFile(file: string): Read<Buffer> {
  const stat = statRegularFile(file);
  if (stat.state !== 'ok') return stat;
  if (!lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink()) return readBytes(file);
  return { state: 'failed', problem: { code: 'cannot-read', file, detail: 'It is a link, not a regular file.' } };
}

/** Reads a file again only once it has changed. Callers share the value, so they must not alter it. */
export function cachedByStamp<Value>(read: (file: string) => Read<Value>): (file: string) => Read<Value> {
  const cache = new LRUCache<string, { stamp: string; result: Read<Value> }>({ maxSize: CACHED_FILE_BYTES });
  return (file) => {
    const stat = statRegularFile(file);
    if (stat.state !== 'ok') return stat;
    const stamp = stampOfStat(stat.value);
    const cached = cache.get(file);
    if (cached?.stamp === stamp) return cached.result;
    const result = read(file);
    const mayPass = result.state === 'failed' && result.problem.code === 'cannot-read';
    if (!mayPass) cache.set(file, { stamp, result }, { size: Math.min(stat.value.size + 256, CACHED_FILE_BYTES) });
    return result;
  };
}
