import { randomUUID } from 'node:crypto';
import { existsSync, readdirSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { DAY_MS } from '../../../shared/expiry.ts';
import { writeDated } from '../support/building.ts';
import { authorsIn, cleanupOf, recorder, sidesOf } from '../testing/outcomes.ts';
import { MINUTE_MS, START_MS } from '../testing/store-home.ts';
import { qwenCode } from './adapter.ts';
import { ChatWriter, qwenCodeBuilder } from './builder.ts';

const record = recorder(qwenCode, qwenCodeBuilder);
const LATER_MS = START_MS + 30 * MINUTE_MS;
const runtimeOf = ({ transcript }) => transcript.replace(/jsonl$/, 'runtime.json');

describe('sides', () => {
  test('a backup whose name was given to other contents after a rewind is not used', async () => {
    const { place, session, id, turn, turnIds } = await record(
      { a: 'a0\n' },
      { a: 'a1\n' },
      { a: 'a2\n' },
      { a: 'a3\n' },
    );
    const names = readdirSync(session.backups);
    await session.rewind(turnIds[1]);
    await turn({ a: 'b2\n' });
    await turn({ a: 'b3\n' });
    expect(readdirSync(session.backups)).toEqual(names);
    expect(await sidesOf(place, id, 1)).toEqual({ a: ['a1\n', 'a2\n'] });
    expect((await sidesOf(place, id, 2)).a.map((side) => side.split('\n')[0])).toEqual(['a2', 'a3']);
    expect(await sidesOf(place, id, 4)).toEqual({ a: ['b2\n', 'b3\n'] });
    const { turns } = (await place.scan(id)).scan;
    expect(turns.map(({ abandoned }) => !!abandoned)).toEqual([false, true, true, false, false]);
    expect(turns[3].parentId).toBe(turnIds[0]);
  });

  test('a mark, CRLF and GBK come back although the log has lost them', async () => {
    const gbk = (digit) => Buffer.from([0xcb, 0xb0, 0xc2, 0xca, 0x30 + digit, 10]);
    const { place, session, id, turn } = await record({ marked: '\uFEFFa\r\nb\n', gbk: gbk(6) });
    session.begin('Edit', START_MS + 1000);
    session.edit('marked', 'a\nb\n', 'x\ny\n', Buffer.from('\uFEFFx\r\ny\r\n'));
    session.edit('gbk', '税率6\n', '税率9\n', gbk(9));
    await turn({});
    rmSync(place.workspace, { recursive: true });
    const latin1 = (...texts) => texts.map((text) => Buffer.from(text).toString('latin1'));
    expect(await sidesOf(place, id, 0)).toEqual({
      marked: latin1('\uFEFFa\r\nb\n', '\uFEFFx\r\ny\r\n'),
      gbk: latin1(gbk(6), gbk(9)),
    });
  });

  test('an edit of a file that is too long for the log is replayed from its arguments', async () => {
    const [before, after] = ['old', 'new!'].map((word) => `${'line\n'.repeat(4000)}${word}\n`);
    const { place, session, id } = await record({ long: before });
    session.begin('Edit', LATER_MS);
    session.edit('long', before, after, Buffer.from(after), { old_string: 'old', new_string: 'new!' });
    rmSync(place.workspace, { recursive: true });
    expect(await sidesOf(place, id)).toEqual({ long: [before, after] });
  });

  test('a command’s change of a tracked file is found, and a hand edit between turns is nobody’s', async () => {
    const { place, session, id } = await record({ a: 'a0\n', b: 'b0\n' }, { a: 'a1\n', b: 'b1\n' });
    session.begin('Script', LATER_MS);
    session.shell('./script', () => writeDated(join(place.workspace, 'a'), 'a2\n', session.clockMs + 10));
    session.begin('Talk');
    writeDated(join(place.workspace, 'b'), 'mine\n', LATER_MS + MINUTE_MS);
    session.begin('Again', LATER_MS + 2 * MINUTE_MS);
    expect([await sidesOf(place, id, 1), await authorsIn(place, id, 1)]).toEqual([
      { a: ['a1\n', 'a2\n'] },
      { a: 'shell' },
    ]);
    expect(await sidesOf(place, id, 2)).toEqual({});
  });

  test('a subagent’s edits count for the turn in which it ran', async () => {
    const { place, session, id } = await record({});
    session.begin('Delegate', LATER_MS);
    session.call('agent', {}, 'Done.', {});
    expect(await place.gaps(await place.scan(id), 0)).toEqual([{ reason: 'record-missing' }]);
    const child = new ChatWriter(place.home, {
      uuid: randomUUID(),
      title: '',
      workspace: place.workspace,
      atMs: LATER_MS,
    });
    await child.turn({ prompt: 'Task', atMs: LATER_MS + 100, writes: { made: 'new\n' } });
    const log = join(session.transcript, '..', '..', 'subagents', id, 'agent-1.jsonl');
    writeDated(log, '', LATER_MS);
    renameSync(child.transcript, log);
    expect([await authorsIn(place, id), await place.gaps(await place.scan(id), 0)]).toEqual([{ made: 'subagent' }, []]);
  });
});

describe('upkeep', () => {
  test('backups expire by the setting, which can be changed', async () => {
    const { place } = await record({ a: 'a0\n' }, { a: 'a1\n' });
    const daysLeft = async () => Math.round(((await place.list()).sessions[0].expiry.atMs - START_MS) / DAY_MS);
    expect(await daysLeft()).toBe(30);
    const [{ path, text }] = await qwenCode.settings.plan(place.store, { 'general.cleanupPeriodDays': 90 });
    writeFileSync(path, text);
    expect(await daysLeft()).toBe(90);
    await expect(qwenCode.settings.plan(place.store, { 'general.cleanupPeriodDays': 0 })).rejects.toThrow(/an hour/);
  });

  test('backups are a deleted session’s only where its launch record shows that the transcript was here', async () => {
    const { place, session, id } = await record({ a: 'a0\n' }, { a: 'a1\n' });
    rmSync(session.transcript);
    expect((await place.list()).sessions).toMatchObject([{ state: 'deleted' }]);
    expect((await cleanupOf(qwenCode, place, [id])).paths).toEqual([session.backups, runtimeOf(session)]);
    rmSync(runtimeOf(session));
    expect([(await place.list()).sessions, (await cleanupOf(qwenCode, place)).paths]).toEqual([[], []]);
    expect(existsSync(session.backups)).toBe(true);
  });

  test('a session that a live process has open is not cleaned', async () => {
    const { place, session, id } = await record({ a: 'a0\n' }, { a: 'a1\n' });
    writeFileSync(runtimeOf(session), JSON.stringify({ schema_version: 1, pid: process.pid }));
    expect((await place.list()).sessions[0].running).toBe(false);
    writeDated(join(place.store.root, 'sessions', `${process.pid}.json`), 'never read', START_MS);
    expect(await cleanupOf(qwenCode, place, [id])).toEqual({ paths: [], kept: ['running'] });
  });

  test.each([
    ['snapshot', (session) => session.system('file_history_snapshot', { tree: 'abc' })],
    ['launch record', (session) => writeFileSync(runtimeOf(session), '{"schema_version":2}')],
    ['conversation file', (session) => renameSync(session.transcript, `${session.transcript}.db`)],
  ])('a newer %s is named, and nothing is cleaned', async (_, renew) => {
    const { place, session, id } = await record({ a: 'a0\n' }, { a: 'a1\n' });
    renew(session);
    const { sessions, problems } = await place.list();
    const ids = sessions.map(({ nativeId }) => nativeId);
    if (ids.length > 0) problems.push(...(await place.scan(id)).scan.problems);
    expect(problems.map(({ code, file }) => [code, basename(file).startsWith(id)])).toEqual([['unknown-format', true]]);
    expect(await cleanupOf(qwenCode, place, ids)).toEqual({ paths: [], kept: ids.map(() => 'unsupported') });
  });
});

test('a copy for another folder tracks no file outside it', async () => {
  const { place, id } = await record({ a: 'a0\n' }, { a: 'a1\n', '../outside': 'new\n' });
  const { entry, scan } = await place.scan(id);
  const passages = (await qwenCode.continuing.read(place.store, entry, scan.turns)).map((it) => ({ ...it, files: [] }));
  const target = {
    uuid: randomUUID(),
    root: place.store.root,
    workspace: place.workspace,
    folder: join(place.home, 'b'),
  };
  const { files } = qwenCode.continuing.write(passages, { ...target, title: 'Copy', note: '', nowMs: LATER_MS });
  const rows = String(files.at(-1).bytes)
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const snapshots = rows.flatMap(({ systemPayload }) => systemPayload?.snapshots ?? []);
  expect(snapshots.map(({ trackedFileBackups }) => trackedFileBackups)).toEqual([
    { a: expect.objectContaining({ failed: true }) },
  ]);
});
