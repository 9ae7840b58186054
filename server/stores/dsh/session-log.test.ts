import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { compress } from '@bokuweb/zstd-wasm';
import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { tempFolder } from '../../testing/folders.ts';
import { loadZstd } from '../support/zstd.ts';
import { type LogEvent, toolEvents } from './log-builder.ts';
import { readLog } from './session-log.ts';
import { repeatedFrame } from './testing/damage.ts';
import { mutationsOf, oddJsonOf } from './testing/fuzzing.ts';

const HEADER = '{"type":"session","version":0,"createdAt":1,"cwd":"/work"}\n';
const say = (text: string, kind = 'user'): LogEvent => [
  'user/message',
  { content: [{ type: 'text', text }], source: { kind } },
];
const rows = (events: LogEvent[]) =>
  events.map(([type, data], seq) => `${JSON.stringify({ type, seq, time: 5, data })}\n`).join('');
const turn = (number: number, ...events: LogEvent[]) =>
  rows([
    ['turn/start', { turn: number }],
    ...events,
    say(`Prompt ${number}`),
    ['turn/end', { turn: number, reason: { kind: 'completed' } }],
  ]);
const frame = (text: string) => Buffer.from(compress(Buffer.from(text)));

function logOf(content: string | Buffer[]): string {
  const file = join(tempFolder(), typeof content === 'string' ? 'session.jsonl' : 'session.jsonl.zstd');
  writeFileSync(file, typeof content === 'string' ? content : Buffer.concat(content));
  return file;
}

const read = async (content: string | Buffer[]) => (await readLog(logOf(content))).conversation;

beforeAll(loadZstd);

test('the prompt is the first message that a person wrote, and the title is the last one', async () => {
  const titles: LogEvent[] = ['First', ' Renamed '].map((title) => ['session/title', { title }]);
  const log = await read(
    HEADER + turn(1, say('context', 'plugin'), say('a\u2028b \ud800'), ...titles, ['new/type', {}]),
  );
  expect(log).toMatchObject({ title: 'Renamed', cwd: '/work', problems: [], turns: [{ prompt: 'a\u2028b \ud800' }] });
});

test('calls are sorted into writes, commands and outside tools, and a failed write is none', async () => {
  const { turns } = await read(
    HEADER +
      turn(
        1,
        ...toolEvents('a', 'write', { file_path: 'new.txt', content: '' }, '<content>\nCreated file\n</content>'),
        ...toolEvents('b', 'edit', { file_path: 'failed.txt' }, '', true),
        ['tool/call', { callId: 'c', name: 'edit', arguments: '{"file_path":"failed-in-v4.txt"}' }],
        ['tool/result', { message: { source: { callId: 'c' }, isError: true } }],
        ...toolEvents('d', 'str_replace_editor', { command: 'view', path: 'seen.txt' }),
        ...toolEvents('e', 'pwsh', { command: 'dir' }),
        ...toolEvents('f', 'mcp__db__query', {}),
        ['tool/code-dispatch', { name: 'edit', arguments: { file_path: '/other/coded.txt' } }],
      ),
  );
  expect(turns[0]).toMatchObject({
    commands: [{ text: 'dir' }],
    outsideTools: ['mcp__db__query'],
    writes: [
      { path: '/work/new.txt', existed: false, afterOpaque: false },
      { path: '/other/coded.txt', existed: true, afterOpaque: true },
    ],
  });
});

test('both ways of marking what a fork inherited are understood', async () => {
  const inherited = async (text: string) => (await read(text)).turns.map((each) => each.inherited);
  const second = '{"type":"turn/start","seq":9,"data":{"turn":2}}\n';
  expect(await inherited(HEADER.replace('}', ',"seedLength":3}') + turn(1) + second)).toEqual([true, false]);
  expect(await inherited(HEADER + turn(1) + rows([['session/end-seed', { inherited: true }]]) + second)).toEqual([
    true,
    false,
  ]);
});

test('a log with a byte order mark, CRLF, blank lines, spaces and no last newline reads like a clean one', async () => {
  const clean = HEADER + turn(1, ...toolEvents('a', 'bash', { command: 'ls' }));
  const edited = `\uFEFF${clean.replaceAll('{"type":', '{ "type" : ').trimEnd().replaceAll('\n', '\r\n\r\n')}`;
  expect(await read(edited)).toEqual(await read(clean));
});

test('a row cut short in mid-file is a problem with its line, and the rest is read', async () => {
  const log = await read(`${HEADER}{"type":"assistant/mess\n${turn(1)}`);
  expect(log).toMatchObject({ problems: [{ code: 'bad-line', line: 2 }], turns: [{ prompt: 'Prompt 1' }] });
});

test('a torn last frame is no problem, and is read once it is whole', async () => {
  const last = frame(turn(2));
  const file = logOf([frame(HEADER), frame(turn(1)), last.subarray(0, 20)]);
  const previous = await readLog(file);
  expect(previous.conversation).toMatchObject({ problems: [], turns: [{ number: 1 }] });
  appendFileSync(file, last.subarray(20));
  expect(await readLog(file, { previous })).toEqual(await readLog(file));
  expect((await readLog(file, { previous })).conversation.turns).toHaveLength(2);
});

test('a log that was rewritten is read from its start', async () => {
  const file = logOf([frame(HEADER), frame(turn(1)), frame(turn(2))]);
  const previous = await readLog(file);
  writeFileSync(file, Buffer.concat([frame(HEADER), frame(turn(7))]));
  expect((await readLog(file, { previous })).conversation.turns).toMatchObject([{ number: 7 }]);
});

test.each([
  ['cut short', () => frame(turn(2)).subarray(0, 30), 'bad-line'],
  ['that unpacks past the limit', () => repeatedFrame(1000), 'line-too-long'],
])('a frame %s in mid-file costs only itself', async (_name, middle, code) => {
  const log = await read([frame(HEADER), frame(turn(1)), middle(), frame(turn(3))]);
  expect(log).toMatchObject({ problems: [{ code }], turns: [{ number: 1 }, { number: 3 }] });
});

test('frames that straddle the reading window, or outgrow it, are all read', async () => {
  const noise = (seed: number, length: number) =>
    Buffer.from(Array.from({ length }, (_, at) => Math.sin(seed + at * at) * 1e6)).toString('base64');
  const lengths = [700_000, 700_000, 1_500_000, 10];
  const log = await read([
    frame(HEADER),
    ...lengths.map((length, at) => frame(turn(at + 1, ['noise', { text: noise(at, length) }]))),
  ]);
  expect(log.problems).toEqual([]);
  expect(log.turns).toHaveLength(lengths.length);
});

test('no damage to the bytes or to the fields of a row stops the reading, or costs an earlier turn', async () => {
  const events = [
    ...toolEvents('a', 'write', { file_path: 'a', content: 'x' }),
    ...toolEvents('b', 'bash', { command: 'ls' }),
  ];
  const tail = turn(2, ...events) + turn(3);
  const oddRows = oddJsonOf(`[${tail.trim().split('\n')}]`).map((json) =>
    frame(
      JSON.parse(json)
        .map((row: unknown) => `${JSON.stringify(row)}\n`)
        .join(''),
    ),
  );
  const oddFrames = mutationsOf(Buffer.concat([frame(tail), frame(turn(4))]));
  const file = logOf([]);
  const start = frame(HEADER + turn(1));
  await fc.assert(
    fc.asyncProperty(fc.oneof(oddRows, oddFrames), async (damaged) => {
      writeFileSync(file, Buffer.concat([start, damaged]));
      const { turns, problems } = (await readLog(file, { keepsEdits: true })).conversation;
      expect(turns[0]?.prompt).toBe('Prompt 1');
      expect(problems.map(({ code }) => code)).not.toContain('cannot-read');
    }),
    { numRuns: 600 },
  );
});
