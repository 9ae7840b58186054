import { lstatSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { listSessions } from '../../shared/api/history.ts';
import { pinCheckpoint } from '../../shared/api/pins.ts';
import { actions, scene } from '../services/operations/testing/scene.ts';
import { snapshotFolder } from '../testing/folders.ts';
import { runningApp } from '../testing/running-app.ts';
import { adapters } from './registry.ts';

const SCRIPT = { 'old.txt': ['old\r\n', 'older\r\n'], 'run.sh': ['echo 1\n', 'echo 2\n'] };

/** Hard links count once. Windows' file numbers are too long for a plain number. */
function bytesIn(folder: string): number {
  const stats = Object.keys(snapshotFolder(folder)).map((path) => lstatSync(join(folder, path), { bigint: true }));
  return [...new Map(stats.map(({ ino, size }) => [ino, Number(size)])).values()].reduce((sum, size) => sum + size, 0);
}

// The half of the store contract that needs the services.
describe.each(adapters.map((adapter) => [adapter.info.source, adapter] as const))('%s', (source, adapter) => {
  test('a cleanup frees what it promised and spares the rest, and a cleanup or a restore can be undone', async () => {
    const place = await scene(source);
    const app = await runningApp(place);
    const { plan, apply, run, undo } = actions(app);
    const [script, module] = await app.timeline('Live');
    const [files, bytes] = [snapshotFolder(place.home), bytesIn(place.home)];
    const everySession = (await app.api.all(listSessions)).map(({ id }) => id);

    for (const sessionIds of [undefined, everySession]) {
      const preview = await plan({ kind: 'cleanup', sessionIds });
      if (sessionIds) expect(preview.steps.length === 0).toBe(Boolean(adapter.info.unsupported.sessionCleanup));
      if (preview.steps.length === 0) continue;
      const cleanup = await apply(preview);
      expect(cleanup.skipped).toEqual([]);
      expect(bytes - bytesIn(place.home)).toBe(preview.freedBytes);
      if (!sessionIds) expect(await app.texts(script?.id)).toEqual(SCRIPT);
      await undo(cleanup);
      expect(snapshotFolder(place.home)).toEqual(files);
    }

    const workspace = snapshotFolder(place.workspace);
    const { mode } = lstatSync(join(place.workspace, 'run.sh'));
    // Only a file's date of birth shows that Codex made it, and a builder cannot set that.
    const restore = await run({ kind: 'undo', checkpointId: module?.id ?? '', bestEffort: source === 'codex' });
    expect(readFileSync(join(place.workspace, 'run.sh'), 'utf8')).toBe('echo 2\n');
    expect(lstatSync(join(place.workspace, 'run.sh')).mode).toBe(mode);
    await undo(restore);
    expect(snapshotFolder(place.workspace)).toEqual(workspace);
  });

  test('a pin outlives its conversation, listed once, and then the whole home', async () => {
    const place = await scene(source);
    const app = await runningApp(place);
    const id = (await app.timeline('Live'))[0]?.id ?? '';
    await app.api.call(pinCheckpoint, { params: { id } });
    for (const lose of [() => place.live.session.delete(), () => rmSync(place.home, { recursive: true })]) {
      await lose();
      await app.rescan();
      expect((await app.timeline('Live')).filter(({ prompt }) => prompt === 'Script')).toMatchObject([
        { id, pinned: true },
      ]);
      expect(await app.texts(id)).toEqual(SCRIPT);
    }
  });
});
