import { basename, relative } from 'node:path';
import type { StoreBuilder, TurnScript } from '../builder.ts';
import type { RemovalTarget } from '../parts.ts';
import type { RecordedSide } from '../store.ts';
import type { StoreAdapter } from '../store-adapter.ts';
import { MINUTE_MS, START_MS, type StoreHome, storeHome } from './store-home.ts';

/** The bytes as Latin-1, `absent` or `unknown`; then the reason, unless the side is exact. */
function spelled(side: RecordedSide): string {
  if (side.state === 'unknown') return `unknown (${side.reason})`;
  const text = side.state === 'present' ? Buffer.from(side.bytes).toString('latin1') : 'absent';
  return side.inferred ? `${text} (${side.inferred})` : text;
}

/** Both sides of each file of one turn, with their certainty, by path in the workspace. */
export async function sidesOf(place: StoreHome, nativeId: string, turnIndex = -1): Promise<Record<string, string[]>> {
  const indexed = await place.scan(nativeId);
  const changes = await place.changes(indexed, indexed.scan.turns.at(turnIndex));
  return Object.fromEntries(
    changes.map(({ path, before, after }) => [
      relative(place.workspace, path).replaceAll('\\', '/'),
      [spelled(before), spelled(after)],
    ]),
  );
}

/** Who changed each file of one turn, by its name. */
export async function authorsIn(place: StoreHome, nativeId: string, turnIndex = -1) {
  const indexed = await place.scan(nativeId);
  const changes = await place.changes(indexed, indexed.scan.turns.at(turnIndex));
  return Object.fromEntries(changes.map(({ path, changedBy }) => [basename(path), changedBy ?? 'tool']));
}

/** What a cleanup of these sessions and of unreferenced data would take, and why it would keep the rest. */
export async function cleanupOf(
  adapter: StoreAdapter,
  place: StoreHome,
  nativeIds: string[] = [],
  turnIds: RemovalTarget['turnIds'] = 'all',
): Promise<{ paths: string[]; kept: string[] }> {
  const targets = await Promise.all(nativeIds.map(async (id) => ({ ...(await place.scan(id)), turnIds })));
  const { groups, kept } = await adapter.clean.planRemoval(place.store, {
    targets,
    unreferenced: true,
    nowMs: Date.now(),
  });
  return {
    paths: groups.flatMap(({ steps }) => steps.map(({ path }) => path)),
    kept: kept.map(({ reason }) => reason),
  };
}

type Files = Record<string, string | Uint8Array>;

/** A store with one session, whose turns make these writes a minute apart. */
export function recorder(adapter: StoreAdapter, builder: StoreBuilder) {
  return async (files: Files, ...turns: TurnScript['writes'][]) => {
    const place = storeHome(adapter, builder, files);
    const session = await place.startSession('Work');
    let count = 0;
    const turn = (writes: TurnScript['writes'], commands?: string[]) =>
      session.turn({ prompt: `Turn ${++count}`, atMs: START_MS + count * MINUTE_MS, writes, commands });
    const turnIds: string[] = [];
    for (const writes of turns) turnIds.push(await turn(writes));
    return { place, session, id: session.nativeId, turn, turnIds };
  };
}
