import { and, eq, sql } from 'drizzle-orm';
import { isSureGap } from '../../shared/model.ts';
import { shortHash } from '../domain/ids.ts';
import { sumLines } from '../domain/line-counts.ts';
import { contentIdsOf } from '../domain/sides.ts';
import type { Turn } from '../domain/turn.ts';
import type { IndexDb } from './index-db.ts';
import { checkpoints, contentSources, type Resolution, resolutions } from './index-schema.ts';
import { upsertInto } from './upsert.ts';

/** A change that may be the user's counts in no total. */
export function totalsOf({ files, gaps }: Resolution): Pick<Turn, 'fileCount' | 'lines' | 'incomplete'> {
  const own = files.filter((file) => file.changedBy !== 'unknown');
  return { fileCount: own.length, lines: sumLines(own), incomplete: gaps.some(isSureGap) };
}

const key = sql.placeholder('key');
const given = (name: string) => sql`${sql.placeholder(name)}`;

/** The cache of resolved turns. */
export class ResolutionRows {
  private readonly read;
  private readonly mark;
  private readonly write;
  private readonly addSource;

  constructor(index: IndexDb) {
    this.read = index.select().from(resolutions).where(eq(resolutions.checkpointKey, key)).prepare();
    this.mark = index
      .update(checkpoints)
      .set({
        resolved: true,
        incomplete: given('incomplete'),
        fileCount: given('fileCount'),
        addedLines: given('added'),
        deletedLines: given('deleted'),
      })
      .where(and(eq(checkpoints.key, key), eq(checkpoints.id, given('id')), eq(checkpoints.digest, given('digest'))))
      .prepare();
    this.write = upsertInto(index, resolutions, [resolutions.checkpointKey]);
    this.addSource = index
      .insert(contentSources)
      .values({ checkpointKey: key, shortHash: sql.placeholder('shortHash') })
      .onConflictDoNothing()
      .prepare();
  }

  of({ scan }: Turn): Resolution {
    return this.read.get({ key: scan.key })?.resolution ?? { files: [], gaps: [] };
  }

  /** False when the turn was scanned anew while it was being resolved. */
  save({ id, scan: { key, digest } }: Turn, resolution: Resolution): boolean {
    const { fileCount, lines, incomplete } = totalsOf(resolution);
    if (this.mark.run({ key, id, digest, fileCount, ...lines, incomplete: Number(incomplete) }).changes === 0)
      return false;
    this.write({ checkpointKey: key, resolution });
    for (const contentId of contentIdsOf(resolution.files))
      this.addSource.run({ key, shortHash: shortHash(contentId) });
    return true;
  }
}
