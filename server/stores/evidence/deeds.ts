import type { Store } from '../store.ts';
import { type Part, partsOf } from './parts.ts';
import { speller } from './spelling.ts';
import type { Action, Command, Outcome, Patch, TurnLog } from './turn-log.ts';
import { type Span, statOf, wasBornIn } from './workspace.ts';

export type Run = Omit<Command, 'outcome'> & Span & { parts: Part[]; outcome: Outcome };

/** `isNew` where the disk shows that this patch made the file. */
export type Patched = Patch & Span & { isNew?: boolean };

/** A turn's action, with its commands taken apart. Commands that only read are no deeds. */
export type Deed = Exclude<Action, { type: 'command' | 'patch' }> | Run | Patched;

export function deedsOf(store: Store, { actions, workspace }: TurnLog): Deed[] {
  let spell: ((path: string) => string) | undefined;
  return actions().flatMap((action): Deed[] => {
    if (action.type === 'patch' && (action.does === 'add' || action.does === 'move'))
      return [{ ...action, isNew: wasBornIn(store, workspace, action.path, action) }];
    if (action.type !== 'command') return [action];
    const { command, folder, hookFor } = action;
    spell ??= speller(workspace);
    const parts = partsOf(command, { workspace, folder, hookFor, spell, stat: (path) => statOf(store, path) });
    return parts.length > 0 || action.diff ? [{ ...action, parts, outcome: action.outcome() }] : [];
  });
}

type Numbered = [index: number, deed: Deed];

/** By the file that they are about. Those that may reach any file are under null. */
const sorted = new WeakMap<Deed[], Map<string | null, Numbered[]>>();

function filesOf(deed: Deed): (string | null)[] {
  if (deed.type === 'command' || deed.type === 'tool' || deed.type === 'lost') return [null];
  return 'from' in deed ? [...new Set([deed.from, deed.path])] : [deed.path];
}

/** Those that may concern the file, in order. A turn that edits thousands of files is gone through only once. */
export function deedsAbout(deeds: Deed[], path: string): Numbered[] {
  let byFile = sorted.get(deeds);
  if (!byFile) {
    byFile = new Map();
    sorted.set(deeds, byFile);
    for (const entry of deeds.entries()) {
      for (const file of filesOf(entry[1])) byFile.get(file)?.push(entry) ?? byFile.set(file, [entry]);
    }
  }
  return [...(byFile.get(null) ?? []), ...(byFile.get(path) ?? [])].sort(([first], [second]) => first - second);
}
