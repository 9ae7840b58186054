import { appendFileSync, copyFileSync, readFileSync, renameSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { tempFolder } from '../../testing/folders.ts';
import { writeDated } from '../support/building.ts';
import { authorsIn, recorder, sidesOf } from '../testing/outcomes.ts';
import { MINUTE_MS, START_MS, type StoreHome } from '../testing/store-home.ts';
import { geminiCli } from './adapter.ts';
import { geminiCliBuilder } from './builder.ts';
import { projectHashOf } from './projects.ts';
import { appendRows, chatFileOf, historyOf, tmpOf } from './testing/store-edits.ts';

const recorded = recorder(geminiCli, geminiCliBuilder);
const rowsOf = (file: string) =>
  readFileSync(file, 'utf8')
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
const at = (minutes: number) => new Date(START_MS + minutes * MINUTE_MS).toISOString();

/** A turn half a minute after the builder's first, with these calls and no snapshot of its own. */
function turnRows(...calls: object[]): object[] {
  const steps = calls.map((call, index) => {
    const timestamp = at(1.5 + index / 20);
    return {
      id: `g${index}`,
      type: 'gemini',
      timestamp,
      content: '',
      toolCalls: [{ status: 'success', timestamp, ...call }],
    };
  });
  return [{ id: 'u', type: 'user', timestamp: at(1.4), content: 'By hand' }, ...steps];
}

const logged = ({ workspace }: StoreHome, name: string, path: string, originalContent: string, newContent: string) => ({
  name,
  resultDisplay: { filePath: join(workspace, path), originalContent, newContent, isNewFile: false },
});
const shell = (command: string) => ({ name: 'run_shell_command', args: { command } });

afterEach(() => vi.unstubAllEnvs());

test('follows GEMINI_CLI_HOME, and has a second root for the macOS sandbox', () => {
  expect(geminiCli.locate({ home: 'C:\\Users\\a', variables: {}, platform: 'win32' })).toEqual([
    'C:\\Users\\a\\.gemini',
  ]);
  const roots = geminiCli.locate({ home: '/Users/a', variables: { GEMINI_CLI_HOME: '/g' }, platform: 'darwin' });
  expect(roots).toEqual(['/g/.gemini', '/g/.cache/.gemini']);
});

describe('what the log loses', () => {
  test('comes back from a snapshot that matches: mixed line endings and other encodings', async () => {
    const { place, id } = await recorded({ mixed: 'a\r\nb\n', gbk: Buffer.from([0xff, 10]), x: '0' }, { x: '1' });
    const calls = [
      logged(place, 'replace', 'mixed', 'a\nb\n', 'a\nc\n'),
      logged(place, 'write_file', 'gbk', '\uFFFD\n', 'new'),
    ];
    appendRows(place, id, ...turnRows(...calls));
    expect(await sidesOf(place, id)).toEqual({
      mixed: ['a\r\nb\n', 'a\r\nc\r\n'],
      gbk: ['\xff\n (may-include-earlier-edits)', 'new'],
    });
  });

  test('is otherwise taken from the workspace, and labelled unless the file is as the turn left it', async () => {
    const { place, id } = await recorded({ crlf: '0\r\n', lf: '0\n' }, { crlf: '1\r\n', lf: '1\n' });
    rmSync(historyOf(place), { recursive: true });
    expect(await sidesOf(place, id)).toEqual({ crlf: ['0\r\n (from-log-text)', '1\r\n'], lf: ['0\n', '1\n'] });
    writeFileSync(join(place.workspace, 'lf'), 'later\n');
    expect((await sidesOf(place, id)).lf).toEqual(['0\n (from-log-text)', '1\n (from-log-text)']);
  });

  test('is not vouched for by a snapshot that attributes may have converted', async () => {
    const { place, id } = await recorded({ '.gitattributes': '* text=auto\n', a: '0\n' }, { a: '1\n' });
    writeFileSync(join(place.workspace, 'a'), '1\r\n');
    expect((await sidesOf(place, id)).a).toEqual(['0\r\n (git-filters)', '1\r\n (from-log-text)']);
  });

  test('is rebuilt for write_file, for a replace that creates, and for a new file on Windows', async () => {
    const { place, id } = await recorded({});
    const created = {
      name: 'replace',
      args: { file_path: 'new', old_string: '', new_string: 'n' },
      resultDisplay: 'Created new',
    };
    const onWindows = {
      name: 'write_file',
      resultDisplay: { filePath: 'C:\\w\\a', newContent: 'a\n', isNewFile: true },
    };
    appendRows(place, id, ...turnRows(logged(place, 'write_file', 'a', '0\r\n', '1\n'), created, onWindows));
    expect(Object.values(await sidesOf(place, id))).toEqual([
      ['0\r\n', '1\r\n'],
      ['absent', 'n (from-log-text)'],
      ['absent', 'a\r\n'],
    ]);
  });

  test('is all that is lost without git, which the listing says', async () => {
    const { place, id } = await recorded({ a: '0\r\n' }, { a: '1\r\n' });
    vi.stubEnv('PATH', tempFolder());
    expect(await place.list()).toMatchObject({ complete: true, problems: [{ code: 'git-missing' }] });
    expect(await sidesOf(place, id)).toEqual({ a: ['0\r\n (from-log-text)', '1\r\n'] });
  });
});

describe('shell commands', () => {
  test('weaken the sides that they may have touched, until the next snapshot agrees', async () => {
    const { place, id, turn } = await recorded({ a: '0', x: '0' }, { x: '1' });
    appendRows(place, id, ...turnRows(shell('make'), logged(place, 'write_file', 'a', '0', '1'), shell('make')));
    expect((await sidesOf(place, id)).a).toEqual(['0 (shell-ran-before)', '1 (shell-ran-after)']);
    writeFileSync(join(place.workspace, 'a'), '1');
    await turn({ x: '2' });
    expect((await sidesOf(place, id, 1)).a).toEqual(['0 (shell-ran-before)', '1']);
  });

  test('get the files that they name from the snapshots around them, and not the user’s own', async () => {
    const { place, id, turn } = await recorded(
      { old: 'o', bin: '\0', mine: '0' },
      { x: '1', old: null, bin: '\0\x01' },
    );
    expect((await sidesOf(place, id)).old).toEqual(['o (may-include-earlier-edits)', 'absent (from-workspace)']);
    writeFileSync(join(place.workspace, 'mine'), 'by hand');
    await turn({ x: '2' });
    expect(await sidesOf(place, id, 0)).toEqual({
      x: ['absent', '1'],
      old: ['o (may-include-earlier-edits)', 'absent (may-include-later-edits)'],
      bin: ['\0 (may-include-earlier-edits)', '\0\x01 (may-include-later-edits)'],
    });
  });

  test('do not own a file that they only run, and that changed before a later snapshot', async () => {
    const { place, id, turn } = await recorded({ a: '0', b: '0', x: '0' }, { x: '1' });
    appendRows(place, id, ...turnRows(shell('sed -i s/0/1/ a && node b')));
    for (const name of ['a', 'b']) writeFileSync(join(place.workspace, name), '1');
    await turn({ x: '2' });
    expect(await authorsIn(place, id, 1)).toEqual({ a: 'shell', b: 'unknown' });
  });

  test('list a file that no snapshot has, say what may be missing, and weaken nothing by reading', async () => {
    const { place, id } = await recorded({ a: '0', x: '0' }, { x: '1' });
    const edit = logged(place, 'write_file', 'a', '0', '1');
    appendRows(place, id, ...turnRows(shell('ls'), edit, shell('git stash; rm ignored.txt')));
    const sides = await sidesOf(place, id, 1);
    expect([sides.a?.[0], sides['ignored.txt']]).toEqual(['0', ['unknown (shell-only)', 'absent']]);
    expect(await place.gaps(await place.scan(id), 1)).toEqual([{ reason: 'writing-command', command: 'git stash' }]);
  });

  test('list a file once where Windows has the workspace in lower case', async () => {
    const { place, id, turn } = await recorded({ a: '0', x: '0' }, { x: '1' });
    const edit = {
      name: 'write_file',
      resultDisplay: { filePath: 'C:\\Shop\\a', originalContent: '0', newContent: '1' },
    };
    appendRows(place, id, ...turnRows(edit, shell('prettier --write a')));
    writeFileSync(join(place.workspace, 'a'), '1');
    await turn({ x: '2' });
    for (const folder of [tmpOf(place), historyOf(place)]) writeFileSync(join(folder, '.project_root'), 'c:\\shop');
    expect((await place.scan(id)).scan.turns[1]?.paths).toEqual(['C:\\Shop\\a']);
  });

  test('that remove a file offer its last known content, without any snapshot', async () => {
    const { place, id } = await recorded({}, { a: '1' }, { a: null });
    rmSync(historyOf(place), { recursive: true });
    expect(await sidesOf(place, id)).toEqual({ a: ['1 (last-known-content)', 'absent (from-workspace)'] });
  });
});

describe('the files of a chat', () => {
  test('read the same as Windows saves them, and a bad line is a problem with its number', async () => {
    const { place, id } = await recorded({ a: '0' }, { a: '1' });
    const file = chatFileOf(place, id);
    const spaced = rowsOf(file).map((row) =>
      JSON.stringify(Object.fromEntries(Object.entries(row).reverse()), null, 1).replaceAll('\n', ''),
    );
    writeFileSync(file, `\uFEFF${spaced.join('\r\n\r\n')}`);
    writeFileSync(join(tmpOf(place), '.project_root'), `\uFEFF${place.workspace}\r\n`);
    expect((await place.scan(id)).scan).toMatchObject({
      session: { title: 'Work', workspace: place.workspace },
      problems: [],
    });
    expect(await sidesOf(place, id)).toEqual({ a: ['0', '1'] });
    appendFileSync(file, '\r\n{"cut\r\n');
    expect((await place.scan(id)).scan.problems).toMatchObject([{ code: 'bad-line', line: spaced.length * 2 }]);
  });

  test.each([
    ['lines that end in CR alone', (text) => text.replaceAll('\n', '\r')],
    ['nothing but zeros', (text) => '\0'.repeat(text.length)],
  ])('with %s are a problem, not an empty chat', async (_, damage) => {
    const { place, id } = await recorded({ a: '0' }, { a: '1' });
    const file = chatFileOf(place, id);
    writeFileSync(file, damage(readFileSync(file, 'utf8')));
    const { sessions } = await place.list();
    expect(sessions.map(({ state }) => state)).toEqual(['live']);
    const { scan } = await place.scan(sessions[0].nativeId);
    expect(scan.problems).toMatchObject([{ code: 'bad-line', file, line: 1 }]);
  });

  test('with messages of an unknown type say so, once', async () => {
    const { place, id } = await recorded({ a: '0' }, { a: '1' }, { a: '2' });
    const file = chatFileOf(place, id);
    writeFileSync(file, readFileSync(file, 'utf8').replaceAll('"type":"gemini"', '"type":"Gemini"'));
    expect((await place.scan(id)).scan.problems).toEqual([
      { code: 'unknown-format', file, detail: expect.stringContaining('"Gemini"') },
    ]);
  });

  test('are merged: an older copy under the hashed name, a second file with no header, and a subagent', async () => {
    const { place, id } = await recorded({ a: '0' }, { a: '1' });
    const file = chatFileOf(place, id);
    const [header, ...rows] = rowsOf(file);
    const older = join(place.store.root, 'tmp', projectHashOf(place.workspace), 'chats', basename(file, 'l'));
    writeDated(older, JSON.stringify({ ...header, messages: rows.filter((row) => row.id) }, null, 2), START_MS);
    const lines = (values: object[]) => values.map((row) => `${JSON.stringify(row)}\n`).join('');
    const [prompt = {}, step = {}] = turnRows(logged(place, 'write_file', 'b', '0', '1'));
    writeDated(
      join(tmpOf(place), 'chats', `session-2999-01-01T00-00-${id.slice(0, 8)}.jsonl`),
      lines([prompt]),
      START_MS,
    );
    writeDated(
      join(tmpOf(place), 'chats', id, 'sub.jsonl'),
      lines([{ sessionId: 'sub', kind: 'subagent' }, step]),
      START_MS,
    );
    expect((await place.list()).sessions).toHaveLength(1);
    const indexed = await place.scan(id);
    expect(indexed.scan.turns.map((turn) => turn.prompt)).toEqual(['Turn 1', 'By hand']);
    expect(await place.changes(indexed, indexed.scan.turns[1])).toMatchObject([{ changedBy: 'subagent' }]);

    for (const gone of [tmpOf(place), historyOf(place), join(place.store.root, 'projects.json')])
      rmSync(gone, { recursive: true });
    expect((await place.scan(id)).scan.session?.workspace).toBe(place.workspace);
    expect(await sidesOf(place, id)).toEqual({ a: ['0', '1'] });
  });

  test('are read again when they were rewritten, and are no session when nothing was typed', async () => {
    const { place, id } = await recorded({}, { a: '1' });
    const first = await place.scan(id);
    writeFileSync(chatFileOf(place, id), `${JSON.stringify({ sessionId: id })}\n`);
    expect((await place.scan(id, first)).scan).toMatchObject({ session: null, turns: [] });
  });

  test('are not scanned again for snapshots that other sessions take later', async () => {
    const { place, id } = await recorded({}, { a: '1' });
    const other = await place.startSession('Other', START_MS + 5 * MINUTE_MS);
    const fingerprintAfter = async (minutes: number) => {
      await other.turn({ prompt: 'More', atMs: START_MS + minutes * MINUTE_MS, writes: { a: `${minutes}` } });
      return (await place.scan(id)).entry.fingerprint;
    };
    expect(await fingerprintAfter(6)).toBe(await fingerprintAfter(7));
  });
});

describe('a deleted session', () => {
  test('is named by its typed lines, and shows what the snapshots have of it', async () => {
    const { place, id, session } = await recorded({ a: '0' }, { a: '1' }, { b: '1' });
    await session.delete();
    const lines = JSON.parse(readFileSync(join(tmpOf(place), 'logs.json'), 'utf8'));
    writeFileSync(
      join(tmpOf(place), 'logs.json'),
      JSON.stringify([...lines, { ...lines[0], sessionId: 'idle', message: '/quit', timestamp: at(9) }]),
    );
    expect((await place.list()).sessions).toMatchObject([
      { nativeId: id, state: 'deleted', deletedBecause: 'log-gone' },
    ]);
    expect((await place.scan(id)).scan.turns).toMatchObject([
      { prompt: 'Turn 1', standIn: true },
      { prompt: 'Turn 2' },
    ]);
    expect(await sidesOf(place, id, 0)).toEqual({
      a: ['0 (may-include-earlier-edits)', '1 (may-include-later-edits)'],
    });
  });

  test('is not made of a link to an unmounted disk, or of a missing tmp', async () => {
    const { place } = await recorded({}, { a: '1' });
    const chats = join(tmpOf(place), 'chats');
    renameSync(chats, join(place.home, 'unplugged'));
    symlinkSync(join(place.home, 'disk'), chats, 'junction');
    expect(await place.list()).toMatchObject({
      complete: false,
      sessions: [],
      problems: [{ code: 'cannot-list', file: chats }],
    });
    rmSync(join(place.store.root, 'tmp'), { recursive: true });
    expect(await place.list()).toMatchObject({ found: true, complete: false, sessions: [] });
  });
});

test('a damaged repository is a listed problem, and the chat still reads', async () => {
  const { place, id } = await recorded({ a: '0' }, { a: '1' });
  copyFileSync(join(historyOf(place), '.project_root'), join(historyOf(place), '.git', 'HEAD'));
  expect((await place.list()).problems).toMatchObject([{ code: 'cannot-read' }]);
  expect(await sidesOf(place, id)).toEqual({ a: ['0', '1'] });
});
