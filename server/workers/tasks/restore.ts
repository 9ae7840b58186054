import type { Effect } from '../../../shared/effects.ts';
import type { FileChange } from '../../../shared/model.ts';
import type { ScannedTurn } from '../../stores/store.ts';

export function effectsOf(turn: Pick<ScannedTurn, 'commands' | 'outsideTools'>, _files: FileChange[]): Effect[] {
  return turn.commands.map((command) => ({ kind: 'other', command }));
}
