import { expect, test } from 'vitest';
import { actions, scene } from '../../services/operations/testing/scene.ts';
import { runningApp } from '../../testing/running-app.ts';

// Each keeps one file for all sessions, which a cleanup rewrites and the plugin then writes again.
test.each(['dsh-rewind', 'dsh-snapshots'])('a cleanup of %s can be undone after a new session', async (source) => {
  const place = await scene(source);
  const app = await runningApp(place);
  const { plan, run, undo } = actions(app);
  const firstTurnOf = async (title: string) => app.texts((await app.timeline(title))[0]?.id);
  const gone = await firstTurnOf('Gone');

  const cleanup = await run({ kind: 'cleanup' });
  await place.record(source, 'Later', [{ prompt: 'Add', writes: { 'later.txt': 'later\n' } }]);
  await undo(cleanup);
  await app.rescan();

  expect(await firstTurnOf('Gone')).toEqual(gone);
  expect(await firstTurnOf('Later')).toEqual({ 'later.txt': [null, 'later\n'] });
  expect((await plan({ kind: 'cleanup' })).freedBytes).toBeGreaterThan(0);
});
