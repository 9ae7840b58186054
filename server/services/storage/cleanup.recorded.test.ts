import { execFileSync } from 'node:child_process';
import { describe, expect, test } from 'vitest';
import { putRetention } from '../../../shared/api/retention.ts';
import { getStorage } from '../../../shared/api/storage.ts';
import { tempFolder } from '../../testing/folders.ts';
import { archiveOf, recordings } from '../../testing/recordings.ts';
import { expectSafeRemoval, freshApp, readEverything } from './testing/cleanup-checks.ts';

const RECORDED_HOME = '/home/dev';
const KEPT_TURNS = 2;

describe('recorded homes', () => {
  test.each(recordings)('%s is cleaned and trimmed without loss', async (name) => {
    const home = tempFolder();
    execFileSync('tar', ['-xzpf', archiveOf(name), '-C', home, '--no-same-owner']);
    const stores = { home, pathMap: [{ from: RECORDED_HOME, to: home }] };
    const app = await freshApp(stores);
    const readings = await readEverything(app);
    expect(readings).not.toEqual([]);

    const { reclaimableBytes } = await app.api.call(getStorage);
    const live = readings.filter(({ session }) => session.state !== 'deleted');
    expect((await expectSafeRemoval(app, stores, { kind: 'cleanup' }, live)).freedBytes).toBe(reclaimableBytes);

    await app.api.call(putRetention, { body: { keepLatest: KEPT_TURNS } });
    const kept = readings.filter(
      ({ session, checkpoint }) => checkpoint.pinned || checkpoint.number > session.checkpointCount - KEPT_TURNS,
    );
    await expectSafeRemoval(app, stores, { kind: 'retention' }, kept);
  });
});
