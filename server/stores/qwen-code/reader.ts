import { join } from 'node:path';
import { rulesOf } from '../../domain/recorded-path.ts';
import { readerOf } from '../evidence/logged-session.ts';
import type { Action, TurnLog } from '../evidence/turn-log.ts';
import type { RecordedSide, SessionEntry, SessionReader, Store } from '../store.ts';
import { storedCopy } from '../support/sides.ts';
import { readEdit } from './edits.ts';
import type { Place } from './layout.ts';
import { entryAtPrompt, readSession, type SessionTurn } from './session.ts';
import type { Entry } from './snapshots.ts';
import type { Step } from './transcript.ts';

function actionOf(step: Step): Action {
  if (step.type === 'edit') return { ...step, load: () => readEdit(step.path, step) };
  return step.type === 'command' ? { ...step, outcome: () => step.outcome } : step;
}

export function openSession(store: Store, { place }: SessionEntry<Place>): SessionReader {
  if (!place.transcript) return readerOf(store, { turns: new Map() });
  const { log, turns } = readSession(place.transcript, place);
  const workspace = log.workspace ?? '/';

  function sideOf(entry: Entry | undefined): RecordedSide | undefined {
    if (!entry || entry.hasFailed) return undefined;
    if (entry.name === null) return { state: 'absent' };
    if (log.snapshots.isOverwritten(entry)) return { state: 'unknown', reason: 'overwritten' };
    const side = storedCopy(join(place.backups, entry.name));
    if (side.state === 'absent') return { state: 'unknown', reason: 'backup-missing' };
    return side.state === 'present' && rulesOf(workspace).sep !== '/' ? { ...side, mode: undefined } : side;
  }

  function logOf({ startedAtMs, endedAtMs, paths, steps, snapshot, next }: SessionTurn): TurnLog {
    return {
      ...{ workspace, startedAtMs, endedAtMs, paths, nextPromptAtMs: next?.atMs },
      actions: () => steps.map(actionOf),
      copiesOf(path) {
        const [entry, atPrompt] = [snapshot?.entries.get(path), entryAtPrompt(snapshot, path)];
        return {
          atPrompt: sideOf(atPrompt),
          atFirstChange: entry && !atPrompt && entry.atMs <= endedAtMs ? sideOf(entry) : undefined,
          atNextPrompt: sideOf(entryAtPrompt(next, path)),
        };
      },
    };
  }

  return readerOf(store, { turns: new Map(turns.map((turn) => [turn.id, logOf(turn)])) });
}
