import { join } from 'node:path';
import { expect, test } from 'vitest';
import { listSessions } from '../../../shared/api/history.ts';
import { putRoots } from '../../../shared/api/roots.ts';
import { tempFolder } from '../../testing/folders.ts';
import { runningApp } from '../../testing/running-app.ts';
import { LogBuilder, type LogEvent, toolEvents } from '../dsh/log-builder.ts';
import { logOf, rewriteLog } from '../dsh/testing/damage.ts';
import { editByHand, minute, sessionScript } from '../dsh/testing/plans.ts';
import { recorded as recordedByRewind, switchToSqlite } from '../dsh-rewind/testing/recorded.ts';
import { registry } from '../registry.ts';
import { writeDated } from '../support/building.ts';
import { authorsIn, sidesOf } from '../testing/outcomes.ts';
import { storeHome } from '../testing/store-home.ts';
import { dshLog } from './adapter.ts';
import { dshLogBuilder } from './builder.ts';

function read(path: string, ...lines: string[]): LogEvent[] {
  const shown = lines.map((line, at) => `${at + 1}: ${line}\n`).join('');
  return toolEvents(
    'r',
    'read',
    { file_path: path },
    `<content>\n${shown}\n(End of file - total ${lines.length} lines)\n</content>`,
  );
}
const edit = (path: string, from: string, to: string, failed = false) =>
  toolEvents('e', 'edit', { file_path: path, old_string: from, new_string: to }, '', failed);
const write = (path: string, content: string, verb = 'Created', diffs: object[] = []) =>
  toolEvents('w', 'write', { file_path: path, content }, `<content>\n${verb} file\n</content>`, false, { diffs });
const bash = (command: string, output = '') => toolEvents('b', 'bash', { command }, output);

async function recorded(files: Record<string, string> = {}) {
  const place = storeHome(dshLog, dshLogBuilder, files);
  const log = await LogBuilder.open(place.home, sessionScript(place, 'Work', 0));
  let number = 0;
  /** `left` is what the calls leave on disk. */
  function turn(calls: LogEvent[][], left: Record<string, string | null> = {}) {
    const atMs = minute(++number);
    log.startTurn(number, { prompt: 'Go', atMs });
    for (const [at, events] of calls.entries()) log.append(events, atMs + at);
    for (const [path, text] of Object.entries(left))
      writeDated(join(place.workspace, path), text, atMs + calls.length - 1);
    log.endTurn(number, atMs + calls.length);
  }
  return { place, log, turn, sides: (at: number) => sidesOf(place, log.id, at) };
}

test('a read that agrees with an earlier write makes an edit exact, with the line endings that DSH gives it', async () => {
  const { turn, sides } = await recorded();
  turn([write('a', '\uFEFFone\r\ntwo\r\nend\n')]);
  turn([read('a', 'one', 'two', 'end'), edit('a', 'two', '$&'), edit('a', 'one', 'never', true)]);
  const first = '\xEF\xBB\xBFone\r\ntwo\r\nend\n';
  expect(await sides(0)).toEqual({ a: ['absent', first] });
  expect(await sides(1)).toEqual({ a: [first, 'one\r\n$&\r\nend\r\n'] });
});

test('text that only the log has is inferred, and takes its last newline from the workspace', async () => {
  const { place, turn, sides } = await recorded();
  turn([read('a', 'x', 'y'), edit('a', 'x', 'z')], { a: 'z\ny' });
  expect(await sides(0)).toEqual({ a: ['x\ny (from-log-text)', 'z\ny'] });
  editByHand(place, 'a', 'mine', 5);
  expect(await sides(0)).toEqual({ a: ['x\ny (from-log-text)', 'z\ny (from-log-text)'] });
});

test('an edit by hand between turns belongs to neither', async () => {
  const { turn, sides } = await recorded();
  turn([write('a', 'one\n')]);
  turn([read('a', 'one', 'mine'), edit('a', 'one', 'two')], { a: 'two\nmine\n' });
  expect(await sides(0)).toEqual({ a: ['absent', 'one\n'] });
  expect(await sides(1)).toEqual({ a: ['one\nmine\n (from-log-text)', 'two\nmine\n'] });
});

test('what a write replaced comes from its hunks only where they fit in one place, and never from a cut read', async () => {
  const { turn, sides } = await recorded();
  const hunks = [{ oldText: 'old\nb', newText: 'a\nb' }];
  turn([
    write('one', 'top\na\nb\nend\n', 'Updated', hunks),
    write('two', 'a\nb\na\nb\n', 'Updated', hunks),
    read('cut', 'x... (line truncated to 1 chars)'),
    write('cut', 'y\n', 'Updated'),
  ]);
  expect(Object.values(await sides(0)).map(([before]) => before)).toEqual([
    'top\nold\nb\nend\n (from-log-text)',
    'unknown (not-recorded)',
    'unknown (not-recorded)',
  ]);
});

test('a command names its files, a failed one proves nothing, and an unknown one is a gap', async () => {
  const { place, log, turn, sides } = await recorded();
  turn([write('a', 'a\n'), write('b', 'b\n')]);
  turn([bash('rm a'), bash('rm b', '[exit code: 1]')]);
  turn([write('c', 'c\n'), bash('make')]);
  expect(await sides(1)).toEqual({
    a: ['a\n (last-known-content)', 'absent'],
    b: ['b\n (last-known-content)', expect.stringContaining('unknown')],
  });
  expect((await sides(2)).c).toEqual(['absent', 'c\n (shell-ran-after)']);
  expect(await place.gaps(await place.scan(log.id), 2)).toEqual([{ reason: 'unknown-command', command: 'make' }]);
});

test('a write that DSH was killed in is never exact', async () => {
  const { turn, sides } = await recorded({ a: 'old' });
  turn([write('a', 'new').slice(0, 1)]);
  expect((await sides(0)).a ?? []).not.toContain('new');
});

test('a subagent’s writes count for the turn in which it ran, and it is no session', async () => {
  const { place, log, turn, sides } = await recorded();
  const [call, result] = toolEvents('s', 'subagent', {}) as [LogEvent, LogEvent];
  turn([[call], [], [result]]);
  const header = { origin: 'subagent', parentSession: log.id };
  const subagent = await LogBuilder.open(place.home, sessionScript(place, 'Help', 1), header);
  subagent.startTurn(1, { prompt: 'Help', atMs: minute(1) + 1 });
  subagent.append(write('a', 'a\n'), minute(1) + 1);
  expect((await place.list()).sessions.map(({ nativeId }) => nativeId)).toEqual([log.id]);
  expect((await sides(0)).a?.[1]).toBe('a\n');
  expect(await authorsIn(place, log.id)).toEqual({ a: 'subagent' });
});

test('a log of a newer format is named as such, and nothing from it is exact', async () => {
  const { place, log, turn, sides } = await recorded();
  turn([write('a', 'a\n')]);
  const file = logOf(place, log.id);
  rewriteLog(
    file,
    (row) => row.type === 'session' && Object.assign(row, { version: 5 }),
    file.replace('.jsonl', '.v5.jsonl'),
  );
  expect((await place.list()).problems).toMatchObject([
    { code: 'unknown-format', detail: expect.stringContaining('newer') },
  ]);
  expect((await sides(0)).a?.filter((side) => !side.endsWith(')'))).toEqual([]);
});

test.each(['dsh-dock', 'dsh-rewind', 'dsh-snapshots'])(
  'a session that %s has recorded is left to it',
  async (source) => {
    const { place, log, turn } = await recorded();
    turn([write('a', 'a\n')]);
    const plugin = registry.find(({ adapter }) => adapter.info.source === source);
    const covered = await (await plugin?.loadBuilder())?.startSession(place.home, sessionScript(place, 'Covered', 2));
    await covered?.turn({ prompt: 'Edit', atMs: minute(3), writes: { b: 'b' } });
    const theirs = await plugin?.adapter.list({ ...place.store, source }, Date.now());
    expect(theirs?.sessions.map(({ nativeId }) => nativeId)).toEqual([covered?.nativeId]);
    expect((await place.list()).sessions.map(({ nativeId }) => nativeId)).toEqual([log.id]);
    log.delete();
    expect(await place.list()).toMatchObject({ found: false, problems: [] });
  },
);

test('a session whose records are in a database that was named for the plugin alone is listed once', async () => {
  const { place, edit } = await recordedByRewind();
  edit(1, { a: 'a1' });
  switchToSqlite(place).close();
  const app = await runningApp({ home: place.home, dataDir: tempFolder() });
  const sources = async () => (await app.api.all(listSessions)).map(({ source }) => source);
  expect(await sources()).toEqual(['dsh-log']);
  const { root: path, source, options } = place.store;
  await app.api.call(putRoots, { body: { roots: [{ path, source, options, pathMap: [] }] } });
  await app.rescan();
  expect(await sources()).toEqual(['dsh-rewind']);
});
