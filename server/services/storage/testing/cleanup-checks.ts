import { lstatSync, readdirSync } from 'node:fs';
import { join, sep } from 'node:path';
import { expect } from 'vitest';
import { getCheckpoint, listSessionCheckpoints, listSessions } from '../../../../shared/api/history.ts';
import { applyPlan, createPlan, type PlanRequest, undoOperation } from '../../../../shared/api/plans.ts';
import type { PathMapping } from '../../../../shared/api/roots.ts';
import type { Checkpoint, FileChange, Session } from '../../../../shared/model.ts';
import { snapshotFolder, tempFolder } from '../../../testing/folders.ts';
import { type RunningApp, runningApp } from '../../../testing/running-app.ts';

/** Worked out apart from the product: every file once, however many links it has. SQLite's side files are left out. */
export function bytesOnDisk(folder: string): number {
  const sizes = new Map<bigint, number>();
  for (const entry of readdirSync(folder, { recursive: true, withFileTypes: true })) {
    if (!entry.isFile() || entry.name.endsWith('-shm')) continue;
    const { ino, size } = lstatSync(join(entry.parentPath, entry.name), { bigint: true });
    sizes.set(ino, Number(size));
  }
  return [...sizes.values()].reduce((sum, size) => sum + size, 0);
}

export interface Stores {
  home: string;
  /** For a home that was recorded at another path. */
  pathMap?: PathMapping[];
}

/** An app with a data folder of its own, so that nothing it says comes from an earlier index or from a vault. */
export async function freshApp({ home, pathMap = [] }: Stores, now = Date.now): Promise<RunningApp> {
  const app = await runningApp({ home: tempFolder(), dataDir: tempFolder() }, { now });
  app.services.roots.setExtra([{ path: home, source: null, pathMap, options: {} }]);
  await app.rescan();
  return app;
}

export interface Reading {
  session: Session;
  checkpoint: Checkpoint;
  files: FileChange[];
}

export async function readEverything({ api }: RunningApp): Promise<Reading[]> {
  const readings: Reading[] = [];
  for (const session of await api.all(listSessions)) {
    for (const checkpoint of await api.all(listSessionCheckpoints, { params: { id: session.id } })) {
      const { files } = await api.call(getCheckpoint, { params: { id: checkpoint.id } });
      readings.push({ session, checkpoint, files });
    }
  }
  return readings;
}

export async function planAndApply({ api }: RunningApp, body: PlanRequest) {
  const plan = await api.call(createPlan, { body });
  return { plan, ...(await api.call(applyPlan, { params: { id: plan.id } })) };
}

/**
 * Applies a plan and undoes it. The bytes promised must be the bytes freed, each checkpoint that `stays` must read
 * from the store as it did, and afterwards the home must be as it was.
 */
export async function expectSafeRemoval(app: RunningApp, stores: Stores, body: PlanRequest, stays: Reading[]) {
  const { home } = stores;
  const [filesBefore, bytesBefore] = [snapshotFolder(home), bytesOnDisk(home)];
  const plan = await app.api.call(createPlan, { body });
  expect(plan.blockers).toEqual([]);
  expect(plan.steps.filter(({ path }) => !path?.startsWith(home + sep))).toEqual([]);
  expect(snapshotFolder(home)).toEqual(filesBefore);
  if (plan.steps.length === 0) return plan;

  const { operationId, skipped } = await app.api.call(applyPlan, { params: { id: plan.id } });
  expect(skipped).toEqual([]);
  expect(bytesBefore - bytesOnDisk(home)).toBe(plan.freedBytes);

  const reader = await freshApp(stores, app.services.now);
  for (const { session, checkpoint, files } of stays) {
    const now = await reader.api.call(getCheckpoint, { params: { id: checkpoint.id } }).catch(() => undefined);
    expect(now?.files, `turn ${checkpoint.number} of ${session.title}`).toEqual(files);
  }
  await reader.close();

  await app.api.call(undoOperation, { params: { id: operationId } });
  expect(snapshotFolder(home)).toEqual(filesBefore);
  expect(bytesOnDisk(home)).toBe(bytesBefore);
  return plan;
}
