import { rmSync } from 'node:fs';
import { join } from 'node:path';
import type { RemovalPlan, RemovalTarget } from '../../parts.ts';
import type { StoreAdapter } from '../../store-adapter.ts';
import { writeDated } from '../../support/building.ts';
import { MINUTE_MS, START_MS, type StoreHome } from '../../testing/store-home.ts';

export const minute = (count: number) => START_MS + count * MINUTE_MS;

export function sessionScript({ workspace }: StoreHome, name: string, atMinute = 0) {
  return { uuid: name, title: name, workspace, atMs: minute(atMinute) };
}

/** What the user does in an editor. */
export function editByHand({ workspace }: StoreHome, path: string, text: string | null, atMinute: number): void {
  writeDated(join(workspace, path), text, minute(atMinute));
}

export async function planOf(
  adapter: StoreAdapter,
  place: StoreHome,
  nativeIds: string[],
  turnIds: RemovalTarget['turnIds'] = 'all',
): Promise<RemovalPlan> {
  const targets = await Promise.all(nativeIds.map(async (id) => ({ ...(await place.scan(id)), turnIds })));
  return adapter.clean.planRemoval(place.store, { targets, unreferenced: true, nowMs: Date.now() });
}

export function carryOut({ groups }: RemovalPlan): void {
  for (const step of groups.flatMap(({ steps }) => steps)) {
    if (step.type === 'trash') rmSync(step.path, { recursive: true });
    if (step.type === 'rewrite') writeDated(step.path, step.text, START_MS);
  }
}

export function pathsOf({ groups }: RemovalPlan, type = 'trash'): string[] {
  return groups.flatMap(({ steps }) => steps.flatMap((step) => (step.type === type ? step.path : [])));
}

export const reasonsOf = ({ kept }: RemovalPlan) => kept.map(({ reason }) => reason);
