import type { RestoreSkipReason } from '../../../shared/api/restore.ts';
import type { Effect } from '../../../shared/effects.ts';
import type { FileChange, LineCounts } from '../../../shared/model.ts';
import { effectsOf, type TurnActivity } from '../../domain/effects/effects.ts';
import { isNativePath } from '../../domain/recorded-path.ts';
import type { Bytes } from '../../domain/restore/merge.ts';
import { obstacleAt } from '../../files/obstacle.ts';
import type { InterruptedRestore } from '../../stores/parts.ts';
import { adapterFor } from '../../stores/registry.ts';
import type { RecordedSide, Store } from '../../stores/store.ts';
import { describeChange } from '../describe-change.ts';

export { mergeChanges } from '../../domain/restore/merge.ts';
export { effectsOf };

export function effectsOfTurns(turns: (TurnActivity & { files: FileChange[] })[]): Effect[][] {
  return turns.map((turn) => effectsOf(turn, turn.files));
}

export function countChangedLines(from: Bytes, to: Bytes): LineCounts | null {
  const sideOf = (bytes: Bytes): RecordedSide => (bytes ? { state: 'present', bytes } : { state: 'absent' });
  return describeChange({ path: '', before: sideOf(from), after: sideOf(to) }, null).lines;
}

export function obstaclesAt(places: { path: string; within: string }[]): (RestoreSkipReason | null)[] {
  return places.map(({ path, within }) => {
    if (!isNativePath(path)) return 'foreign-path';
    try {
      return obstacleAt(path, within);
    } catch {
      return 'cannot-read';
    }
  });
}

export async function interruptedRestore(store: Store): Promise<InterruptedRestore | null> {
  return (await adapterFor(store.source).records?.interruptedRestore(store)) ?? null;
}
