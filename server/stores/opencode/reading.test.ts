import { chmodSync, copyFileSync, readFileSync, renameSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import Database from 'better-sqlite3';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { objectIdOf } from '../../git/objects.ts';
import { SnapshotWriter } from '../../git/snapshot-writer.ts';
import { tempFolder } from '../../testing/folders.ts';
import { hasModes } from '../../testing/system.ts';
import type { ScannedTurn } from '../store.ts';
import { writeDated } from '../support/building.ts';
import { recorder, sidesOf } from '../testing/outcomes.ts';
import { MINUTE_MS, START_MS } from '../testing/store-home.ts';
import { openCode, openCodeProfile } from './adapter.ts';
import { openCodeBuilder } from './builder.ts';
import { takeInventory } from './inventory.ts';
import { addPart, databaseFile, downgrade, gitDirOf, removeObject, runSql } from './testing/store-edits.ts';
import type { Locator } from './turn-draft.ts';

const recorded = recorder(openCode, openCodeBuilder);
const blobId = (text: string) => objectIdOf('blob', Buffer.from(text));
const tool = (name: string, input: object, metadata = {}) => ({
  type: 'tool',
  tool: name,
  state: { status: 'completed', input, metadata },
});

afterEach(() => vi.unstubAllEnvs());

test('is in the XDG folder on every system, and follows its variables', () => {
  const machine = { home: 'C:\\Users\\李', variables: {}, platform: 'win32' } as const;
  expect(openCode.locate(machine)).toEqual(['C:\\Users\\李\\.local\\share\\opencode']);
  const variables = { XDG_DATA_HOME: '/data', OPENCODE_DB: 'work.db' };
  expect(openCode.locate({ home: '/Users/a', variables, platform: 'darwin' })).toEqual(['/data/opencode']);
  expect(openCode.defaultOptions?.({ ...machine, variables })).toEqual({ database: 'work.db' });
});

describe('the database', () => {
  test('is read with its write-ahead log, which stays as it was', async () => {
    const { place, id } = await recorded({ a: '0' }, { a: '1' });
    await place.list();
    const agent = new Database(databaseFile(place));
    onTestFinished(() => void agent.close());
    agent.exec("update session set title = 'Renamed', time_archived = 1");
    const files = () => ['', '-wal'].map((suffix) => readFileSync(databaseFile(place) + suffix).toString('latin1'));
    const before = files();
    expect(await place.scan(id)).toMatchObject({
      entry: { state: 'archived' },
      scan: { session: { title: 'Renamed' } },
    });
    expect(files()).toEqual(before);
    expect(before[0]).not.toContain('Renamed');
  });

  test.runIf(hasModes)('is read in a folder that cannot be written to', async () => {
    const { place, id } = await recorded({ a: '0' }, { a: '1' });
    // Root may write anywhere, so it looks as nobody.
    const isRoot = process.geteuid?.() === 0;
    chmodSync(place.home, 0o755);
    chmodSync(place.store.root, 0o555);
    if (isRoot) process.seteuid?.(65_534);
    try {
      expect(takeInventory(openCodeProfile, place.store)).toMatchObject({
        problems: [],
        sessions: [{ record: { id } }],
      });
    } finally {
      if (isRoot) process.seteuid?.(0);
      chmodSync(place.store.root, 0o755);
    }
  });

  test('is not opened again while it is unchanged, and no query names a table of secrets', async () => {
    const { place, id } = await recorded({ a: '0' }, { a: '1' });
    runSql(place, 'create table credential (value text)');
    const prepare = vi.spyOn(Database.prototype, 'prepare');
    onTestFinished(() => prepare.mockRestore());
    await sidesOf(place, id);
    await openCode.clean.planRemoval(place.store, { targets: [], unreferenced: true, nowMs: Date.now() });
    const tables = prepare.mock.calls.flatMap(([sql]) => [...sql.matchAll(/\bfrom (\w+)/g)].map(([, name]) => name));
    expect([...new Set(tables)].sort()).toEqual(['message', 'part', 'pragma_table_info', 'session', 'sqlite_master']);
    prepare.mockClear();
    await place.list();
    expect(prepare).not.toHaveBeenCalled();
  });

  test('may belong to another channel or be named by an option, and is missed when it is gone', async () => {
    const { place, id } = await recorded({ a: '0' }, { a: '1' });
    const [beta, elsewhere] = [join(place.store.root, 'opencode-beta.db'), join(tempFolder(), 'my.db')];
    renameSync(databaseFile(place), beta);
    expect((await place.list()).sessions).toMatchObject([{ nativeId: id }]);
    renameSync(beta, elsewhere);
    expect(await place.list()).toMatchObject({
      complete: false,
      problems: [{ detail: expect.stringContaining('OPENCODE_DB') }],
    });
    place.store.options.database = elsewhere;
    expect(await place.list()).toMatchObject({ complete: true, sessions: [{ nativeId: id }] });
  });

  test('has its damage listed', async () => {
    const { place, id } = await recorded({ a: '0' }, { a: '1' });
    addPart(place, '{"type":');
    expect((await place.scan(id)).scan.problems).toMatchObject([{ code: 'bad-record' }]);
    writeFileSync(databaseFile(place), 'not a database'.repeat(100));
    expect(await place.list()).toMatchObject({ complete: false, problems: [{ code: 'cannot-read' }] });
  });
});

describe('older JSON sessions', () => {
  test('read the same when Windows has saved them, and stop expiring after an upgrade', async () => {
    const { place, id } = await recorded({ a: '0\n' }, { a: '1\n' });
    expect((await place.scan(id)).entry.expiry).toEqual({ turnAgeMs: 7 * 24 * 60 * MINUTE_MS });
    downgrade(place, (json) => `\uFEFF${json.replaceAll('\n', '\r\n')}`);
    expect(await sidesOf(place, id)).toEqual({ a: ['0\n', '1\n'] });
    await place.startSession('Newer');
    expect((await place.list()).sessions).toHaveLength(2);
    expect(await place.scan(id)).toMatchObject({ entry: { expiry: {} }, scan: { problems: [] } });
    expect((await place.scan(id)).entry.expiry.turnAgeMs).toBeUndefined();
  });

  test('give way to their imported copy', async () => {
    const { place } = await recorded({ a: '0' }, { a: '1' });
    const database = readFileSync(databaseFile(place));
    downgrade(place);
    writeFileSync(databaseFile(place), database);
    expect((await place.list()).sessions).toMatchObject([{ place: { kind: 'database' } }]);
  });
});

describe('bytes', () => {
  test('are exact for shell deletions, binaries and other encodings, and leave out edits between turns', async () => {
    const gbk = Buffer.from([0xd6, 0xd0, 13, 10]);
    const { place, id, turn } = await recorded({ gone: 'x', gbk, mine: '0' }, { mine: '1' });
    writeDated(join(place.workspace, 'mine'), 'by hand', START_MS + MINUTE_MS + 9000);
    await turn({ gone: null, gbk: Buffer.from([0, 255]) });
    expect(await sidesOf(place, id)).toEqual({ gone: ['x', 'absent'], gbk: ['\xd6\xd0\r\n', '\0\xff'] });
  });

  test.runIf(hasModes)('show a change of mode without opening up a private file', async () => {
    const { place, id, turn } = await recorded({ run: '0' }, { run: '1' });
    chmodSync(join(place.workspace, 'run'), 0o750);
    await turn({ run: '2' });
    const indexed = await place.scan(id);
    const [first, second] = indexed.scan.turns as ScannedTurn<Locator>[];
    const across = second && { ...second, locator: { ...second.locator, before: first?.locator.after } };
    expect(await place.changes(indexed, across)).toMatchObject([{ before: { mode: 0o640 }, after: { mode: 0o750 } }]);
  });

  test('are borrowed from the project, also after it has moved', async () => {
    const { place, id } = await recorded({ a: 'committed' }, { a: '1' });
    const project = new SnapshotWriter(join(place.workspace, '.git'), START_MS);
    removeObject(gitDirOf(place), project.writeObject('blob', Buffer.from('committed'), START_MS));
    writeDated(join(gitDirOf(place), 'objects/info/alternates'), `${join(project.gitDir, 'objects')}\n`, START_MS);
    expect(await sidesOf(place, id)).toEqual({ a: ['committed', '1'] });
    const moved = join(place.home, 'moved');
    renameSync(place.workspace, moved);
    expect(await sidesOf(place, id)).toEqual({ a: ['committed (from-log-text)', '1'] });
    place.store.pathMap = [{ from: place.workspace, to: moved }];
    expect(await sidesOf(place, id)).toEqual({ a: ['committed', '1'] });
  });

  test('are found under the id that the project had before', async () => {
    const { place, id } = await recorded({ a: '0' }, { a: '1' });
    renameSync(dirname(gitDirOf(place)), join(place.store.root, 'snapshot', 'older-id'));
    expect(await sidesOf(place, id)).toEqual({ a: ['0', '1'] });
  });

  test('come from the stored diffs, side by side, once a tree is collected', async () => {
    const { place, id } = await recorded(
      { a: '0\n', bin: Buffer.from([0]) },
      { a: '1', bin: Buffer.from([0, 1]), added: 'n\n' },
    );
    const { before, after } = ((await place.scan(id)).scan.turns[0]?.locator ?? {}) as Record<string, string>;
    removeObject(gitDirOf(place), before ?? '');
    expect(await sidesOf(place, id)).toEqual({
      a: ['0\n (from-log-text)', '1'],
      added: ['absent (from-log-text)', 'n\n'],
      bin: ['unknown (expired)', '\0\x01'],
    });
    removeObject(gitDirOf(place), after ?? '');
    expect((await sidesOf(place, id)).a).toEqual(['0\n (from-log-text)', '1 (from-log-text)']);
  });

  test('come from the stored diffs without git, which the listing says', async () => {
    const { place, id } = await recorded({ a: '0\n', bin: Buffer.from([0]) }, { a: '1\n', bin: null });
    vi.stubEnv('PATH', tempFolder());
    expect(await place.list()).toMatchObject({ complete: true, problems: [{ code: 'git-missing' }] });
    expect(await sidesOf(place, id)).toEqual({
      a: ['0\n (from-log-text)', '1\n (from-log-text)'],
      bin: ['unknown (git-missing)', 'absent (from-log-text)'],
    });
  });

  test('are not served from an object that fails its hash', async () => {
    const { place, id } = await recorded({ a: '\0one' }, { a: '\0two' });
    const fileOf = (text: string) => join(gitDirOf(place), 'objects', blobId(text).slice(0, 2), blobId(text).slice(2));
    copyFileSync(fileOf('\0two'), fileOf('\0one'));
    expect((await sidesOf(place, id)).a).toEqual(['unknown (damaged)', '\0two']);
  });

  test('of an ignored file come from the tool call, and it is never called new', async () => {
    const { place, id } = await recorded({ a: '0' }, { a: '1' });
    const write = tool('write', { filePath: '.env', content: 'KEY=2' }, { exists: true });
    runSql(place, "update part set data = ? where data ->> 'tool' = 'write'", JSON.stringify(write));
    expect((await sidesOf(place, id))['.env']).toEqual(['unknown (not-recorded)', 'KEY=2 (from-log-text)']);
  });

  test('of an interrupted step come from the next turn, labelled', async () => {
    const { place, id } = await recorded({ a: '0' }, { a: '1' }, { b: '' });
    runSql(place, "delete from part where id = (select min(id) from part where data ->> 'type' = 'step-finish')");
    expect((await sidesOf(place, id, 0)).a).toEqual(['0', '1 (may-include-later-edits)']);
  });

  test('are in doubt on Windows, unless the user has turned autocrlf off', async () => {
    const { place, id } = await recorded({ a: '0\n' }, { a: '1\n' });
    const inJson = (path: string) => JSON.stringify(path).slice(1, -1);
    for (const table of ['message', 'part'])
      runSql(place, `update ${table} set data = replace(data, ?, ?)`, inJson(place.workspace), inJson('C:\\gone'));
    const config = join(place.home, '.gitconfig');
    const before = async () => Object.values(await sidesOf(place, id)).map(([side]) => side);
    writeFileSync(config, '');
    expect(await before()).toEqual(['0\n (git-filters)']);
    writeFileSync(config, '[core]\n\tautocrlf = false\n');
    expect(await before()).toEqual(['0\n']);
  });

  test('are labelled where attributes or autocrlf may have folded line endings', async () => {
    const attributes = await recorded(
      { '.gitattributes': '*.bat text\n', 'a.bat': '0\n', b: '0\n' },
      { 'a.bat': '1\n', b: '1\n' },
    );
    writeFileSync(join(attributes.place.workspace, 'a.bat'), '1\r\n');
    expect(await sidesOf(attributes.place, attributes.id)).toEqual({
      'a.bat': ['0\r\n (git-filters)', '1\r\n (git-filters)'],
      b: ['0\n', '1\n'],
    });
    const { place, id } = await recorded({ '.git/config': '[core]\n\tautocrlf = true\n', a: '0\n' }, { a: '1\r\n' });
    expect(await sidesOf(place, id)).toEqual({ a: ['0\r\n (git-filters)', '1\r\n'] });
  });
});

describe('turns', () => {
  test('are undone from the reverted message on, until the next prompt erases them', async () => {
    const { place, id, session, turn, turnIds } = await recorded(
      { a: '0' },
      { a: '1' },
      { a: '2' },
      { a: '3' },
      { a: '4' },
    );
    const first = await place.scan(id);
    await session.rewind?.(turnIds[1] ?? '');
    const reverted = await place.scan(id, first);
    expect(reverted.scan.turns.map(({ status }) => status)).toEqual([undefined, 'undone', 'undone', 'undone']);
    await turn({ a: '5' });
    expect((await place.scan(id, reverted)).scan.turns.map(({ prompt }) => prompt)).toEqual(['Turn 1', 'Turn 5']);
  });

  test('name an untitled session, list commands and outside tools, and take in a subagent’s commands', async () => {
    const { place, id } = await recorded({}, { a: '1' });
    const child = await place.startSession('Child');
    await child.turn({ prompt: 'Look', atMs: START_MS + 2 * MINUTE_MS, commands: ['npm i left-pad'] });
    runSql(place, 'update session set parent_id = ? where id = ?', id, child.nativeId);
    runSql(place, "update session set title = 'New session - 2026-01-01T00:00:00.000Z' where id = ?", id);
    const replace = (type: string, part: object) =>
      runSql(
        place,
        "update part set data = ? where session_id = ? and data ->> 'type' = ?",
        JSON.stringify(part),
        id,
        type,
      );
    replace('tool', tool('task', {}, { sessionId: child.nativeId }));
    replace('patch', tool('github_create_issue', {}));
    expect((await place.scan(id)).scan).toMatchObject({
      session: { title: 'Turn 1' },
      turns: [{ commands: ['npm i left-pad'], outsideTools: ['github_create_issue'] }],
    });
    expect((await place.scan(child.nativeId)).scan.session?.subagentOf).toBe(id);
  });

  test('are under way until the last answer is complete', async () => {
    const { place, id } = await recorded({}, { a: '1' });
    const midTurn = async (minute: number) =>
      openCode.midTurn(place.store, (await place.scan(id)).entry, START_MS + minute * MINUTE_MS);
    expect(await midTurn(2)).toBeNull();
    runSql(place, "update message set data = json_remove(data, '$.time.completed')");
    expect(await midTurn(2)).toEqual({ by: 'log', file: databaseFile(place) });
    expect(await midTurn(20)).toBeNull();
  });
});
