import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { listSessions } from '../../shared/api/history.ts';
import { listPins, pinCheckpoint } from '../../shared/api/pins.ts';
import { putRetention } from '../../shared/api/retention.ts';
import { search } from '../../shared/api/search.ts';
import { getStorage } from '../../shared/api/storage.ts';
import { DAY_MS } from '../../shared/expiry.ts';
import { actions } from '../services/operations/testing/scene.ts';
import { restoring } from '../services/restore/testing/restoring.ts';
import { snapshotFolder } from '../testing/folders.ts';
import { git } from '../testing/git-user.ts';
import { runningApp, testHome } from '../testing/running-app.ts';
import { hasPosixShell } from '../testing/system.ts';
import { protectedDirOf, storeOf } from './layout.ts';
import { hookedDay } from './testing/hooked-day.ts';

/** Three turns, of which the first two leave a version that the workspace no longer has. Then the agent's sweep. */
async function sweptDay() {
  const day = await hookedDay({ a: 'zero' });
  const agent = day.session();
  for (const a of ['first', 'second', 'third']) await agent.shellTurn({ a });
  await day.app.rescan();
  const ids = (await day.app.timeline('Work')).map(({ id }) => id);
  await day.app.close();
  rmSync(join(day.home, '.claude', 'projects'), { recursive: true });
  const app = await runningApp(day, { now: () => Date.now() + 31 * DAY_MS });
  const stored = () =>
    git(storeOf(protectedDirOf(day.dataDir), day.workspace).gitDir, ['cat-file', '--batch-all-objects', '--batch'])
      .match(/^(?:zero|first|second|third)$/gm)
      .sort();
  return { ...day, app, ids, stored };
}

describe.runIf(hasPosixShell)('a protected session', () => {
  test('outlives its agent’s sweep under the same ids, and the default cleanup', async () => {
    const { app, ids, workspace } = await sweptDay();
    expect(await app.api.all(listSessions)).toMatchObject([
      { title: 'Work', state: 'archived', keptByRewindow: true, expiresAtMs: null },
    ]);
    expect((await app.timeline('Work')).map(({ id }) => id)).toEqual(ids);
    expect(await app.api.all(search, { query: { q: 'Go on' } })).toHaveLength(3);
    expect((await actions(app).plan({ kind: 'cleanup' })).steps).toEqual([]);
    const { agents } = await app.api.call(getStorage);
    expect(agents.find(({ name }) => name === 'Rewindow').categories).toMatchObject({
      checkpoints: expect.toSatisfy((bytes) => bytes > 0),
      transcripts: expect.toSatisfy((bytes) => bytes > 0),
    });
    await actions(app).run({ kind: 'rewind', checkpointId: ids[1] });
    expect(readFileSync(join(workspace, 'a'), 'utf8')).toBe('first');
  });

  test('is cleaned by name, comes back from the trash, and is gone from the disk once that is emptied', async () => {
    const { app, ids, stored, dataDir } = await sweptDay();
    const { run, undo, plan } = actions(app);
    const cleaning = { kind: 'cleanup', sessionIds: [(await app.session('Work')).id] } as const;
    expect((await plan(cleaning)).cleanup).toEqual({ liveSessions: [], lastCopyCount: 1 });
    const cleaned = await run(cleaning);
    expect(await app.api.all(listSessions)).toEqual([]);
    await run({ kind: 'empty-trash', operationIds: [] });
    await undo(cleaned);
    expect(await app.texts(ids[1])).toEqual({ a: ['first', 'second'] });

    await run(cleaning);
    expect((await plan({ kind: 'empty-trash' })).steps.at(-1)).toMatchObject({ path: protectedDirOf(dataDir) });
    await run({ kind: 'empty-trash' });
    expect(stored()).toEqual(['third']);
    for (const name of ['index.db', 'index.db-wal'])
      expect(readFileSync(join(dataDir, name)).includes('Go on')).toBe(false);
    expect(readdirSync(join(protectedDirOf(dataDir), 'sessions', 'claude-code'))).toEqual([]);
  });

  test('loses its older turns to retention, but for a pinned one', async () => {
    const { app, ids, stored } = await sweptDay();
    await app.api.call(pinCheckpoint, { params: { id: ids[2] } });
    await app.api.call(putRetention, { body: { keepLatest: 1 } });
    await actions(app).run({ kind: 'retention' });
    await actions(app).run({ kind: 'empty-trash' });
    expect(stored()).toEqual(['second', 'third']);
    expect([await app.texts(ids[0]), await app.texts(ids[2])]).toEqual([{}, { a: ['second', 'third'] }]);
  });

  test('of Gemini CLI is recorded and kept too', async () => {
    const place = testHome({ a: 'a0' });
    const { session } = await place.record('gemini-cli', 'Work', [{ prompt: 'Earlier' }]);
    const app = await restoring(place);
    await actions(app).run({ kind: 'protect', folders: [place.workspace] });
    const [{ hooks }] = JSON.parse(readFileSync(join(place.home, '.gemini', 'settings.json'), 'utf8')).hooks
      .BeforeAgent;
    const tmp = join(place.home, '.gemini', 'tmp');
    const transcript = join(
      tmp,
      Object.keys(snapshotFolder(tmp)).find((name) => name.includes('session-')),
    );
    const hook = (event) => {
      const payload = {
        session_id: session.nativeId,
        transcript_path: transcript,
        cwd: place.workspace,
        hook_event_name: event,
        timestamp: new Date().toISOString(),
        prompt: 'Edit',
      };
      expect(execFileSync('sh', ['-c', hooks[0].command], { input: JSON.stringify(payload) })).toHaveLength(0);
    };
    hook('BeforeAgent');
    await session.turn({ prompt: 'Edit', atMs: Date.now(), writes: { a: 'a1' } });
    app.write('unlogged', 'u');
    await new Promise((resolve) => setTimeout(resolve, 2000));
    hook('AfterAgent');
    rmSync(join(place.home, '.gemini'), { recursive: true });
    await app.rescan();
    const [{ id, keptByRewindow, workspace }] = await app.api.all(listSessions);
    const turn = app.services.history.turns.of({ id })[1];
    expect([hooks[0].timeout, keptByRewindow, workspace]).toEqual([13_000, true, place.workspace]);
    expect(await app.texts(turn.id)).toEqual({ a: ['a0', 'a1'], unlogged: [null, 'u'] });
  });
});

test('a running server pins the turns of an agent without hooks, less its secrets', async () => {
  const place = testHome({ a: 'a0' });
  const app = await restoring(place);
  await actions(app).run({ kind: 'protect', folders: [place.workspace] });
  await place.record('dsh-rewind', 'Work', [{ prompt: 'Edit', writes: { a: 'a1', '.env': 'KEY=1' } }]);
  await app.rescan();
  await app.services.pins.followRules();
  rmSync(join(place.home, '.dsh'), { recursive: true });
  rmSync(place.workspace, { recursive: true });
  await app.rescan();
  const [pin] = await app.api.all(listPins);
  expect(await app.texts(pin.id)).toEqual({ a: ['a0', 'a1'], '.env': [undefined, undefined] });
});
