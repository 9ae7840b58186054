import { readFileSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { sha1 } from '../dsh/store-files.ts';
import { editJson } from '../dsh/testing/damage.ts';
import { carryOut, editByHand, minute, pathsOf, planOf, reasonsOf, sessionScript } from '../dsh/testing/plans.ts';
import { setFileTime, writeDated } from '../support/building.ts';
import { authorsIn, sidesOf } from '../testing/outcomes.ts';
import { storeHome } from '../testing/store-home.ts';
import { dshSnapshots } from './adapter.ts';
import { dshSnapshotsBuilder } from './builder.ts';
import { mergeManifest } from './inventory.ts';
import { objectFile } from './layout.ts';
import { SnapshotsWriter } from './snapshots-writer.ts';

async function recorded(files: Record<string, string> = { a: 'a0', b: 'b0' }) {
  const place = storeHome(dshSnapshots, dshSnapshotsBuilder, files);
  const start = (name: string, atMinute: number, forkOf?: SnapshotsWriter) =>
    SnapshotsWriter.start(place.home, sessionScript(place, name, atMinute), forkOf);
  const writer = await start('first', 0);
  const id = writer.nativeId;
  return {
    place,
    writer,
    id,
    start,
    edit: (atMinute: number, writes: Record<string, string | null> = {}, fields = {}, by = writer) =>
      by.turn({ prompt: 'Edit', atMs: minute(atMinute), writes }, fields),
    /** A turn whose command makes the changes. */
    shell(atMinute: number, command: string, changes: Record<string, string | null> = {}, fields = {}) {
      writer.turn({ prompt: 'Run', atMs: minute(atMinute), commands: [command] }, fields);
      for (const [path, text] of Object.entries(changes)) editByHand(place, path, text, atMinute);
    },
    sides: (turnIndex: number) => sidesOf(place, id, turnIndex),
    objects: (...texts: string[]) => texts.map((text) => objectFile(writer.paths.objects, sha1(text))),
    plan: (turns?: number[]) =>
      planOf(
        dshSnapshots,
        place,
        [id],
        turns?.map((turn) => `${id}:${turn}`),
      ),
    file: (index: number) => writer.files[index] ?? '',
  };
}

describe('reading', () => {
  test('the next snapshot ends a turn, and is exact where the log agrees', async () => {
    const { edit, shell, sides } = await recorded();
    edit(1, { a: 'a1' });
    shell(2, 'make', { a: 'a2', b: null, c: '' });
    edit(3);
    expect(await sides(0)).toEqual({ a: ['a0', 'a1'] });
    const later = (text: string) => `${text} (may-include-later-edits)`;
    expect(await sides(1)).toEqual({ a: ['a1', later('a2')], b: ['b0', later('absent')], c: ['absent', later('')] });
  });

  test('edits made by hand between turns are not credited to a turn of file tools', async () => {
    const { place, edit, sides } = await recorded();
    edit(1, { a: 'a1' });
    for (const path of ['a', 'b']) editByHand(place, path, 'by hand', 2);
    edit(3);
    expect(await sides(0)).toEqual({ a: ['a0', 'a1 (from-log-text)'] });
    expect(await sides(1)).toEqual({});
  });

  test('a difference that only the next prompt saw is the turn’s only if a command writes there', async () => {
    const { place, id, edit, shell } = await recorded();
    shell(1, 'sed -i s/0/1/ a && node b', { a: 'a1' });
    editByHand(place, 'b', 'by hand', 2);
    edit(3);
    expect(await authorsIn(place, id, 0)).toEqual({ a: 'shell', b: 'unknown' });
  });

  test('the last turn is held against the workspace, without what changed there later', async () => {
    const { place, shell, sides } = await recorded({ a: 'a0', b: 'b0', 'named.txt': 'n0', 'sub/old': 'moved' });
    shell(1, 'tidy named.txt', { a: 'a1', 'named.txt': 'n1', 'dist/built': '' });
    renameSync(join(place.workspace, 'sub/old'), join(place.workspace, 'sub/new'));
    setFileTime(join(place.workspace, 'sub'), minute(1));
    for (const path of ['b', 'named.txt', 'later']) editByHand(place, path, 'by hand', 30);
    expect(await sides(0)).toEqual({
      a: ['a0', 'a1 (from-workspace)'],
      'named.txt': ['n0', 'unknown (changed-since)'],
      'sub/old': ['moved', 'absent (from-workspace)'],
      'sub/new': ['absent (may-have-existed)', 'moved (from-workspace)'],
    });
  });

  test("another session's snapshot ends a turn if it came sooner", async () => {
    const { start, edit, shell, sides } = await recorded();
    shell(1, 'make', { a: 'a1' });
    edit(3, { a: 'other', b: 'other' }, {}, await start('second', 2));
    edit(4);
    expect(await sides(0)).toEqual({ a: ['a0', 'a1 (may-include-later-edits)'] });
  });

  test('what was not captured is never added or deleted', async () => {
    const { shell, edit, sides } = await recorded({ big: 'small', 'logs/x': 'x', 'dist/app.js': 'old' });
    shell(1, 'make');
    shell(2, 'make', {}, { unknown: { big: 'oversized' }, ignoredDirs: ['logs'] });
    edit(3, { 'dist/app.js': 'new' });
    const later = (text: string) => `${text} (may-include-later-edits)`;
    expect(await sides(0)).toEqual({
      big: ['small', 'unknown (too-large)'],
      'logs/x': ['x', 'unknown (not-recorded)'],
    });
    expect(await sides(1)).toEqual({
      big: ['unknown (too-large)', later('small')],
      'logs/x': ['unknown (not-recorded)', later('x')],
    });
    expect(await sides(2)).toEqual({ 'dist/app.js': ['unknown (not-recorded)', 'new'] });
  });

  test('a full record in mid-chain is compared, not listed', async () => {
    const { shell, sides } = await recorded();
    for (let turn = 1; turn <= 22; turn++) shell(turn, 'make', { a: `a${turn}` });
    expect(Object.keys(await sides(19))).toEqual(['a']);
    expect((await sides(20)).a?.[0]).toBe('a20');
  });

  test('a file that raced with the capture is in doubt, and so is what version 1 lacks', async () => {
    const { shell, edit, sides } = await recorded();
    edit(1, { a: 'a1' }, { window: { risk: ['a'] } });
    shell(2, 'make', { b: 'b1', c: 'c1' }, { v: 1 });
    edit(3);
    expect((await sides(0)).a?.[0]).toBe('a0 (may-include-earlier-edits)');
    expect(Object.values(await sides(1)).map(([before]) => before)).toEqual([
      'b0 (backup-may-be-damaged)',
      'absent (may-have-existed)',
    ]);
  });

  test('a broken chain is reported, and what its deltas name is still read', async () => {
    const { place, id, shell, edit, sides, file } = await recorded();
    edit(1, { a: 'a1' });
    shell(2, 'make', { a: 'a2', b: 'b2' });
    edit(3);
    rmSync(file(0));
    const { problems, turns } = (await place.scan(id)).scan;
    expect(problems).toMatchObject([{ code: 'broken-chain', file: file(1) }]);
    expect(turns[0]?.cleaned).toBe(true);
    expect(await sides(0)).toEqual({ a: ['unknown (pruned)', 'a1 (from-log-text)'] });
    expect(Object.values(await sides(1)).map(([before]) => before)).toEqual(['a1', 'unknown (backup-missing)']);
  });

  test('a bad object, hash or path is a problem and gives no bytes', async () => {
    const { place, id, shell, edit, sides, objects, file } = await recorded();
    shell(1, 'make', { a: 'a1', b: 'b1' });
    edit(2);
    writeDated(objects('a0')[0] ?? '', 'cut', minute(1));
    editJson(file(0), ({ changes }) => Object.assign(changes, { b: '../../../projects/商店 a/b' }));
    editJson(file(1), ({ changes }) => Object.assign(changes, { '../outside': sha1('a1') }));
    expect((await place.scan(id)).scan.problems).toMatchObject([{ code: 'unsafe-name' }, { code: 'unsafe-name' }]);
    expect(Object.values(await sides(0)).map(([before]) => before)).toEqual(['unknown (damaged)', 'unknown (damaged)']);
  });

  test("a deleted session keeps its labels and marks, and a rollback is not its turn's doing", async () => {
    const { place, writer, id, start, edit, sides } = await recorded();
    await start('other', 0);
    edit(1, { a: 'a1' });
    writer.capture('manual', minute(2), { label: 'Looks good' });
    writer.capture('pre-rollback', minute(3));
    editByHand(place, 'a', 'a0', 3);
    edit(4);
    writer.log.delete();
    const [turn] = (await place.scan(id)).scan.turns;
    expect(turn).toMatchObject({ prompt: 'Edit', marks: [{ kind: 'manual', text: 'Looks good' }, { kind: 'guard' }] });
    expect(await sides(0)).toEqual({ a: ['a0', 'a1 (may-include-later-edits)'] });
  });

  test("a fork reads its inherited turns from its parent's records", async () => {
    const { place, writer, start, edit, shell } = await recorded();
    shell(1, 'make', { a: 'a1' });
    const fork = await start('fork', 2, writer);
    edit(3, { a: 'a2' }, {}, fork);
    const { session, turns } = (await place.scan(fork.nativeId)).scan;
    expect([session?.forkedFrom, ...turns.map(({ inherited }) => inherited)]).toEqual([
      writer.nativeId,
      true,
      undefined,
    ]);
    expect(await sidesOf(place, fork.nativeId, 0)).toEqual({ a: ['a0', 'a1 (may-include-later-edits)'] });
    expect(await planOf(dshSnapshots, place, [writer.nativeId])).toMatchObject({
      groups: [],
      kept: [{ reason: 'shared' }],
    });
  });

  test('the last start says where the store is and how many records it keeps', async () => {
    const { place, writer, id, edit, sides } = await recorded();
    edit(1, { a: 'a1' });
    const root = join(place.home, 'elsewhere');
    renameSync(writer.paths.folder, root);
    const boot = { version: '0.4.0', config: { root, maxSnapshotsPerSession: 7 } };
    writeDated(join(writer.paths.folder, 'boot.json'), JSON.stringify(boot), minute(0));
    expect(await sides(0)).toEqual({ a: ['a0', 'a1'] });
    expect((await place.scan(id)).entry.expiry).toEqual({ keepsLast: 7 });
    expect((await dshSnapshots.usage.classify(place.store)).extraFolders).toEqual([root]);
    rmSync(root, { recursive: true });
    expect(await place.list()).toMatchObject({ complete: false, problems: [{ code: 'cannot-list', file: root }] });
  });
});

describe('cleaning', () => {
  /** The first session takes a from a0 to a3, and the second from there to a4. */
  async function twoSessions() {
    const made = await recorded();
    for (const turn of [1, 2, 3]) made.edit(turn, { a: `a${turn}` });
    const second = await made.start('second', 4);
    made.edit(5, { a: 'a4' }, {}, second);
    return { ...made, second };
  }

  test('a deleted session leaves the manifest first, and takes only the objects that it alone names', async () => {
    const { writer, id, second, objects, plan, file } = await twoSessions();
    writer.log.delete();
    const planned = await plan();
    const rewrite = {
      type: 'rewrite',
      path: writer.paths.manifest,
      text: JSON.stringify({ sessions: [second.nativeId] }),
    };
    expect(planned.groups[0]?.steps[0]).toEqual(rewrite);
    expect(pathsOf(planned)).toEqual([
      dirname(file(0)),
      join(writer.paths.journal, `${id}.jsonl`),
      ...objects('a0', 'a1', 'a2'),
    ]);
    expect(pathsOf(planned, 'copy')).toEqual(objects('b0'));
  });

  test('an undo lists the folder again beside those that came since', () => {
    const [original = '', written = '', current = ''] = [['a', 'b'], ['b'], ['b', 'c']].map((sessions) =>
      JSON.stringify({ sessions }),
    );
    const file = { path: '/store/sessions/.manifest.json', original, written };
    expect(mergeManifest({ ...file, current })).toBe('{"sessions":["b","c","a"]}');
    expect(mergeManifest({ ...file, current: written })).toBe(original);
  });

  test('a record whose parent goes is made full first, and its turn reads as before', async () => {
    const { sides, objects, plan, file } = await twoSessions();
    const before = await sides(2);
    const planned = await plan([1, 2]);
    expect(planned.groups[0]?.steps.filter(({ type }) => type !== 'copy').map(({ path }) => path)).toEqual([
      ...[2, 1, 0].map(file),
      ...objects('a0', 'a1'),
    ]);
    carryOut(planned);
    expect(JSON.parse(readFileSync(file(2), 'utf8'))).toMatchObject({
      full: true,
      parent: null,
      changes: { a: sha1('a2'), b: sha1('b0') },
    });
    expect(await sides(2)).toEqual(before);
  });

  test("a record stays while it ends a turn that stays, its own session's or another's", async () => {
    const { place, second, plan, file } = await twoSessions();
    expect(pathsOf(await plan([2]))).toEqual([]);
    expect(pathsOf(await plan([2, 3]))[0]).toBe(file(2));
    expect(await planOf(dshSnapshots, place, [second.nativeId])).toMatchObject({
      groups: [],
      kept: [{ reason: 'shared' }],
    });
  });

  test('a record that an unfinished rollback names stays', async () => {
    const { writer, id, plan, file } = await twoSessions();
    const rollback = { sessionId: id, snapshotId: JSON.parse(readFileSync(file(0), 'utf8')).id, status: 'partial' };
    writeDated(join(writer.paths.restore, 'tx-1.json'), JSON.stringify(rollback), minute(6));
    const planned = await plan();
    expect(reasonsOf(planned)).toContain('interrupted-restore');
    expect(pathsOf(planned).filter((path) => path.endsWith('.json'))).toEqual([file(2), file(1)]);
  });

  test('leaked objects and temporary files go once they are old', async () => {
    const { place, objects, file } = await twoSessions();
    const [leaked = '', young = ''] = objects('leaked', 'young');
    for (const path of [leaked, `${file(0)}.tmp-12-a`]) writeDated(path, '', minute(1));
    writeDated(young, '', Date.now());
    expect(pathsOf(await planOf(dshSnapshots, place, []))).toEqual([leaked, `${file(0)}.tmp-12-a`]);
  });

  test.each<[string, (file: string) => void]>([
    ['a record that cannot be read', (file) => writeDated(file, '{', minute(6))],
    ['a listed folder that is missing', (file) => rmSync(dirname(file), { recursive: true })],
  ])('%s blocks it', async (_name, damage) => {
    const { second, plan } = await twoSessions();
    damage(second.files[0] ?? '');
    expect(await plan()).toMatchObject({ groups: [], kept: [{ reason: 'unreadable' }, {}] });
  });

  test('a version without a lock needs DSH stopped, and loses its scan cache with the objects', async () => {
    const { writer, second, plan } = await twoSessions();
    const cache = join(writer.paths.index, 'key.json');
    writeDated(cache, '{}', minute(5));
    writeDated(join(writer.paths.folder, 'boot.json'), '{"version":"0.2.3"}', minute(0));
    expect(pathsOf(await plan())[0]).toBe(cache);
    setFileTime(second.log.file, Date.now());
    expect(await plan()).toMatchObject({ groups: [], kept: [{ reason: 'agent-running' }, {}] });
  });
});
