import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Chat, isShown } from './chat.ts';
import { loggedEditOf } from './rows.ts';

const ROW = { file: 'chat.jsonl', range: [0, 0] as [number, number] };
const user = (id: string, ...texts: string[]) => ({ id, type: 'user', content: texts.map((text) => ({ text })) });
const reply = (id: string, ...toolCalls: object[]) => ({ id, type: 'gemini', model: 'm', content: 'Done.', toolCalls });
const edit = (path: string, status = 'success') => ({ name: 'replace', status, args: { file_path: path } });
const shell = (command: string, more = {}) => ({
  name: 'run_shell_command',
  status: 'success',
  args: { command },
  ...more,
});
const copy = (id: string, part: object = { text: 'Done.' }) => ({ id, type: 'gemini', content: [part] });
const editCopy = (id: string) => copy(id, { functionCall: { name: 'replace' } });
const remove = (...removeIds: string[]) => ({ $patch: { removeIds } });
const CONTEXT = '<session_context>\nToday\n</session_context>';
const THREE_TURNS = ['one', 'two', 'three'].flatMap((text, n) => [user(`u${n}`, text), reply(`g${n}`, edit(text))]);
const THEIR_IDS = THREE_TURNS.map(({ id }) => id);

function replay(...rows: object[]) {
  const chat = new Chat();
  for (const row of rows) chat.add({ ...row }, ROW);
  return chat.state;
}

/** Each turn as `parent>id prompt [calls] flags`. */
function outline(...rows: object[]): string[] {
  const { turns } = replay(...rows);
  return turns.filter(isShown).map(({ id, parent, prompt, calls, abandoned, undoneBy, marks }) => {
    const flags = [abandoned && 'abandoned', undoneBy && 'undone', ...marks.map(({ kind }) => kind)].filter(Boolean);
    const names = calls.map((call) => call.path ?? call.command ?? call.outsideTool);
    return [`${turns[parent]?.id ?? ''}>${id}`, prompt, `[${names}]`, ...flags].join(' ');
  });
}

test('only what the user typed starts a turn', () => {
  expect(
    outline(
      user('c', CONTEXT),
      { id: 'u', type: 'user', content: 'as a string' },
      { id: 'r', type: 'user', content: [{ functionResponse: {} }] },
      user('p', 'Please continue.'),
      user('h', '<hook_context>x</hook_context>'),
      { ...user('f', 'read @a', '--- Content from referenced files ---'), displayContent: [{ text: 'read @a' }] },
      user('t', 'I ran the following shell command:\n```sh\nmake\n```\n\nThis produced'),
      user('s', '/src/a.ts is broken'),
      reply('g', edit('a.ts')),
      user('q', '/quit'),
    ),
  ).toEqual(['>u as a string []', 'u>f read @a []', 'f>t !make [make]', 't>s /src/a.ts is broken [a.ts]']);
});

test('a repeated id replaces the message, and refused calls do not count', () => {
  const refused = { status: 'cancelled', result: [{ error: '[Operation Cancelled] Reason: User denied execution.' }] };
  const rows = [
    user('u', 'go'),
    reply('g', edit('a', 'scheduled'), shell('rm x', { status: 'scheduled' })),
    reply('g', edit('a'), shell('rm x', refused), edit('b', 'cancelled'), shell('make', { status: 'error' }), {
      name: 'mcp_db_query',
    }),
  ];
  expect(outline(...rows)).toEqual(['>u go [a,make,mcp_db_query]']);
  expect(replay(...rows).isMidTurn).toBe(true);
  expect(replay(...rows, remove('g')).isMidTurn).toBe(false);
  expect(outline(...rows, remove('g'))).toEqual(outline(...rows));
});

test.each([
  ['$rewindTo', { $rewindTo: 'u1' }],
  ['removeIds', remove(...THEIR_IDS.slice(2))],
  ['a new list of messages', { $set: { messages: THREE_TURNS.slice(0, 2) } }],
])('%s leaves the later turns as a branch', (_, row) => {
  expect(outline(...THREE_TURNS, row, user('u3', 'four'))).toEqual([
    '>u0 one [one]',
    'u0>u1 two [two] abandoned',
    'u1>u2 three [three] abandoned',
    'u0>u3 four []',
  ]);
});

test('a compaction abandons nothing, and its copies are no new turns', () => {
  const copies = [user('s', '<state_snapshot>x</state_snapshot>'), copy('ack'), user('c2', 'three'), copy('d2')];
  expect(outline(...THREE_TURNS, ...copies, remove(...THEIR_IDS), user('u3', 'four'))).toEqual([
    '>u0 one [one]',
    'u0>u1 two [two]',
    'u1>u2 three [three] compaction',
    'u2>u3 four []',
  ]);
});

test('/restore undoes the turns from its edit on, and the replayed edit is a turn of its own', () => {
  const copies = [user('c0', CONTEXT, 'one'), editCopy('d0'), user('c1', 'two'), editCopy('d1')];
  expect(outline(...THREE_TURNS, ...copies, remove(...THEIR_IDS), reply('again', edit('two')))).toEqual([
    '>u0 one [one]',
    'u0>u1 two [two] abandoned undone',
    'u1>u2 three [three] abandoned undone',
    'u0>c1 two [two]',
  ]);
});

test('no rows crash the replay or make a loop of parents, and resuming anywhere changes nothing', () => {
  const any = fc.jsonValue({ maxDepth: 1 });
  const id = fc.constantFrom('a', 'b', 'c', 'd', 'e', 'f', '__proto__');
  const call = fc.oneof(
    any,
    fc.record({
      name: fc.constantFrom('replace', 'run_shell_command'),
      status: fc.constant('success'),
      args: any,
      resultDisplay: any,
    }),
    fc.constant(edit('x')),
  );
  const message = fc.oneof(
    fc.tuple(id, fc.constantFrom('one', 'two', '/x', CONTEXT, '</state_snapshot>')).map((it) => user(...it)),
    fc.tuple(id, fc.array(call, { maxLength: 2 })).map(([name, calls]) => reply(name, ...(calls as object[]))),
    id.map((name) => copy(name)),
    id.map(editCopy),
    fc.record({ id, type: fc.constantFrom('user', 'gemini', 'info'), content: any, toolCalls: any, timestamp: any }),
  );
  const row = fc.oneof(
    { arbitrary: message, weight: 6 },
    fc.record({ $rewindTo: id }),
    fc.record({ $patch: fc.oneof(any, fc.record({ removeIds: fc.array(id), orderIds: fc.array(id) })) }),
    fc.record({ $set: fc.oneof(any, fc.record({ messages: fc.array(message) })) }),
  );
  fc.assert(
    fc.property(fc.array(row, { minLength: 8, maxLength: 30 }), fc.nat(30), call, (rows, cut, oneCall) => {
      loggedEditOf(oneCall);
      const whole = replay(...rows);
      expect(whole.turns.filter(({ parent }, index) => parent >= index)).toEqual([]);
      const resumed = new Chat(JSON.parse(JSON.stringify(replay(...rows.slice(0, cut)))));
      for (const later of rows.slice(cut)) resumed.add({ ...later }, ROW);
      expect(resumed.state).toEqual(whole);
    }),
    { numRuns: 2000 },
  );
});
