import { randomUUID } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { getCheckpoint, getContent, listSessionCheckpoints, listSessions } from '../../shared/api/history.ts';
import { rescan } from '../../shared/api/status.ts';
import type { Side } from '../../shared/model.ts';
import { ApiClient } from '../cli/api-client.ts';
import { openInstance } from '../cli/instance.ts';
import { claimDataFolder } from '../files/data-folder.ts';
import type { TurnScript } from '../stores/builder.ts';
import { registry } from '../stores/registry.ts';
import { writeDated } from '../stores/support/building.ts';
import { MINUTE_MS, START_MS } from '../stores/testing/store-home.ts';
import { BUILT_WORKER } from '../workers/pool.ts';
import { tempFolder } from './folders.ts';

export interface AppPlace {
  home: string;
  dataDir: string;
}

/** A temporary home with one workspace, a data folder, and a way to record sessions in any store. */
export function testHome(files: Record<string, string | Uint8Array> = {}) {
  const base = tempFolder();
  const home = join(base, 'home');
  const workspace = join(home, 'projects', 'shop');
  mkdirSync(workspace, { recursive: true });
  let clockMs = START_MS;
  const tick = () => (clockMs += MINUTE_MS);
  for (const [path, content] of Object.entries(files)) writeDated(join(workspace, path), content, clockMs);

  async function record(source: string, title: string, turns: Omit<TurnScript, 'atMs'>[] = [], folder = workspace) {
    const builder = await registry.find(({ adapter }) => adapter.info.source === source)?.loadBuilder();
    if (!builder) throw new Error(`no builder for ${source}`);
    const session = await builder.startSession(home, { uuid: randomUUID(), title, workspace: folder, atMs: tick() });
    const turnIds: string[] = [];
    for (const turn of turns) turnIds.push(await session.turn({ ...turn, atMs: tick() }));
    return { session, turnIds };
  }

  return { home, workspace, dataDir: join(base, 'data'), record, tick };
}

/** The real app on real folders, indexed, with no port. It closes when the test ends; close it sooner to restart. */
export async function runningApp({ home, dataDir }: AppPlace, { keepUp = false, now = Date.now } = {}) {
  const folder = claimDataFolder(dataDir);
  if (!folder) throw new Error('the data folder is in use');
  const failures: unknown[] = [];
  const reportFailure = (error: unknown) => {
    console.error(error);
    failures.push(error);
  };
  const machines = [{ home, variables: {}, platform: process.platform }];
  const instance = await openInstance(
    folder,
    { dataDir, machines, demo: false },
    { keepUp, now, reportFailure, workerFile: BUILT_WORKER },
  );
  let closing: Promise<void> | undefined;
  const close = () => (closing ??= instance.close());
  onTestFinished(async () => {
    await close();
    expect(failures).toEqual([]);
  });
  await instance.indexed;
  const api = ApiClient.inProcess(instance.app, folder.token);

  async function session(title: string) {
    const found = (await api.all(listSessions)).find((each) => each.title === title);
    if (!found) throw new Error(`no session is called ${title}`);
    return found;
  }
  const timeline = async (title: string) =>
    api.all(listSessionCheckpoints, { params: { id: (await session(title)).id } });

  /** Null is absent, undefined unknown. */
  async function text(side: Side) {
    if (side.state !== 'present') return side.state === 'absent' ? null : undefined;
    return (await api.raw(getContent, { params: { id: side.contentId } })).bytes.toString();
  }

  /** Before and after text of each file of a checkpoint, by display path. */
  async function texts(id = '') {
    const changes: Record<string, (string | null | undefined)[]> = {};
    for (const file of (await api.call(getCheckpoint, { params: { id } })).files) {
      changes[file.displayPath] = [await text(file.before), await text(file.after)];
    }
    return changes;
  }

  return { ...instance, close, api, failures, session, timeline, text, texts, rescan: () => api.call(rescan) };
}

export type RunningApp = Awaited<ReturnType<typeof runningApp>>;
