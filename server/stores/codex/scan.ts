import type { Scan, ScannedTurn, SessionEntry, Store } from '../store.ts';
import { digestOf } from '../support/survey.ts';
import { inventoryFor, type Place } from './listing.ts';
import { pathsIn, readThread, type ThreadTurn } from './thread.ts';

function scanned(turn: ThreadTurn, later: ThreadTurn[]): ScannedTurn<string> {
  const { id, parentId, prompt, startedAtMs, endedAtMs, steps, marks, abandoned, inherited, leavesRunning } = turn;
  const paths = pathsIn(steps).sort();
  const outsideTools = steps.flatMap((step) => (step.type === 'tool' && step.isOutside ? step.name : []));
  return {
    ...{ nativeId: id, parentId, prompt, startedAtMs, endedAtMs, paths, lineage: id },
    commands: steps.flatMap((step) => (step.type === 'command' ? step.command : [])),
    ...(outsideTools.length > 0 && { outsideTools }),
    ...(marks.length > 0 && { marks }),
    ...(abandoned && { abandoned }),
    ...(inherited && { inherited }),
    ...(leavesRunning && { leavesRunning }),
    // The reader goes to the log. A later patch of one of its files changes what can be told of this turn.
    locator: digestOf([steps, later.map((each) => each.id)]),
  };
}

export async function scanSession(store: Store, entry: SessionEntry<Place>): Promise<Scan<null, string>> {
  const inventory = await inventoryFor(store, entry);
  const thread = inventory.threads.get(entry.nativeId);
  if (!thread) throw new Error(`The rollout of ${entry.nativeId} has gone since it was listed.`);
  const { workspace, forkedFrom, turns, problems } = readThread(inventory, thread);
  const { createdAtMs, parentId: subagentOf } = thread.own[0] ?? thread.current;
  const updatedAtMs = Math.max(createdAtMs, turns.at(-1)?.endedAtMs ?? 0);
  const origin = subagentOf ? { subagentOf } : forkedFrom && { forkedFrom };
  const session = { title: entry.place.name, workspace, createdAtMs, updatedAtMs, ...origin };
  const nextToPatch = new Map<string, ThreadTurn>();
  const described = turns.toReversed().map((turn) => {
    const paths = pathsIn(turn.steps);
    const later = paths.flatMap((path) => nextToPatch.get(path) ?? []);
    for (const path of paths) nextToPatch.set(path, turn);
    return scanned(turn, later);
  });
  return { session: turns.length > 0 ? session : null, turns: described.reverse(), problems, cursor: null };
}
