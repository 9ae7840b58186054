import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, statSync, watch, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { runCheckup } from '../../../shared/api/checkup.ts';
import { listCheckpoints } from '../../../shared/api/history.ts';
import { listPins, pinSession } from '../../../shared/api/pins.ts';
import { getTrash, listOperations } from '../../../shared/api/plans.ts';
import { rescan } from '../../../shared/api/status.ts';
import { dockPaths } from '../../stores/dsh-dock/layout.ts';
import { snapshotFolder } from '../../testing/folders.ts';
import { runningApp, testHome } from '../../testing/running-app.ts';
import { hasSignals, isLinux } from '../../testing/system.ts';
import { actions, dataDirElsewhere, foldersIn, serverProcess } from './testing/scene.ts';

// A real SIGKILL, after a seeded number of writes. `scripts/crash-rounds.ts` runs many more rounds of this.
const ROUNDS = Number(process.env.CRASH_ROUNDS ?? 6);
const SEED = Number(process.env.CRASH_SEED ?? 1);

const FILE_COUNT = 12;
const version = (label) =>
  Object.fromEntries(Array.from({ length: FILE_COUNT }, (_, n) => [`f${n}`, `${label} ${n}\n`]));
const changesTo = (from, to) =>
  Object.fromEntries(Object.entries(version(to)).map(([path, text]) => [path, [version(from)[path], text]]));
const LIVE_TEXTS = [changesTo('gone 2', 'one'), changesTo('one', 'two')];

/** Each gets the server ready, and returns the request to be killed in. */
const ACTIVITIES = {
  indexing: async (server) => () => server.api.call(rescan),
  pinning: async (server, turn) => () => server.api.call(pinSession, { params: { id: turn.sessionId } }),
  cleanup: (server) => planned(server, { kind: 'cleanup' }),
  restore: (server, turn) => planned(server, { kind: 'rewind', checkpointId: turn.id }),
  'undoing a cleanup': async (server) => {
    const cleaned = await actions(server).run({ kind: 'cleanup' });
    return () => actions(server).undo(cleaned);
  },
  'emptying the trash': async (server) => {
    await actions(server).run({ kind: 'cleanup' });
    return planned(server, { kind: 'empty-trash' });
  },
};

async function planned(server, request) {
  const plan = await actions(server).plan(request);
  return () => actions(server).apply(plan);
}

/** Kills at the `writes`-th change below these folders, or when the request ends. Says whether it had ended. */
async function killDuring({ child, ended }, request, roots, { writes, signal }) {
  let left = writes;
  // Only Linux needs a watch for each folder. On Windows those would keep the folders above them from being moved.
  const folders = isLinux ? roots.flatMap((root) => ['', ...foldersIn(root)].map((way) => join(root, way))) : roots;
  const watchers = folders.map((folder) =>
    watch(folder, { recursive: !isLinux }, () => --left === 0 && child.kill(signal)),
  );
  const answered = await request().then(
    () => true,
    (error) => (child.killed ? false : Promise.reject(error)),
  );
  if (!child.killed) child.kill(signal);
  await ended;
  for (const watcher of watchers) watcher.close();
  return answered;
}

const labelIn = (place) => (name) => readFileSync(join(place.workspace, name), 'utf8').replace(/ \d+\n/, '');

/** The user finishes the job up to one file, and writes something of their own in that one. */
function editByHand({ workspace }, last) {
  for (let n = 0; n <= last; n++) writeFileSync(join(workspace, `f${n}`), n < last ? `gone 2 ${n}\n` : 'by hand\n');
  return Object.fromEntries(Object.entries(snapshotFolder(workspace)).filter(([name]) => /^f\d+$/.test(name)));
}

const draws = fc.record({
  source: fc.constantFrom('claude-code', 'dsh-dock'),
  elsewhere: fc.boolean(),
  edits: fc.nat(FILE_COUNT * 2),
  share: fc.noBias(fc.integer({ min: 1, max: 1000 })),
});
const rounds = fc.sample(draws, { seed: SEED, numRuns: ROUNDS }).map(({ share, ...round }, position) => {
  const activity = Object.keys(ACTIVITIES)[position % Object.keys(ACTIVITIES).length];
  const most = { restore: 160, pinning: 120, 'emptying the trash': 30 }[activity] ?? 70;
  return { ...round, activity, signal: 'SIGKILL', writes: Math.ceil((most * share) / 1000) };
});

const restoring = { source: 'dsh-dock', elsewhere: false, activity: 'restore', writes: 100 };
const polite = hasSignals ? ['SIGINT', 'SIGTERM', 'SIGHUP'] : [];

test.each([
  ...rounds,
  ...polite.map((signal) => ({ ...restoring, signal })),
  { ...restoring, signal: 'SIGKILL', edits: 5 },
])('$signal after $writes writes of $activity on $source loses nothing', async (round) => {
  const { source, elsewhere, activity } = round;
  const place = testHome(version('start'));
  place.dataDir = (elsewhere && dataDirElsewhere()) || place.dataDir;
  for (const label of ['gone 1', 'gone 2']) {
    await (await place.record(source, label, [{ prompt: label, writes: version(label) }])).session.delete();
  }
  await place.record(
    source,
    'Live',
    ['one', 'two'].map((label) => ({ prompt: label, writes: version(label) })),
  );
  const before = snapshotFolder(place.home);
  mkdirSync(place.dataDir, { recursive: true });
  const server = await serverProcess(place);
  const turn = activity === 'indexing' ? undefined : await firstLiveTurn(server);
  const request = await ACTIVITIES[activity](server, turn);
  const answered = await killDuring(server, request, [place.home, place.dataDir], round);
  const asLeft = snapshotFolder(place.workspace);
  // Only a kill may leave the files halfway.
  if (round.signal !== 'SIGKILL') expect(new Set(Object.keys(asLeft).map(labelIn(place))).size).toBe(1);
  const edited = activity === 'restore' && round.edits < FILE_COUNT ? editByHand(place, round.edits) : undefined;

  const app = await runningApp(place);
  if (edited) return expect(snapshotFolder(place.workspace)).toEqual(edited);
  const operations = await app.api.all(listOperations);
  const [newest] = operations;
  const { findings } = await app.api.call(runCheckup);
  expect(findings.filter(({ area, level }) => area !== 'stores' && level !== 'ok')).toEqual([]);
  if (answered && activity !== 'indexing') expect(newest.state).toBe('done');
  if (process.env.CRASH_ROUNDS)
    console.log(`${activity}: ${answered ? 'answered' : `killed, ${newest?.state ?? 'no operation'}`}`);
  const timeline = await app.timeline('Live');
  expect(await Promise.all(timeline.map(({ id }) => app.texts(id)))).toEqual(LIVE_TEXTS);

  const tookEffect = newest?.state === 'done';
  expect(await app.api.all(listPins)).toHaveLength(activity === 'pinning' && tookEffect ? 2 : 0);
  if (newest?.kind === 'empty-trash') {
    expect([newest.state, (await app.api.call(getTrash)).totalBytes]).toEqual(['done', 0]);
    return;
  }
  if (activity === 'restore' && tookEffect) {
    expect(timeline.map(({ status }) => status)).toEqual(['undone', 'undone']);
    expect(await actions(app).plan({ kind: 'redo', checkpointId: turn.id })).toMatchObject({ blockers: [] });
  }
  if (tookEffect && !newest.reverses) await actions(app).undo({ operationId: newest.id });
  // A kill between creating the lock and filling it leaves one that names nobody, which expires by its age.
  const { lock } = dockPaths(join(place.home, '.dsh'));
  if (statSync(lock, { throwIfNoEntry: false })?.size === 0) rmSync(lock);
  expect(snapshotFolder(place.home)).toEqual(before);
});

test.each([
  ['drops the lock of a Rewindow that was killed', { host: hostname() }, false],
  ["leaves the plugin's own lock", {}, true],
])('the next start %s', async (_, holder, stays) => {
  const place = testHome();
  await place.record('dsh-dock', 'Live', [{ prompt: 'One', writes: { 'a.txt': 'a1\n' } }]);
  const { lock } = dockPaths(join(place.home, '.dsh'));
  const { pid } = spawnSync(process.execPath, ['--version']);
  writeFileSync(lock, JSON.stringify({ pid, time: Date.now(), ...holder }));
  await runningApp(place);
  expect(existsSync(lock)).toBe(stays);
});

async function firstLiveTurn({ api }) {
  await api.call(rescan);
  return (await api.all(listCheckpoints)).find(({ prompt }) => prompt === 'one');
}
