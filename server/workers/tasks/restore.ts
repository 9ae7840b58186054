import { realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { RestoreSkipReason } from '../../../shared/api/restore.ts';
import type { Effect } from '../../../shared/effects.ts';
import type { FileChange, LineCounts } from '../../../shared/model.ts';
import { effectsOf, type TurnActivity } from '../../domain/effects/effects.ts';
import { isNativePath } from '../../domain/recorded-path.ts';
import type { Bytes } from '../../domain/restore/merge.ts';
import { entryAt, obstacleAt } from '../../files/obstacle.ts';
import { Rivals } from '../../files/rivals.ts';
import type { InterruptedRestore } from '../../stores/parts.ts';
import { adapterFor } from '../../stores/registry.ts';
import type { RecordedSide, Store } from '../../stores/store.ts';
import { describeChange } from '../describe-change.ts';

export { mergeChanges } from '../../domain/restore/merge.ts';
export { tracesIn } from '../workspace-traces.ts';

export function effectsOfTurns(turns: (TurnActivity & { files: FileChange[] })[]): Effect[][] {
  return turns.map((turn) => effectsOf(turn, turn.files));
}

export function countChangedLines(from: Bytes, to: Bytes): LineCounts | null {
  const sideOf = (bytes: Bytes): RecordedSide => (bytes ? { state: 'present', bytes } : { state: 'absent' });
  return describeChange({ path: '', before: sideOf(from), after: sideOf(to) }, null).lines;
}

/** How a path stands on disk. */
export interface Site {
  /** Why it must not be written at all. */
  obstacle?: RestoreSkipReason;
  /** It counts as absent, and can be written once these have gone. */
  rivals?: string[];
  /** Where there is a file. The path has the links on its way resolved. */
  found?: { realPath: string; mtimeMs: number };
}

export function sitesOf(places: { path: string; within: string }[]): Map<string, Site> {
  const all = new Rivals(places.filter(({ path }) => isNativePath(path)));
  function siteOf(path: string, within: string): Site {
    if (!isNativePath(path)) return { obstacle: 'foreign-path' };
    try {
      const rivals = all.inPlaceOf(path);
      if (rivals) return { rivals };
      const entry = entryAt(path);
      const found = entry && { realPath: join(realpathSync(dirname(path)), basename(path)), mtimeMs: entry.mtimeMs };
      return { obstacle: obstacleAt(path, within) ?? undefined, found };
    } catch {
      return { obstacle: 'cannot-read' };
    }
  }
  return new Map(places.map(({ path, within }) => [path, siteOf(path, within)]));
}

export async function interruptedRestore(store: Store): Promise<InterruptedRestore | null> {
  return (await adapterFor(store.source).records?.interruptedRestore(store)) ?? null;
}
