import { expect, onTestFinished, test, vi } from 'vitest';
import { getStatus } from '../../shared/api/status.ts';
import { adapters } from '../stores/registry.ts';
import { runningApp, testHome } from '../testing/running-app.ts';
import { FolderWatcher } from './indexing/folder-watcher.ts';
import { PASSES } from './upkeep.ts';

const turn = (n) => ({ prompt: `Step ${n}`, writes: { 'a.txt': `${n}\n` } });

function switchOff(owner, method) {
  const spy = vi.spyOn(owner.prototype, method).mockReturnValue(undefined);
  onTestFinished(() => spy.mockRestore());
}

async function followingApp() {
  const place = testHome({ 'a.txt': '0\n' });
  const app = await runningApp(place, { keepUp: true });
  const counted = () => expect.poll(async () => (await app.api.call(getStatus)).checkpointCount, { timeout: 100_000 });
  return { place, counted };
}

test.each(adapters.map(({ info }) => info.source))('watches alone follow %s from its first session', async (source) => {
  const { settleMs } = PASSES;
  PASSES.settleMs = 3_600_000;
  onTestFinished(() => void Object.assign(PASSES, { settleMs }));
  const { place, counted } = await followingApp();
  const { session } = await place.record(source, 'Cart', [turn(1)]);
  await counted().toBe(1);
  await session.turn({ ...turn(2), atMs: place.tick() });
  await counted().toBe(2);
});

test('the periodic pass alone finds a session on a drive that reports no changes', async () => {
  switchOff(FolderWatcher, 'set');
  const { place, counted } = await followingApp();
  await place.record('claude-code', 'Cart', [turn(1)]);
  await counted().toBe(1);
});
