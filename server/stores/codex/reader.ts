import { parseHunks } from '../evidence/hunks.ts';
import { readerOf } from '../evidence/logged-session.ts';
import type { Action, TurnLog } from '../evidence/turn-log.ts';
import type { SessionEntry, SessionReader, Store } from '../store.ts';
import { type Fields, fieldsOf, parseJson, stringOf } from '../support/json-fields.ts';
import type { Thread } from './inventory.ts';
import { inventoryFor, type Place } from './listing.ts';
import { patchIn, type Step } from './rollout.ts';
import { textAt } from './rollout-files.ts';
import { pathsIn, readThread, type ThreadTurn } from './thread.ts';

/** How many of a workspace's threads are read on each side of a turn, besides those that were open during it. */
const NEAR_THREADS = 4;

function actionsOf(step: Step): Action[] {
  if (step.type === 'command') return [{ ...step, outcome: () => step.outcome }];
  if (step.type !== 'patch') return [step];
  const { fromMs, toMs, bySubagent, file, row, hasFailed, changes } = step;
  const base = { type: 'patch', fromMs, toMs, bySubagent } as const;
  let texts: Fields | undefined;
  function textOf(key: string, field: string): string | undefined {
    try {
      texts ??= fieldsOf(patchIn(fieldsOf(parseJson(textAt(file, row)))).changes);
    } catch {
      // The scan reports a rollout that cannot be read.
    }
    return stringOf(fieldsOf(texts?.[key])[field]);
  }
  return changes.flatMap(({ key, path, kind, movedTo = path }): Action[] => {
    if (!hasFailed && (kind === 'add' || kind === 'delete'))
      return [{ ...base, path, does: kind, load: () => textOf(key, 'content') }];
    if (hasFailed || kind !== 'update')
      return [...new Set([path, movedTo])].map((each) => ({ ...base, path: each, does: 'fail' }));
    const load = () => {
      const diff = textOf(key, 'unified_diff');
      return diff === undefined ? undefined : parseHunks(diff);
    };
    const move: Action[] = movedTo === path ? [] : [{ ...base, path: movedTo, does: 'move', from: path }];
    return [{ ...base, path, does: 'update', load }, ...move];
  });
}

function logOf(workspace: string, turn: ThreadTurn, meanwhile: () => Action[] = () => []): TurnLog {
  const { startedAtMs, endedAtMs, steps } = turn;
  const actions = () => [...steps.flatMap(actionsOf), ...meanwhile()].sort((a, b) => a.fromMs - b.fromMs);
  return { workspace, startedAtMs, endedAtMs, paths: pathsIn(steps), actions, copiesOf: () => ({}) };
}

/** Codex keeps no copies, so a file's history is the patches of all the workspace's threads, in order of time. */
export async function openSession(store: Store, entry: SessionEntry<Place>): Promise<SessionReader> {
  const inventory = await inventoryFor(store, entry);
  const thread = inventory.threads.get(entry.nativeId);
  const { workspace: named, turns = [] } = thread ? readThread(inventory, thread) : {};
  const workspace = named ?? '/';
  const ownIds = new Set(turns.map(({ id }) => id));
  const others = [...inventory.threads.values()].filter(
    (it) => it !== thread && it.current.cwd === thread?.current.cwd,
  );
  const startOf = ({ own }: Thread): number => own[0]?.createdAtMs ?? 0;
  const endOf = ({ current }: Thread): number => current.modifiedAtMs;

  const read = new Map<Thread, TurnLog[]>();
  function logsOf(other: Thread): TurnLog[] {
    const isTheirs = ({ id, inherited }: ThreadTurn) => !inherited && !ownIds.has(id);
    const logs =
      read.get(other) ??
      readThread(inventory, other)
        .turns.filter(isTheirs)
        .map((it) => logOf(workspace, it));
    read.set(other, logs);
    return logs;
  }

  type Times = Pick<TurnLog, 'startedAtMs' | 'endedAtMs'>;
  const openDuring = (turn: Times) =>
    others.filter((it) => startOf(it) <= turn.endedAtMs && endOf(it) >= turn.startedAtMs);

  /** Replay cannot go past what another thread patched in the middle of a turn. */
  const meanwhile = (turn: Times): Action[] =>
    openDuring(turn)
      .flatMap(logsOf)
      .filter(({ startedAtMs, endedAtMs }) => startedAtMs <= turn.endedAtMs && endedAtMs >= turn.startedAtMs)
      .flatMap((log) => log.actions())
      .flatMap((action): Action[] =>
        action.type === 'patch' && action.toMs >= turn.startedAtMs && action.fromMs <= turn.endedAtMs
          ? [{ type: 'notice', path: action.path, fromMs: action.fromMs, toMs: action.toMs }]
          : [],
      );

  return readerOf(store, {
    turns: new Map(turns.map((turn) => [turn.id, logOf(workspace, turn, () => meanwhile(turn))])),
    near(turn) {
      const earlier = others.filter((it) => endOf(it) < turn.startedAtMs).sort((a, b) => endOf(b) - endOf(a));
      const later = others.filter((it) => startOf(it) > turn.endedAtMs);
      return [...earlier.slice(0, NEAR_THREADS), ...openDuring(turn), ...later.slice(0, NEAR_THREADS)].flatMap(logsOf);
    },
  });
}
