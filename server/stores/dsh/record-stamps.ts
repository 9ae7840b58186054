import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import type { Problem } from '../../../shared/model.ts';
import { statFile } from '../support/disk.ts';
import { stampOfStat } from '../support/file-stamps.ts';
import { digestOf } from '../support/survey.ts';
import { entriesOf } from './store-files.ts';

/** This many records get a `stat` in every listing. */
const ALWAYS_LOOKED_AT = 2000;
const TRUSTED_MS = 60_000;
/** A second change within one tick of the file system's clock would leave the folder's time as it is. */
const COARSEST_TICK_MS = 2000;

export interface RecordStamps {
  folder: string;
  files: { file: string; stamp: string }[];
  /** Changes whenever one of the files does. */
  digest: string;
  modifiedAtMs: number;
}

const known = new LRUCache<string, { folderStamp: string; stamps: RecordStamps }>({
  maxSize: 500_000,
  sizeCalculation: ({ stamps }) => stamps.files.length + 1,
  ttl: TRUSTED_MS,
});

function statRecords(folder: string, isRecord: (name: string) => boolean, gaps: Problem[]): RecordStamps {
  let modifiedAtMs = 0;
  const files = entriesOf(folder, gaps).flatMap(({ name }) => {
    if (!isRecord(name)) return [];
    const file = join(folder, name);
    const stat = statFile(file);
    if (stat.state === 'ok') modifiedAtMs = Math.max(modifiedAtMs, stat.value.mtimeMs);
    return { file, stamp: stat.state === 'ok' ? stampOfStat(stat.value) : stat.state };
  });
  return { folder, files, digest: digestOf(files), modifiedAtMs };
}

/**
 * The plugins save a record by renaming it into place, which changes its folder's time. So in a large store an
 * unchanged folder is not looked into again, and a record that someone edits in place shows within a minute.
 */
export function stampRecords(folders: string[], isRecord: (name: string) => boolean, gaps: Problem[]): RecordStamps[] {
  let count = 0;
  return folders.map((folder) => {
    const stat = statFile(folder);
    const folderStamp = stat.state === 'ok' ? stampOfStat(stat.value) : '';
    const earlier = known.get(folder);
    count += earlier?.stamps.files.length ?? 0;
    if (count > ALWAYS_LOOKED_AT && earlier?.folderStamp === folderStamp) return earlier.stamps;
    const gapCount = gaps.length;
    const isSettled = stat.state === 'ok' && Date.now() - stat.value.ctimeMs > COARSEST_TICK_MS;
    const stamps = statRecords(folder, isRecord, gaps);
    if (isSettled && gaps.length === gapCount) known.set(folder, { folderStamp, stamps });
    return stamps;
  });
}
