import { appendFileSync, lutimesSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { hasFileLinks } from '../../testing/system.ts';
import { editJson } from '../dsh/testing/damage.ts';
import { editByHand, minute } from '../dsh/testing/plans.ts';
import type { StoreAdapter } from '../store-adapter.ts';
import { authorsIn, sidesOf } from '../testing/outcomes.ts';
import { dshRewind } from './adapter.ts';
import { DATABASE_OPTION } from './records.ts';
import { recorded, switchToSqlite } from './testing/recorded.ts';

const editRecords = (table: string, edit: (records: Record<string, unknown>[]) => unknown[]) =>
  editJson(table, ({ tables }) => {
    tables.checkpoints = { ...edit(Object.values(tables.checkpoints)) };
  });

test('a checkpoint whose settings are not the latest says so, and how to put them back', async () => {
  const { place, id, writer, start, edit, scan } = await recorded();
  edit(1, { a: 'a1' });
  const { entry, scan: before } = await place.scan(id);
  expect(before.turns[0]?.note).toBeUndefined();
  const later = await start('later', 2, { config: { maxSnapshots: 20 } });
  edit(3, { a: 'a2' }, later);
  expect((await place.scan(id)).entry.fingerprint).not.toBe(entry.fingerprint);
  const words = expect.stringMatching(/maxSnapshots: 50 → 20.*\/rewind config [0-9a-f]{8}/);
  expect((await scan()).turns[0]?.note).toEqual({ en: words, zh: words });
  expect((await place.scan(later.nativeId)).scan.turns[0]?.note).toBeUndefined();
  writer.log.delete();
  expect((await scan()).turns[0]?.note?.en).toMatch(/Set them in DeepSeek Harness/);
});

describe.each(['copy', 'git'] as const)('steps fold into turns with the %s provider', (provider) => {
  test('changes between turns belong to neither, and checkpoints made by hand are marks', async () => {
    const { place, writer, shell, edit, sides, scan } = await recorded({ provider });
    shell(1, 'make', { a: 'a1', b: null });
    editByHand(place, 'a', 'by hand', 2);
    writer.capture(minute(2), { kind: 'manual', note: 'Looks good' });
    writer.capture(minute(3), { kind: 'guard' });
    editByHand(place, 'a', 'rewound', 3);
    edit(4, { a: 'a2' });
    edit(5);
    expect(await sides(0)).toEqual({ a: ['a0', 'a1'], b: ['b0', 'absent'] });
    expect(await sides(1)).toEqual({ a: ['rewound', 'a2'] });
    expect(await sides(2)).toEqual({});
    const settings = { kind: 'settings', text: expect.stringContaining('maxSnapshots: 50') };
    const marks = [[settings, { kind: 'manual', text: 'Looks good' }, { kind: 'guard' }], [], []];
    expect((await scan()).turns.map((turn) => turn.marks)).toMatchObject(marks);
  });

  test('an aborted turn ends in the next record, or else in the workspace', async () => {
    const { shell, edit, sides } = await recorded({ provider });
    shell(1, 'make', { a: 'a1' }, 'aborted');
    expect(await sides(0)).toEqual({ a: ['a0', 'a1 (from-workspace)'] });
    edit(2, { a: 'a2' });
    expect(await sides(0)).toEqual({ a: ['a0', 'a1 (may-include-later-edits)'] });
    expect(await sides(1)).toEqual({ a: ['a1', 'a2'] });
  });

  test('its own snapshots make a change the turn’s, and a later one only with a command that writes there', async () => {
    const { place, id, shell, edit } = await recorded({ provider });
    shell(1, 'make', { b: 'b1' });
    shell(2, 'echo a1 > a', { a: 'a1' }, 'aborted');
    editByHand(place, 'b', 'by hand', 3);
    edit(4, { a: 'a2' });
    expect(await authorsIn(place, id, 0)).toEqual({ b: 'shell' });
    expect(await authorsIn(place, id, 1)).toEqual({ a: 'shell', b: 'unknown' });
  });

  test('without its log, a turn may have gone on past its last record', async () => {
    const { place, writer, start, edit, sides } = await recorded({ provider });
    await start('other', 0);
    edit(1, { a: 'a1' });
    edit(2, { a: 'a2' });
    writer.log.delete();
    expect(await sides(0)).toEqual({ a: ['a0', 'a1'] });
    expect(await sides(1)).toEqual({ a: ['a1', 'a2'] });
    editByHand(place, 'a', 'later', 3);
    expect(await sides(1)).toEqual({ a: ['a1', 'a2 (last-known-content)'] });
  });

  test("a fork reads its inherited turns from its parent's records", async () => {
    const { place, writer, start, shell, edit } = await recorded({ provider });
    shell(1, 'make', { a: 'a1' });
    const fork = await start('fork', 2, { forkOf: writer });
    edit(3, { a: 'a2' }, fork);
    expect(await sidesOf(place, fork.nativeId, 0)).toEqual({ a: ['a0', 'a1'] });
    expect(await sidesOf(place, fork.nativeId, 1)).toEqual({ a: ['a1', 'a2'] });
  });
});

describe('records', () => {
  test('a chain that was pruned, or that stopped, gives no false exact side', async () => {
    const { table, edit, sides, scan } = await recorded();
    for (const turn of [1, 2, 3, 4]) edit(turn, { a: `a${turn}` });
    editRecords(table, (records) => records.slice(1, 3));
    expect(await sides(0)).toEqual({ a: ['unknown (not-recorded)', 'a1'] });
    expect(await sides(1)).toEqual({ a: ['a1', 'a2'] });
    expect(await sides(2)).toEqual({ a: ['a2 (may-include-earlier-edits)', 'a3 (from-log-text)'] });
    expect(await sides(3)).toEqual({ a: ['a3 (last-known-content)', 'a4 (from-log-text)'] });
    expect((await scan()).turns.map(({ cleaned }) => cleaned ?? false)).toEqual([true, false, false, false]);
  });

  test('a turn whose first snapshots were pruned says that its list may be short', async () => {
    const { place, id, table, edit, shell } = await recorded();
    shell(1, 'make', { a: 'a1' });
    edit(2);
    shell(3, 'make', { a: 'a2' });
    shell(4, 'make', { a: 'a3' });
    editRecords(table, (records) => records.slice(2));
    const { entry, scan } = await place.scan(id);
    const reader = await (dshRewind as StoreAdapter).open(place.store, entry);
    onTestFinished(() => reader.close());
    const missing = [{ reason: 'record-missing' }];
    expect(await Promise.all(scan.turns.map((turn) => reader.gaps?.(turn)))).toEqual([missing, [], missing, []]);
  });

  test('version 1 captured only before writes, so the next record ends a turn', async () => {
    const { table, shell, sides } = await recorded();
    shell(1, 'make', { a: 'a1' }, 'aborted');
    shell(2, 'make', { a: 'a2' }, 'aborted');
    editRecords(table, (records) => records.map(({ kind: _kind, config: _config, ...rest }) => rest));
    editJson(table, ({ unit }) => Object.assign(unit, { version: 1 }));
    expect(await sides(0)).toEqual({ a: ['a0', 'a1 (may-include-later-edits)'] });
    expect(await sides(1)).toEqual({ a: ['a1', 'a2 (from-workspace)'] });
  });

  test('a bad record costs itself, and a bad table makes the listing incomplete', async () => {
    const { place, table, edit } = await recorded();
    edit(1, { a: 'a1' });
    editRecords(table, (records) => [...records, { ...records[0], ref: '../../x' }, { ...records[0], turn: 'one' }]);
    expect(await place.list()).toMatchObject({
      complete: true,
      sessions: [{}],
      problems: [{ code: 'unsafe-name' }, { code: 'bad-record' }],
    });
    editJson(table, ({ unit }) => Object.assign(unit, { version: 3 }));
    expect(await place.list()).toMatchObject({
      found: true,
      complete: false,
      problems: [{ code: 'unknown-format', file: table }],
    });
  });

  test('the SQLite backend is read by its configured path, changes in its log included', async () => {
    const { place, edit, sides } = await recorded();
    edit(1, { a: 'a1' });
    const database = switchToSqlite(place);
    onTestFinished(() => void database.close());
    expect(await sides(0)).toEqual({ a: ['a0', 'a1'] });
    database.exec('delete from u_checkpoints_checkpoints');
    expect(await place.list()).toMatchObject({ found: true, sessions: [] });
    place.store.options[DATABASE_OPTION] = 'typo.db';
    expect(await place.list()).toMatchObject({ complete: false, problems: [{ code: 'cannot-read' }] });
  });

  test.each([
    ['copy', { keepsLast: 5, countsOnlyChanges: true }],
    ['git', { keepsLast: 5, countsOnlyChanges: true, turnAgeMs: 14 * 86_400_000 }],
  ] as const)('%s snapshots expire by the limit in the records', async (provider, expiry) => {
    const { place, id, edit } = await recorded({ provider, config: { maxSnapshots: 10 } });
    edit(1, { a: 'a1' });
    expect((await place.scan(id)).entry.expiry).toEqual(expiry);
  });
});

describe('copies', () => {
  test("a project's own manifest.json is never given, and costs no other file", async () => {
    const { edit, sides } = await recorded({}, { a: 'a0', 'manifest.json': '{}', 'web/manifest.json': 'w0' });
    edit(1, { a: 'a1', 'web/manifest.json': 'w1', '[...slug].js': 's1' });
    edit(2, { 'manifest.json': '{"v":2}' });
    expect(await sides(0)).toEqual({
      a: ['a0', 'a1'],
      'web/manifest.json': ['w0', 'w1'],
      '[...slug].js': ['absent', 's1'],
    });
    expect(await sides(1)).toEqual({ 'manifest.json': ['unknown (overwritten)', 'unknown (overwritten)'] });
  });

  test('a file that the plugin skips comes from the log, and is not taken for new', async () => {
    const { edit, sides } = await recorded({}, { 'bin/run': 'old' });
    edit(1, { 'bin/run': 'new', 'dist/app': 'built' });
    expect(await sides(0)).toEqual({
      'bin/run': ['unknown (not-recorded)', 'new (from-log-text)'],
      'dist/app': ['absent', 'built (from-log-text)'],
    });
  });

  test('a copy that is cut, gone or named outside its folder gives no bytes', async () => {
    const { shell, sides, scan, folders } = await recorded();
    shell(1, 'make', { a: 'a1', b: 'b1' });
    const [first = ''] = folders(0);
    writeFileSync(join(first, 'a'), 'a');
    rmSync(join(first, 'b'));
    expect(await sides(0)).toEqual({ a: ['unknown (damaged)', 'a1'], b: ['unknown (backup-missing)', 'b1'] });
    editJson(join(first, 'manifest.json'), ({ files }) => Object.assign(files[0], { rel: '../../x' }));
    expect((await scan()).problems).toMatchObject([{ code: 'unsafe-name' }]);
    rmSync(first, { recursive: true });
    expect(await scan()).toMatchObject({
      problems: [{ code: 'missing-content', file: first }],
      turns: [{ cleaned: true }],
    });
  });

  test('copies in a configured folder are found, measured and owned, each version once', async () => {
    const { place, id, table, edit, sides, folders } = await recorded();
    edit(1, { a: 'a1' });
    const moved = join(place.home, 'copies');
    renameSync(dirname(dirname(folders(0)[0] ?? '')), moved);
    editRecords(table, (records) => records.map((record) => ({ ...record, config: { snapshotDir: '../copies' } })));
    expect(await sides(0)).toEqual({ a: ['a0', 'a1'] });
    const backups = await dshRewind.usage.backupsByFile(place.store, (await place.scan(id)) as never);
    expect(backups.map(({ storeFiles }) => storeFiles.length)).toEqual([2, 1]);
    const classifier = await dshRewind.usage.classify(place.store);
    expect(classifier.extraFolders?.map(dirname)).toEqual([moved]);
    expect(classifier.claim(backups[0]?.storeFiles[0] ?? '')).toEqual({ category: 'checkpoints', owners: [id] });
  });
});

describe('git', () => {
  const provider = 'git';

  test('an untracked file comes from the log, and staging it is no creation', async () => {
    const untracked = new Set(['new', 'old']);
    const { writer, edit, sides } = await recorded({ provider, untracked }, { a: 'a0', old: 'o0' });
    edit(1, { new: 'n1', a: 'a1' });
    edit(2, { old: 'o1', a: 'a2' });
    expect(await sides(0)).toEqual({ a: ['a0', 'a1'], new: ['absent', 'n1 (from-log-text)'] });
    expect((await sides(1)).old).toEqual(['unknown (not-recorded)', 'o1 (from-log-text)']);
    writer.turn({ prompt: 'Stage', atMs: minute(3), commands: ['git add -A'] }, { act: () => untracked.clear() });
    expect(await sides(2)).toEqual({ new: ['n1 (last-known-content)', 'n1'], old: ['o1 (last-known-content)', 'o1'] });
  });

  test('a snapshot that git gc took is marked', async () => {
    const { place, id, shell, sides, scan } = await recorded({ provider });
    shell(1, 'touch a', { a: 'a1' });
    const { fingerprint } = (await place.scan(id)).entry;
    const folder = place.workspace;
    const tree = (await place.scan(id)).scan.turns[0]?.locator as { after: { ref: { id: string } } };
    rmSync(join(folder, '.git', 'objects', tree.after.ref.id.slice(0, 2), tree.after.ref.id.slice(2)));
    writeFileSync(join(folder, '.git', 'objects', 'pack', 'repacked'), '');
    expect((await place.scan(id)).entry.fingerprint).not.toBe(fingerprint);
    expect(await scan()).toMatchObject({ problems: [{ code: 'missing-content' }], turns: [{ cleaned: true }] });
    expect(await sides(0)).toEqual({ a: ['a0', 'unknown (expired)'] });
  });

  test.runIf(hasFileLinks)('a link that stands in for the end of a turn is given as a link', async () => {
    const { place, id, shell } = await recorded({ provider: 'git' });
    shell(1, 'ln -sf b a', { a: null }, 'aborted');
    symlinkSync('b', join(place.workspace, 'a'));
    lutimesSync(join(place.workspace, 'a'), new Date(minute(1)), new Date(minute(1)));
    const indexed = await place.scan(id);
    expect(await place.changes(indexed, indexed.scan.turns[0])).toMatchObject([
      { after: { link: true, bytes: Buffer.from('b') } },
    ]);
  });

  test('a missing baseline is taken to be the commit that was checked out', async () => {
    const { table, shell, sides } = await recorded({ provider });
    shell(1, 'make', { a: 'a1' });
    editRecords(table, (records) => records.slice(1));
    expect(await sides(0)).toEqual({ a: ['a0 (may-include-earlier-edits)', 'a1'] });
  });

  test('line endings that autocrlf folded come back, labelled', async () => {
    const { place, shell, sides } = await recorded({ provider }, { a: 'a0\n' });
    shell(1, 'make', { a: 'a1\n' });
    editByHand(place, 'a', 'a1\r\n', 1);
    expect((await sides(0)).a?.[0]).toBe('a0\n (git-filters)');
    appendFileSync(join(place.workspace, '.git', 'config'), '[core]\r\n\tautocrlf = true\r\n');
    expect(await sides(0)).toEqual({ a: ['a0\r\n (git-filters)', 'a1\r\n (git-filters)'] });
  });

  test('a session in a subfolder sees the whole repository', async () => {
    const { place, table, shell, sides } = await recorded({ provider }, { top: 't0', 'sub/a': 'a0' });
    shell(1, 'make', { top: 't1', 'sub/a': 'a1' });
    editRecords(table, (records) => records.map((record) => ({ ...record, cwd: join(place.workspace, 'sub') })));
    expect(await sides(0)).toEqual({ top: ['t0', 't1'], 'sub/a': ['a0', 'a1'] });
  });

  test('without git, or without the repository, the store says so and the log still serves', async () => {
    const { place, edit, sides, scan } = await recorded({ provider });
    edit(1, { a: 'a1' });
    vi.stubEnv('PATH', place.home);
    onTestFinished(() => void vi.unstubAllEnvs());
    expect((await place.list()).problems).toMatchObject([{ code: 'git-missing' }]);
    expect(await sides(0)).toEqual({ a: ['unknown (git-missing)', 'a1 (from-log-text)'] });
    vi.unstubAllEnvs();
    rmSync(place.workspace, { recursive: true });
    expect((await scan()).problems).toMatchObject([{ code: 'missing-content', file: place.workspace }]);
  });
});
