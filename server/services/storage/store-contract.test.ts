import { randomBytes } from 'node:crypto';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { pinCheckpoint } from '../../../shared/api/pins.ts';
import { createPlan } from '../../../shared/api/plans.ts';
import { putRetention } from '../../../shared/api/retention.ts';
import { getStorage } from '../../../shared/api/storage.ts';
import { DAY_MS } from '../../../shared/expiry.ts';
import { registry } from '../../stores/registry.ts';
import { writeDated } from '../../stores/support/building.ts';
import { testHome } from '../../testing/running-app.ts';
import { expectSafeRemoval, freshApp, planAndApply, readEverything } from './testing/cleanup-checks.ts';

const noise = () => `${randomBytes(4000).toString('hex')}\n`;

// What every store in the registry must do once it is behind the services.
describe.each(registry.map(({ adapter }) => adapter))('$info.source', ({ info: { source, unsupported }, clean }) => {
  /** Two sessions in one workspace, and a deleted one in another that shares a version with them. */
  async function recorded() {
    const common = noise();
    const place = testHome({ 'a.txt': noise() });
    const turnsOf = (...texts: string[]) =>
      texts.map((text, at) => ({ prompt: `Turn ${at + 1}`, writes: { 'a.txt': text } }));
    await place.record(source, 'Long', turnsOf(noise(), noise(), noise(), noise(), common, noise()));
    await place.record(source, 'Short', turnsOf(noise(), noise()));
    const elsewhere = join(place.home, 'projects', 'blog');
    writeDated(join(elsewhere, 'README.md'), 'Blog\n', place.tick());
    const gone = await place.record(source, 'Gone', turnsOf(noise(), common, noise()), elsewhere);
    await gone.session.delete();
    // Deleting has just written to the store, and what is that recent is left alone.
    const app = await freshApp(place, () => Date.now() + DAY_MS);
    const readings = await readEverything(app);
    const of = (title: string) => readings.filter(({ session }) => session.title === title);
    return { place, app, long: of('Long'), short: of('Short') };
  }

  test.runIf(clean)(
    'cleans what a deleted session left, undoes it, and frees it when the trash is emptied',
    async () => {
      const { place, app, long, short } = await recorded();
      const before = await app.api.call(getStorage);
      expect(before.reclaimableBytes).toBeGreaterThan(0);
      const plan = await expectSafeRemoval(app, place, { kind: 'cleanup' }, [...long, ...short]);
      expect(plan.freedBytes).toBe(before.reclaimableBytes);

      await planAndApply(app, { kind: 'cleanup' });
      const cleaned = await app.api.call(getStorage);
      expect(cleaned.reclaimableBytes).toBe(0);
      expect(cleaned.trashBytes).toBeGreaterThan(0);
      await planAndApply(app, { kind: 'empty-trash' });
      const { trashBytes, vaultBytes, totalBytes } = await app.api.call(getStorage);
      expect(trashBytes).toBe(0);
      expect(totalBytes - vaultBytes).toBe(before.totalBytes - plan.freedBytes);
    },
  );

  test('cleans chosen sessions and leaves the others whole, or says why it cannot', async () => {
    const { place, app, long, short } = await recorded();
    const [longId = '', shortId = ''] = [long[0]?.session.id, short[0]?.session.id];
    const one = await expectSafeRemoval(app, place, { kind: 'cleanup', sessionIds: [longId] }, short);
    expect(one.steps.length + one.skipped.length).toBeGreaterThan(0);
    const both = await expectSafeRemoval(app, place, { kind: 'cleanup', sessionIds: [longId, shortId] }, []);
    if (!unsupported.sessionCleanup) expect(both.freedBytes).toBeGreaterThan(0);
    else {
      expect(both.steps).toEqual([]);
      expect(both.skipped).toMatchObject(Array(2).fill({ reason: 'unsupported', note: unsupported.sessionCleanup }));
    }
  });

  test('retention leaves the latest turns whole, or says why it cannot run', async () => {
    const { place, app, long, short } = await recorded();
    await app.api.call(putRetention, { body: { keepLatest: 2 } });
    const plan = await expectSafeRemoval(app, place, { kind: 'retention' }, [...long.slice(-2), ...short]);
    if (!unsupported.retention) expect(plan.freedBytes).toBeGreaterThan(0);
    else {
      expect(plan.steps).toEqual([]);
      expect(plan.skipped[0]).toMatchObject({ reason: 'unsupported', note: unsupported.retention });
    }
  });

  test('a pinned turn stays in the store through any cleanup, and in the vault without the store', async () => {
    const { place, app, long } = await recorded();
    const pinned = long.slice(2, 3);
    const [id = '', sessionId = ''] = [pinned[0]?.checkpoint.id, pinned[0]?.session.id];
    const texts = await app.texts(id);
    await app.api.call(pinCheckpoint, { params: { id } });
    // Setting the agent's own flag is a write to its store.
    await app.rescan();
    const plan = await expectSafeRemoval(app, place, { kind: 'cleanup', sessionIds: [sessionId] }, pinned);
    expect(plan.skipped.map(({ reason }) => reason)).toContain(unsupported.sessionCleanup ? 'unsupported' : 'pinned');
    await app.api.call(putRetention, { body: { maxBytes: 0 } });
    await expectSafeRemoval(app, place, { kind: 'retention' }, pinned);

    const [agent] = (await app.api.call(getStorage)).agents;
    rmSync(agent?.root ?? '', { recursive: true });
    await app.rescan();
    expect((await app.api.call(createPlan, { body: { kind: 'cleanup' } })).steps).toEqual([]);
    await planAndApply(app, { kind: 'empty-trash' });
    expect(await app.texts(id)).toEqual(texts);
  });
});
