import { spawnSync } from 'node:child_process';
import { existsSync, readdirSync, rmSync, statfsSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { runCheckup } from '../../../shared/api/checkup.ts';
import { getCheckpoint, listSessionCheckpoints, listSessions } from '../../../shared/api/history.ts';
import { listPins, pinCheckpoint, pinSession } from '../../../shared/api/pins.ts';
import { getTrash } from '../../../shared/api/plans.ts';
import { rescan } from '../../../shared/api/status.ts';
import { snapshotFolder, tempFolder } from '../../testing/folders.ts';
import { runningApp } from '../../testing/running-app.ts';
import { actions, scene, serverProcess } from './testing/scene.ts';

// Each server here has mounts of its own, which nothing else on the machine sees. That needs Linux.
const withMounts = (script, ...words) => [
  'unshare',
  '-rm',
  'sh',
  '-ec',
  `${script}; shift ${words.length}; exec "$@"`,
  'sh',
  ...words,
];
const canMount = spawnSync('unshare', ['-rm', 'mount', '-t', 'tmpfs', 'tmpfs', '/tmp']).status === 0;

/** Moves the contents of a folder onto a 12 MB disk that is mounted in its place. */
const SMALL_DISK = 'cp -a "$1/." "$2"; mount -t tmpfs -o size=12m tmpfs "$1"; cp -a "$2/." "$1"';
const FILL = 'cat /dev/zero > "$1/filler" || true';

const seenBy = ({ child }, path) => join(`/proc/${child.pid}/root`, path);

function fill(folder) {
  rmSync(join(folder, 'filler'), { force: true });
  const { bavail, bsize } = statfsSync(folder);
  writeFileSync(join(folder, 'filler'), Buffer.alloc(bavail * bsize));
}

async function liveTurns({ api }) {
  await api.call(rescan);
  const { id } = (await api.all(listSessions)).find(({ title }) => title === 'Live');
  return api.all(listSessionCheckpoints, { params: { id } });
}

describe.skipIf(!canMount)('on real file systems', () => {
  test.each(['claude-code', 'dsh-dock'])(
    'a full disk still lets %s be browsed and cleaned, and the trash emptied',
    async (source) => {
      const place = await scene(source);
      const base = dirname(place.home);
      await (await runningApp(place)).close();
      const server = await serverProcess(place, withMounts(`${SMALL_DISK}; ${FILL}`, base, tempFolder()));
      const { run, undo } = actions(server);
      const home = seenBy(server, place.home);
      const before = snapshotFolder(home);
      const [{ id }] = await liveTurns(server);
      expect((await server.api.call(getCheckpoint, { params: { id } })).files).toHaveLength(2);

      await expect(server.api.call(pinCheckpoint, { params: { id } })).rejects.toMatchObject({ code: 'no_space' });
      await expect(run({ kind: 'rewind', checkpointId: id })).rejects.toMatchObject({ code: 'no_space' });
      expect([await server.api.all(listPins), snapshotFolder(home)]).toEqual([[], before]);

      await undo(await run({ kind: 'cleanup' }));
      expect(snapshotFolder(home)).toEqual(before);
      await run({ kind: 'cleanup' });
      // Something else takes even the space that the reserve gave up.
      fill(seenBy(server, base));
      await run({ kind: 'empty-trash' });
      expect(await server.api.call(getTrash)).toMatchObject({ items: [], totalBytes: 0 });
      const { findings } = await server.api.call(runCheckup);
      expect(findings.filter(({ level }) => level !== 'ok')).toEqual([]);
    },
  );

  test('a first start on a full disk can browse and "delete now", and refuses whatever would not last', async () => {
    const place = await scene('claude-code');
    const server = await serverProcess(place, withMounts(`${SMALL_DISK}; ${FILL}`, dirname(place.home), tempFolder()));
    const [{ id }] = await liveTurns(server);
    await expect(actions(server).run({ kind: 'cleanup' })).rejects.toMatchObject({ code: 'no_space' });
    const { operation } = await actions(server).run({ kind: 'cleanup', deleteNow: true });
    expect(operation.sizeBytes).toBeGreaterThan(0);
    rmSync(seenBy(server, join(dirname(place.home), 'filler')));
    await expect(server.api.call(pinCheckpoint, { params: { id } })).rejects.toThrow('start it again');
  });

  test('a trash that cannot take the data changes nothing, and "delete now" then frees it', async () => {
    const place = await scene('claude-code');
    const big = await place.record('claude-code', 'Big', [{ prompt: 'Edit', writes: { 'run.sh': 'echo 9\n' } }]);
    await big.session.delete();
    const folder = join(place.home, '.claude', 'file-history', big.session.nativeId);
    writeFileSync(join(folder, readdirSync(folder)[0]), Buffer.alloc(13 * 1024 * 1024, 1));
    spawnSync('touch', ['-d', 'yesterday', join(folder, readdirSync(folder)[0])]);
    await (await runningApp(place)).close();
    const before = snapshotFolder(place.home);
    const server = await serverProcess(place, withMounts(SMALL_DISK, place.dataDir, tempFolder()));
    await server.api.call(rescan);

    await expect(actions(server).run({ kind: 'cleanup' })).rejects.toMatchObject({ code: 'no_space' });
    expect(snapshotFolder(place.home)).toEqual(before);
    expect(await server.api.call(getTrash)).toMatchObject({ totalBytes: 0 });
    await actions(server).run({ kind: 'cleanup', deleteNow: true });
    expect(existsSync(folder)).toBe(false);
  });

  test('a read-only store is pinned from, is left out of a cleanup, and stops a restore before any write', async () => {
    const place = await scene('dsh-dock');
    await (
      await place.record('claude-code', 'Other', [{ prompt: 'Edit', writes: { 'try.txt': '3' } }])
    ).session.delete();
    const readOnly = 'mount --bind "$1" "$1"; mount -o remount,bind,ro "$1"';
    const server = await serverProcess(place, withMounts(readOnly, join(place.home, '.dsh')));
    const [, { id, sessionId }] = await liveTurns(server);
    const workspace = snapshotFolder(place.workspace);

    const pinned = await server.api.call(pinSession, { params: { id: sessionId } });
    expect(pinned).toMatchObject({ pinnedCount: 2, flagFailed: true });
    const plan = await actions(server).plan({ kind: 'cleanup' });
    expect(plan.skipped).toContainEqual(expect.objectContaining({ reason: 'read-only' }));
    expect((await actions(server).apply(plan)).operation.counts.trash).toBeGreaterThan(0);
    const restoring = actions(server).run({ kind: 'undo', checkpointId: id });
    await expect(restoring).rejects.toMatchObject({ code: 'permission_denied' });
    expect(snapshotFolder(place.workspace)).toEqual(workspace);
  });
});
