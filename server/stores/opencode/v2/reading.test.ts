import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { writeDated } from '../../support/building.ts';
import type { Fields } from '../../support/json-fields.ts';
import { sidesOf } from '../../testing/outcomes.ts';
import { MINUTE_MS, START_MS, storeHome } from '../../testing/store-home.ts';
import { openCode } from '../adapter.ts';
import { runSql } from '../testing/store-edits.ts';
import { addRows, toolCall, v2Builder, v2Session } from '../testing/v2-store.ts';

const minute = (count: number) => START_MS + count * MINUTE_MS;

async function recorded(files: Record<string, string> = { a: '0', mine: '0' }) {
  const place = storeHome(openCode, v2Builder, files);
  const script = { uuid: 'one', title: 'Work', workspace: place.workspace, atMs: START_MS };
  const session = v2Session(place.home, script);
  const id = session.nativeId;
  await session.turn({ prompt: 'First', atMs: minute(1), writes: { a: '1' } });
  return {
    ...{ place, id, session, script },
    add: (...rows: Fields[]) => addRows(place.home, id, minute(2), ...rows),
    step: (writes: Record<string, string | null>) => session.step({ prompt: '', atMs: minute(2), writes }),
    turns: async () => (await place.scan(id)).scan.turns,
  };
}

describe('turns', () => {
  test.each<[string, Fields[], string]>([
    [
      'a ! command',
      [
        { type: 'shell', command: 'make' },
        { type: 'synthetic', text: 'Its output' },
      ],
      '!make',
    ],
    ['a task in the background', [{ type: 'synthetic', text: 'The task ended' }], 'The task ended'],
    ['nothing', [], ''],
  ])('that %s wakes are their own, so the one before takes in no edit by hand', async (_, rows, prompt) => {
    const { place, id, add, step, turns } = await recorded();
    writeDated(join(place.workspace, 'mine'), 'by hand', minute(1.5));
    add(...rows, step({ a: '2' }));
    expect((await turns()).map((turn) => turn.prompt)).toEqual(['First', prompt]);
    expect(await sidesOf(place, id, 0)).toEqual({ a: ['0', '1'] });
    expect(await sidesOf(place, id, 1)).toEqual({ a: ['1', '2'] });
  });

  test('go on through a compaction, a notice and a ! command, and end at a prompt typed in mid-run', async () => {
    const { place, id, add, step, turns } = await recorded();
    const before = await place.scan(id);
    add(
      { type: 'user', text: 'Second' },
      { ...step({ a: '2' }), finish: 'tool-calls' },
      { type: 'compaction', status: 'completed', summary: 'So far' },
      { type: 'synthetic', text: 'Go on' },
      { type: 'shell', command: 'date' },
      { ...step({ a: '3' }), finish: 'tool-calls' },
      { type: 'user', text: 'Third' },
      { ...step({ a: '4' }), error: { type: 'aborted' } },
    );
    expect(await turns()).toMatchObject([
      { prompt: 'First' },
      { prompt: 'Second', commands: ['date'], marks: [{ kind: 'compaction', text: 'So far' }] },
      { prompt: 'Third', marks: [{ kind: 'interrupted' }] },
    ]);
    expect((await place.scan(id, before)).scan.turns).toEqual(await turns());
    expect(await sidesOf(place, id, 1)).toEqual({ a: ['1', '3'] });
  });

  test('name an untitled fork, never expire, and are undone from the reverted one on', async () => {
    const { place, id, add, step } = await recorded();
    const [messageID] = add({ type: 'user', text: 'Second' }, step({ a: '2' }));
    runSql(
      place,
      "update session_v2 set title = null, fork_session_id = 'ses_0', revert = ?",
      JSON.stringify({ messageID }),
    );
    const { entry, scan } = await place.scan(id);
    expect(entry.expiry).toEqual({});
    expect(scan.session).toMatchObject({ title: 'First', forkedFrom: 'ses_0' });
    expect(scan.turns.map(({ status }) => status)).toEqual([undefined, 'undone']);
  });

  test('take their calls from session_part where it has them, with a subagent’s and without refused ones', async () => {
    const { place, script, add, turns } = await recorded();
    const child = v2Session(place.home, { ...script, uuid: 'child' });
    await child.turn({ prompt: 'Look', atMs: minute(2), commands: ['npm i left-pad'] });
    const [, stepId] = add(
      { type: 'user', text: 'Second' },
      { type: 'assistant', content: [toolCall('shell', { command: 'stale' })] },
    );
    const refused = { status: 'error', input: { command: 'rm -rf .' }, error: { type: 'permission.rejected' } };
    const calls = [
      toolCall('subagent', {}, '', { sessionID: child.nativeId }),
      { type: 'tool', name: 'shell', state: refused },
    ];
    for (const [ordinal, call] of calls.entries())
      runSql(place, 'insert into session_part values (?, ?, 0, ?)', stepId, ordinal, JSON.stringify(call));
    expect((await turns())[1]?.commands).toEqual(['npm i left-pad']);
  });

  test('are under way while the session says so, unless it has long been silent', async () => {
    const { place, id, add } = await recorded();
    const midTurn = async (at: number) => openCode.midTurn(place.store, (await place.scan(id)).entry, minute(at));
    add({ type: 'shell', command: 'ls' });
    expect(await midTurn(3)).toBeNull();
    runSql(place, 'update session_v2 set time_suspended = ?', minute(2));
    expect(await midTurn(3)).not.toBeNull();
    expect(await midTurn(30)).toBeNull();
  });

  test('of an unknown type are named as such', async () => {
    const { place, id, add } = await recorded();
    add({ type: 'weather' });
    expect((await place.scan(id)).scan.problems).toMatchObject([{ code: 'unknown-format' }]);
  });
});

describe('files', () => {
  test('that git ignores come from the calls, and are new only where the tool says so', async () => {
    const { place, id, add, step } = await recorded();
    const patchText =
      '*** Begin Patch\n*** Add File: p.log\n+one\n+two\n*** Update File: q.log\n*** Move to: r.log\n@@\n-a\n+b\n*** End Patch';
    const content = [
      toolCall('write', { path: 'new.log', content: 'n' }, 'Created file successfully: new.log'),
      toolCall('write', { path: '.env', content: 'K=1' }, 'Wrote file successfully: .env'),
      toolCall('patch', { patchText }),
    ];
    add({ type: 'user', text: 'Second' }, { ...step({}), content });
    expect(await sidesOf(place, id)).toEqual({
      'new.log': ['absent', 'n (from-log-text)'],
      '.env': ['unknown (not-recorded)', 'K=1 (from-log-text)'],
      'p.log': ['unknown (not-recorded)', 'one\ntwo\n (from-log-text)'],
      'q.log': ['unknown (not-recorded)', 'absent (from-log-text)'],
      'r.log': ['unknown (not-recorded)', 'unknown (not-recorded)'],
    });
  });

  test('of a step that was killed are never exact afterwards', async () => {
    const { place, id, add, step } = await recorded();
    const killed = step({ a: '2' });
    add({ type: 'user', text: 'Second' }, { ...killed, snapshot: { start: killed.snapshot.start } });
    expect(await sidesOf(place, id)).toEqual({ a: ['1', '2 (from-log-text)'] });
  });

  test.each(['src', null])('are relative to the top of the work tree, with the path %s', async (path) => {
    const { place, id, add, step } = await recorded({ a: '0', 'src/b': '0' });
    const content = [toolCall('write', { path: 'b', content: '1' })];
    add({ type: 'user', text: 'Second' }, { ...step({ 'src/b': '1' }), content });
    runSql(place, 'update session_v2 set directory = ?, path = ?', join(place.workspace, 'src'), path);
    expect(await sidesOf(place, id)).toMatchObject({ 'src/b': ['0', '1'] });
  });

  test.each(['moved', 'imported'])('stay in the folder where the turn ran, when its session was %s', async (how) => {
    const { place, id, script, add } = await recorded();
    const other = join(place.home, 'other');
    mkdirSync(other);
    const previous = { location: { directory: place.workspace }, subpath: '' };
    if (how === 'moved') add({ type: 'location-switched', location: { directory: other }, previous });
    runSql(place, 'update session_v2 set directory = ?', other);
    const there = v2Session(place.home, { ...script, workspace: other }, id, place.workspace);
    await there.turn({ prompt: 'Second', atMs: minute(3), writes: { b: 'new' } });
    expect(await sidesOf(place, id, 0)).toEqual({ a: ['0', '1'] });
    expect(await sidesOf(place, id, 1)).toEqual({ '../../other/b': ['absent', 'new'] });
  });
});
