import { and, eq, sql } from 'drizzle-orm';
import type { FileChange } from '../../shared/model.ts';
import { shortHash } from '../domain/ids.ts';
import { sumLines } from '../domain/line-counts.ts';
import { contentIdsOf } from '../domain/sides.ts';
import type { IndexDb } from './index-db.ts';
import { type CheckpointRow, checkpoints, contentSources, resolutions } from './index-schema.ts';

export type ResolvedCounts = Pick<CheckpointRow, 'resolved' | 'fileCount' | 'addedLines' | 'deletedLines'>;

export function countsOf(files: readonly FileChange[]): ResolvedCounts {
  const { added, deleted } = sumLines(files);
  return { resolved: true, fileCount: files.length, addedLines: added, deletedLines: deleted };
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
    this.read = index
      .select({ files: resolutions.files })
      .from(resolutions)
      .where(eq(resolutions.checkpointKey, key))
      .prepare();
    this.mark = index
      .update(checkpoints)
      .set({
        resolved: true,
        fileCount: given('fileCount'),
        addedLines: given('addedLines'),
        deletedLines: given('deletedLines'),
      })
      .where(and(eq(checkpoints.key, key), eq(checkpoints.id, given('id')), eq(checkpoints.digest, given('digest'))))
      .prepare();
    this.write = index
      .insert(resolutions)
      .values({ checkpointKey: key, files: sql.placeholder('files') })
      .onConflictDoUpdate({ target: resolutions.checkpointKey, set: { files: sql`excluded.files` } })
      .prepare();
    this.addSource = index
      .insert(contentSources)
      .values({ checkpointKey: key, shortHash: sql.placeholder('shortHash') })
      .onConflictDoNothing()
      .prepare();
  }

  filesOf(row: Pick<CheckpointRow, 'key'>): FileChange[] {
    return this.read.get({ key: row.key })?.files ?? [];
  }

  /** False when the turn was scanned anew while it was being resolved. */
  save(row: CheckpointRow, files: FileChange[]): boolean {
    if (this.mark.run({ key: row.key, id: row.id, digest: row.digest, ...countsOf(files) }).changes === 0) return false;
    if (files.length > 0 || row.resolved) this.write.run({ key: row.key, files });
    for (const contentId of contentIdsOf(files)) this.addSource.run({ key: row.key, shortHash: shortHash(contentId) });
    return true;
  }
}
