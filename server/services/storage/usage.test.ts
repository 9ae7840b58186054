import { linkSync, mkdirSync, readdirSync, renameSync, statSync, symlinkSync, truncateSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { pinSession } from '../../../shared/api/pins.ts';
import { createPlan } from '../../../shared/api/plans.ts';
import { getStatus } from '../../../shared/api/status.ts';
import {
  getBreakdown,
  getReclaimable,
  getStorage,
  getStoredCopy,
  listSessionUsage,
  listStorageHistory,
  putStorageSettings,
} from '../../../shared/api/storage.ts';
import { DAY_MS } from '../../../shared/expiry.ts';
import { localDayOf } from '../../domain/local-day.ts';
import { setFileTime, writeDated } from '../../stores/support/building.ts';
import { START_MS } from '../../stores/testing/store-home.ts';
import { runningApp, testHome } from '../../testing/running-app.ts';
import { hasSparseFiles } from '../../testing/system.ts';
import { bytesOnDisk, planAndApply } from './testing/cleanup-checks.ts';

/** Scaled down where the large files would really fill the disk. */
const MB = hasSparseFiles ? 1_000_000 : 1000;
const edit = (text: string) => ({ prompt: 'Edit', writes: { 'a.txt': text } });

/** Takes no room on the disk, and would take minutes to read. */
function writeSparse(file: string, sizeBytes: number) {
  writeDated(file, '', START_MS);
  truncateSync(file, sizeBytes);
  setFileTime(file, START_MS);
}

test('shows the whole folder by category when checkpoints are a small part of it', async () => {
  const place = testHome({ 'a.txt': 'x'.repeat(3000) });
  await place.record('claude-code', 'Cart', [edit('a1\n')]);
  const root = join(place.home, '.claude');
  writeDated(join(root, 'debug', 'latest.log'), 'l'.repeat(70_000), START_MS);
  writeDated(join(root, 'plugins', '插件', 'index.js'), 'p'.repeat(20_000), START_MS);
  symlinkSync(place.workspace, join(root, 'skills'), 'junction');
  const { api } = await runningApp(place);

  expect((await api.call(getStatus)).indexing).toBe(false);
  const { agents, totalBytes, reclaimableBytes, optionalBytes } = await api.call(getStorage);
  const checkpoints = bytesOnDisk(join(root, 'file-history'));
  const transcripts = bytesOnDisk(join(root, 'projects')) + statSync(join(root, 'history.jsonl')).size;
  const categories = { checkpoints, transcripts, logs: 70_000, temporary: 0, other: 20_000 };
  expect(agents).toMatchObject([{ name: 'Claude Code', root, categories, unreadableCount: 0 }]);
  expect({ totalBytes, reclaimableBytes, optionalBytes }).toEqual({
    totalBytes: checkpoints + transcripts + 90_000,
    reclaimableBytes: 0,
    optionalBytes: checkpoints,
  });
  const logs = await api.call(getBreakdown, { query: { agent: agents[0]?.id, category: 'logs' } });
  expect(logs.items).toMatchObject([{ kind: 'folder', name: 'debug', sizeBytes: 70_000 }]);
});

test('finds thousands of versions of one large file by session, file and version, without reading them', async () => {
  const place = testHome();
  const { session } = await place.record('claude-code', 'Data set', [edit('a1\n')]);
  await place.record('claude-code', 'Small', [edit('a2\n')]);
  const folder = join(place.home, '.claude', 'file-history', session.nativeId);
  for (let version = 1; version <= 2000; version++) writeSparse(join(folder, `00ff00ff00ff00ff@v${version}`), 36 * MB);
  const { api } = await runningApp(place);

  let level = await api.call(getBreakdown);
  for (const kind of ['agent', 'workspace', 'session', 'file']) {
    expect(level.items[0]?.kind).toBe(kind);
    expect(level.items[0]?.sizeBytes).toBeGreaterThanOrEqual(72_000 * MB);
    level = await api.call(getBreakdown, { query: level.items[0]?.opens });
  }
  expect(level.trail.slice(2)).toMatchObject([{ name: 'Data set' }, { fileCount: 2000, sizeBytes: 72_000 * MB }]);
  expect(level.items).toHaveLength(100);
  expect(level.items[0]).toMatchObject({ kind: 'version', sizeBytes: 36 * MB });
  const titles = async (query: object) => (await api.all(listSessionUsage, { query })).map(({ title }) => title);
  expect(await titles({})).toEqual(['Data set', 'Small']);
  expect(await titles({ sort: 'title' })).toEqual(['Small', 'Data set']);
  expect(await titles({ day: '2001-01-01' })).toEqual([]);
  await expect(api.call(getBreakdown, { query: { agent: 'nothing' } })).rejects.toMatchObject({ code: 'not_found' });
});

test('counts a hard link once, also after one of the two has gone to the trash', async () => {
  const place = testHome({ 'a.txt': 'x'.repeat(50_000) });
  const { session } = await place.record('claude-code', 'Live', [edit('a1\n')]);
  const backups = join(place.home, '.claude', 'file-history');
  const ghost = join(backups, '00000000-0000-4000-8000-000000000000');
  mkdirSync(ghost);
  for (const name of readdirSync(join(backups, session.nativeId)))
    linkSync(join(backups, session.nativeId, name), join(ghost, name));
  setFileTime(ghost, START_MS);
  const app = await runningApp(place);
  const texts = await app.texts((await app.timeline('Live'))[0]?.id);

  const totalBytes = bytesOnDisk(join(place.home, '.claude'));
  expect(await app.api.call(getStorage)).toMatchObject({ totalBytes, reclaimableBytes: 0 });
  const shared = { checkpointBytes: 0, sharedBytes: bytesOnDisk(ghost) };
  expect(await app.api.all(listSessionUsage)).toMatchObject([shared, shared]);
  expect((await app.api.call(getReclaimable)).items).toMatchObject([{ deletedBecause: 'resume-ghost', freedBytes: 0 }]);

  expect((await planAndApply(app, { kind: 'cleanup' })).plan.freedBytes).toBe(0);
  expect((await app.api.call(getStorage)).trashBytes).toBeLessThan(50_000);
  const sessionIds = (await app.api.all(listSessionUsage)).map(({ id }) => id);
  const lastLinks = await app.api.call(createPlan, { body: { kind: 'cleanup', sessionIds } });
  expect(lastLinks.freedBytes).toBe(shared.sharedBytes);
  await planAndApply(app, { kind: 'empty-trash' });
  expect(await app.texts((await app.timeline('Live'))[0]?.id)).toEqual(texts);
  expect(await app.api.call(getStorage)).toMatchObject({ totalBytes });
});

test('measures a folder once when several stores share it, and follows a part that was moved away', async () => {
  const place = testHome({ 'a.txt': 'a0\n' });
  for (const source of ['dsh-dock', 'dsh-snapshots', 'claude-code']) await place.record(source, source, [edit(source)]);
  const backups = join(place.home, '.claude', 'file-history');
  const [dsh, claude] = [bytesOnDisk(join(place.home, '.dsh')), bytesOnDisk(dirname(backups))];
  renameSync(backups, join(place.home, 'other-disk'));
  symlinkSync(join(place.home, 'other-disk'), backups, 'junction');
  const { agents } = await (await runningApp(place)).api.call(getStorage);
  expect(agents).toMatchObject([{ totalBytes: claude }, { totalBytes: dsh, sources: ['dsh-dock', 'dsh-snapshots'] }]);
});

test('leaves out the file that SQLite resizes whenever a database is read', async () => {
  const place = testHome({ 'a.txt': 'a0\n' });
  await place.record('opencode', 'Cart', [edit('a1\n')]);
  const root = join(place.home, '.local', 'share', 'opencode');
  const totalBytes = bytesOnDisk(root);
  writeDated(join(root, 'log', 'only-named-shm'), '12345', START_MS);
  const { agents } = await (await runningApp(place)).api.call(getStorage);
  expect(statSync(join(root, 'opencode.db-shm')).size).toBeGreaterThan(0);
  expect(agents).toMatchObject([{ totalBytes: totalBytes + 5 }]);
});

test('gives stale temporary packs a slice of their own, and removes them with no loss of history', async () => {
  const place = testHome({ 'a.txt': 'a0\n' });
  await place.record('opencode', 'Cart', [edit('a1\n')]);
  const snapshots = join(place.home, '.local', 'share', 'opencode', 'snapshot');
  const head = readdirSync(snapshots, { recursive: true, encoding: 'utf8' }).find((path) => path.endsWith('HEAD'));
  const packs = join(snapshots, dirname(head ?? ''), 'objects', 'pack');
  for (const name of ['tmp_pack_a', 'tmp_pack_b']) writeSparse(join(packs, name), 1000 * MB);
  writeDated(join(packs, 'tmp_pack_in_the_making'), 'PACK', Date.now());
  const app = await runningApp(place);

  const { agents, reclaimableBytes } = await app.api.call(getStorage);
  expect([agents[0]?.categories.temporary, reclaimableBytes]).toEqual([2000 * MB + 4, 2000 * MB]);
  expect((await app.api.call(getReclaimable)).unreferenced).toMatchObject([{ freedBytes: 2000 * MB }]);
  const { plan } = await planAndApply(app, { kind: 'cleanup', deleteNow: true });
  expect(plan).toMatchObject({ final: true, freedBytes: 2000 * MB, skipped: [{ reason: 'recent' }] });
  expect(readdirSync(packs)).toEqual(['tmp_pack_in_the_making']);
  expect(await app.texts((await app.timeline('Cart'))[0]?.id)).toEqual({ 'a.txt': ['a0\n', 'a1\n'] });
});

test("shows a deleted session's copies, covered because they have no name", async () => {
  const place = testHome({ 'a.txt': 'the last of my work\n' });
  await (await place.record('claude-code', 'Gone', [edit('a1\n')])).session.delete();
  const app = await runningApp(place);
  const [deleted] = (await app.api.call(getReclaimable)).items;
  const file = (await app.api.call(getBreakdown, { query: deleted?.place })).items.find(({ viewable }) => viewable);
  const [largest] = (await app.api.call(getBreakdown, { query: file?.opens })).items;
  const query = { session: deleted?.id, file: file?.key, version: largest?.key };
  const copy = await app.api.call(getStoredCopy, { query });
  expect([copy.sensitive, await app.text(copy.after)]).toEqual([true, 'the last of my work\n']);
  await expect(app.api.call(getStoredCopy, { query: { ...query, version: 'other' } })).rejects.toMatchObject({
    code: 'not_found',
  });
});

test('keeps one total a day and the warning size across a restart, and estimates the days before', async () => {
  const place = testHome();
  await place.record('claude-code', 'Cart', [edit('a1\n')]);
  const first = await runningApp(place);
  const { totalBytes } = await first.api.call(getStorage);
  await first.api.call(putStorageSettings, { body: { warnAboveBytes: 5 } });
  await expect(first.api.call(putStorageSettings, { body: { warnAboveBytes: -1 } })).rejects.toMatchObject({
    code: 'bad_request',
  });
  await first.close();

  const second = await runningApp(place, { now: () => Date.now() + DAY_MS });
  writeDated(join(place.home, '.claude', 'debug', 'new.log'), '12345', Date.now());
  await second.rescan();
  expect((await second.api.call(getStorage)).warnAboveBytes).toBe(5);
  expect((await second.api.all(listStorageHistory)).slice(-3)).toMatchObject([
    { estimated: true },
    { day: localDayOf(Date.now()), bytes: { 'Claude Code': totalBytes }, estimated: false },
    { bytes: { 'Claude Code': totalBytes + 5, vault: 0, trash: 0 }, estimated: false },
  ]);
});

test('a new turn walks nothing at once, and later only the folder that changed', async () => {
  const place = testHome();
  const { session } = await place.record('claude-code', 'Cart', [edit('a1\n')]);
  await place.record('dsh-dock', 'Blog', [edit('a2\n')]);
  const { indexer, meter } = (await runningApp(place)).services;
  const before = await meter.current();
  await indexer.refresh();
  expect(await meter.measure('changed')).toBe(before);

  await session.turn({ ...edit('a3\n'), atMs: place.tick() });
  await indexer.refresh();
  expect(meter.last).toBe(before);
  const { agents } = await meter.measure('changed');
  expect(agents[0]?.summary.totalBytes).toBe(bytesOnDisk(join(place.home, '.claude')));
  expect(agents[1].holdings).toBe(before.agents[1].holdings);
  expect(agents[1].reclaims).toBe(before.agents[1].reclaims);
});

test('a pin shows in the vault at once, and takes its session out of what would be cleaned', async () => {
  const place = testHome({ 'a.txt': 'a0\n' });
  await (await place.record('dsh-snapshots', 'Gone', [edit('a1\n')])).session.delete();
  const { api } = await runningApp(place, { now: () => Date.now() + DAY_MS });
  const [deleted] = (await api.call(getReclaimable)).items;
  expect(deleted?.freedBytes).toBeGreaterThan(0);
  await api.call(pinSession, { params: { id: deleted?.id ?? '' } });
  expect(await api.call(getStorage)).toMatchObject({
    vaultBytes: bytesOnDisk(join(place.dataDir, 'vault')),
    reclaimableBytes: 0,
  });
  expect((await api.call(getReclaimable)).items).toMatchObject([{ freedBytes: 0, keptBecause: ['pinned'] }]);
});

test('a running server catches up with a new turn by itself', async () => {
  const place = testHome();
  const { session } = await place.record('claude-code', 'Cart', [edit('a1\n')]);
  const { api } = await runningApp(place, { keepUp: true });
  await session.turn({ ...edit('a2\n'), atMs: place.tick() });
  const totalBytes = bytesOnDisk(join(place.home, '.claude'));
  await vi.waitFor(async () => expect(await api.call(getStorage)).toMatchObject({ totalBytes }), {
    timeout: 90_000,
    interval: 200,
  });
});
