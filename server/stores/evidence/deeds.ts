import type { Store } from '../store.ts';
import { type Part, partsOf } from './parts.ts';
import { speller } from './spelling.ts';
import type { Action, Command, Outcome, TurnLog } from './turn-log.ts';
import { type Span, statOf } from './workspace.ts';

export type Run = Omit<Command, 'outcome'> & Span & { parts: Part[]; outcome: Outcome };

/** A turn's action, with its commands taken apart. Commands that only read are no deeds. */
export type Deed = Exclude<Action, { type: 'command' }> | Run;

export function deedsOf(store: Store, { actions, workspace }: TurnLog): Deed[] {
  let spell: ((path: string) => string) | undefined;
  return actions().flatMap((action): Deed[] => {
    if (action.type !== 'command') return [action];
    const { command, folder, hookFor } = action;
    spell ??= speller(workspace);
    const parts = partsOf(command, { workspace, folder, hookFor, spell, stat: (path) => statOf(store, path) });
    return parts.length > 0 || action.diff ? [{ ...action, parts, outcome: action.outcome() }] : [];
  });
}
