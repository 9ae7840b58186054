import type { ExportQuery } from '../../../shared/api/export.ts';
import { selectForExport } from '../../../shared/export-selection.ts';
import { fileChangeOf, sourcesOf } from '../../domain/compare/points.ts';
import { noteLines } from '../../domain/export/exported-file.ts';
import { rulesOf } from '../../domain/recorded-path.ts';
import type { WorkerPool } from '../../workers/pool.ts';
import type { Comparisons, Difference } from '../compare/comparisons.ts';
import type { Contents } from '../history/contents.ts';
import { loadFiles, refuseIfTooLarge } from './load-files.ts';

const TYPES = { patch: 'text/x-diff; charset=utf-8', zip: 'application/zip' };

/** Such as `shop-turn-4`, `shop-turns-1-6` or `shop-changes`. */
function nameOf({ workspace, between }: Difference): string {
  const folder = (workspace && rulesOf(workspace).basename(workspace)) || 'rewindow';
  const [first, last] = [between[0]?.number, between.at(-1)?.number];
  if (first === undefined) return `${folder}-changes`;
  return first === last ? `${folder}-turn-${first}` : `${folder}-turns-${first}-${last}`;
}

/** Patches and zips. */
export class Downloads {
  constructor(
    private readonly contents: Contents,
    private readonly comparisons: Comparisons,
    private readonly pool: WorkerPool,
  ) {}

  async build(query: ExportQuery): Promise<{ bytes: Uint8Array; type: string; fileName: string }> {
    const difference = await this.comparisons.difference(query);
    const { pairs, workspace } = difference;
    const { included, notes } = selectForExport(
      pairs.map((pair) => fileChangeOf(pair, workspace)),
      query,
    );
    refuseIfTooLarge(included.flatMap(({ before, after }) => [before, after]));
    const files = included.map(await loadFiles(this.contents, included, sourcesOf(pairs)));
    const lines = noteLines(notes, difference.gaps);
    if (difference.rewoundCount > 0) lines.push(`Left out: turns that a rewind took back (${difference.rewoundCount})`);
    const bytes = await this.pool.tasks('export')[`${query.format}Of`](files, lines);
    return { bytes, type: TYPES[query.format], fileName: `${nameOf(difference)}.${query.format}` };
  }
}
