import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { DAY_MS } from '../../../shared/expiry.ts';
import { copyFolder } from '../../testing/folders.ts';
import { setFileTime, writeDated } from '../support/building.ts';
import { cleanupOf, recorder } from '../testing/outcomes.ts';
import { MINUTE_MS, START_MS, type StoreHome } from '../testing/store-home.ts';
import { geminiCli } from './adapter.ts';
import { geminiCliBuilder } from './builder.ts';
import { projectHashOf } from './projects.ts';
import { settingsEditor } from './settings.ts';
import { appendRows, chatFileOf, historyOf, tmpOf } from './testing/store-edits.ts';

const recorded = () => recorder(geminiCli, geminiCliBuilder)({ a: '0' }, { a: '1' });
const MAX_AGE = 'general.sessionRetention.maxAge';

describe('cleanup', () => {
  test('takes a workspace’s snapshots and restore points only when all its sessions are chosen', async () => {
    const { place, id, session } = await recorded();
    const other = await place.startSession('Other');
    await other.turn({ prompt: 'More', atMs: START_MS + 5 * MINUTE_MS, writes: { a: '2' } });
    await place.startSession('Nothing was typed');
    const restorePoints = join(tmpOf(place), 'checkpoints');
    writeDated(join(restorePoints, 'a-replace.json'), '{}', START_MS);
    await session.delete();
    expect(await cleanupOf(geminiCli, place, [id])).toEqual({ paths: [], kept: ['shared'] });
    // A deleted session that the caller left out may be pinned.
    expect(await cleanupOf(geminiCli, place, [other.nativeId])).toEqual({ paths: [], kept: ['shared'] });
    expect(await cleanupOf(geminiCli, place, [id, other.nativeId])).toEqual({
      paths: [restorePoints, historyOf(place)],
      kept: [],
    });
    expect(await cleanupOf(geminiCli, place, [id, other.nativeId], ['a turn'])).toEqual({
      paths: [],
      kept: ['unsupported', 'unsupported'],
    });
  });

  test('a chat of a newer format is named as such, and keeps its workspace’s snapshots', async () => {
    const { place, id } = await recorded();
    appendRows(place, id, { $move: { to: 'elsewhere' } });
    setFileTime(chatFileOf(place, id), START_MS);
    expect((await place.scan(id)).scan.problems).toMatchObject([
      { code: 'unknown-format', detail: expect.stringContaining('newer') },
    ]);
    expect(await cleanupOf(geminiCli, place, [id])).toEqual({ paths: [], kept: ['unreadable'] });
  });

  test('a chat in a file of a new kind does not make its session deleted', async () => {
    const { place, id } = await recorded();
    renameSync(chatFileOf(place, id), chatFileOf(place, id).replace('.jsonl', '.db'));
    const { sessions, problems } = await place.list();
    expect(problems.map(({ code }) => code)).toEqual(['unknown-format']);
    expect(sessions.map(({ state }) => state)).not.toContain('deleted');
    expect((await cleanupOf(geminiCli, place)).paths).toEqual([]);
  });

  test('a deleted session leaves the list with its snapshots, and a new history does not bring it back', async () => {
    const { place, session } = await recorded();
    await session.delete();
    rmSync(historyOf(place), { recursive: true });
    expect((await place.list()).sessions).toEqual([]);
    const next = await place.startSession('Next');
    await next.turn({ prompt: 'More', atMs: START_MS + 5 * MINUTE_MS, writes: { a: '2' } });
    expect((await place.list()).sessions).toMatchObject([{ nativeId: next.nativeId }]);
    expect((await cleanupOf(geminiCli, place, [next.nativeId])).paths).toEqual([historyOf(place)]);
  });

  test('takes a history with no session at all, unless the workspace was just used or cannot be read', async () => {
    const { place, session } = await recorded();
    await session.delete();
    const logs = join(tmpOf(place), 'logs.json');
    writeDated(logs, '[]', START_MS);
    expect(await cleanupOf(geminiCli, place)).toEqual({ paths: [historyOf(place)], kept: [] });
    writeFileSync(logs, '[]');
    expect(await cleanupOf(geminiCli, place)).toEqual({ paths: [], kept: ['recent'] });
    writeDated(logs, '[{', START_MS);
    expect(await cleanupOf(geminiCli, place)).toEqual({ paths: [], kept: ['unreadable'] });
  });

  test('takes stale packs, and a hashed history only while the migrated one has all its snapshots', async () => {
    const { place, id } = await recorded();
    const hashed = join(place.store.root, 'history', projectHashOf(place.workspace));
    copyFolder(historyOf(place), hashed);
    setFileTime(join(hashed, '.git/refs/heads'), START_MS);
    const pack = join(historyOf(place), '.git', 'objects', 'pack', 'tmp_pack_x');
    writeDated(pack, 'x', START_MS);
    expect((await cleanupOf(geminiCli, place)).paths).toEqual([hashed, pack]);
    const { claim } = await geminiCli.usage.classify(place.store);
    const files = [
      pack,
      join(hashed, '.git', 'HEAD'),
      chatFileOf(place, id),
      join(place.store.root, 'oauth_creds.json'),
    ];
    expect(files.map(claim)).toMatchObject([
      { category: 'temporary', owners: [] },
      { category: 'checkpoints', owners: [id], workspace: place.workspace },
      { category: 'transcripts', owners: [id] },
      undefined,
    ]);
    expect(await geminiCli.usage.backupsByFile(place.store, (await place.scan(id)) as never)).toHaveLength(1);
    rmSync(historyOf(place), { recursive: true });
    await place.startSession('Starts a new history');
    expect((await cleanupOf(geminiCli, place)).paths).toEqual([]);
  });
});

describe('settings', () => {
  const save = (folder: string, sessionRetention: object) =>
    writeDated(join(folder, 'settings.json'), JSON.stringify({ general: { sessionRetention } }), START_MS);
  const daysLeft = async (place: StoreHome, id: string) => {
    const { atMs } = (await place.scan(id)).entry.expiry;
    return atMs && Math.round((atMs - START_MS) / DAY_MS);
  };

  test('decide when a chat expires, counted from its last message and not from its title', async () => {
    const { place, id } = await recorded();
    appendRows(place, id, { $set: { summary: 'Written at a later launch' } });
    expect(await daysLeft(place, id)).toBe(30);
    for (const [retention, days] of [
      [{ maxAge: '2w' }, 14],
      [{ maxCount: 1 }, 0],
      [{ enabled: false }, undefined],
      [{ maxAge: 'soon' }, undefined],
      [{ maxAge: '2h' }, undefined],
    ] as const) {
      save(place.store.root, retention);
      expect(await daysLeft(place, id)).toBe(days);
    }
    save(join(place.workspace, '.gemini'), { maxAge: '3m' });
    expect(await daysLeft(place, id)).toBe(90);
  });

  test.each([90, '90D', '0d'])('name a maxAge of %j, with which nothing is deleted', async (maxAge) => {
    const { place, id } = await recorded();
    save(place.store.root, { maxAge });
    const named = expect.stringContaining(`maxAge is ${JSON.stringify(maxAge)}`);
    expect(await daysLeft(place, id)).toBeUndefined();
    expect(await place.list()).toMatchObject({ complete: true, problems: [{ detail: named }] });
    expect(await settingsEditor.read(place.store)).toMatchObject([
      { deletesWhenOn: true },
      { value: 0, note: { en: named } },
      {},
    ]);
  });

  test('yield to the system’s, and override its defaults', async () => {
    const { place, id } = await recorded();
    const system = join(place.home, 'etc', 'settings.json');
    const variables = { GEMINI_CLI_SYSTEM_SETTINGS_PATH: system };
    place.store.options = geminiCli.defaultOptions?.({ home: place.home, variables, platform: 'linux' }) ?? {};
    const defaults = JSON.stringify({ general: { sessionRetention: { maxAge: '5d' } } });
    writeDated(join(place.home, 'etc', 'system-defaults.json'), defaults, START_MS);
    expect(await daysLeft(place, id)).toBe(5);
    save(place.store.root, { maxAge: '90d' });
    expect(await daysLeft(place, id)).toBe(90);
    save(join(place.home, 'etc'), { maxAge: '1w' });
    expect(await daysLeft(place, id)).toBe(7);
    expect((await settingsEditor.read(place.store))[1]).toMatchObject({
      value: 90,
      note: { en: expect.stringContaining(system) },
    });
  });

  test('are changed with every other key, comment and line ending kept', async () => {
    const { place } = await recorded();
    const file = join(place.store.root, 'settings.json');
    writeFileSync(file, '\uFEFF{\r\n\t// 主题\r\n\t"ui": { "theme": "x" },\r\n\t"zeta": 1\r\n}\r\n');
    expect(await settingsEditor.read(place.store)).toMatchObject([
      { value: true },
      { value: 30, isDefault: true },
      { value: false },
    ]);
    const [rewrite] = await settingsEditor.plan(place.store, { [MAX_AGE]: 365, 'general.checkpointing.enabled': true });
    expect(rewrite?.text).toContain(readFileSync(file, 'utf8').slice(0, -5));
    expect(rewrite?.text).not.toMatch(/[^\r]\n/);
    writeFileSync(file, rewrite?.text ?? '');
    expect(await settingsEditor.read(place.store)).toMatchObject([
      {},
      { value: 365, isDefault: false },
      { value: true },
    ]);
    expect(await settingsEditor.plan(place.store, { [MAX_AGE]: 365 })).toEqual([]);
  });

  test('refuse what Gemini CLI would misread, and a file that cannot be understood', async () => {
    const { place } = await recorded();
    for (const values of [{ [MAX_AGE]: 0 }, { [MAX_AGE]: 1.5 }, { [MAX_AGE]: true }, { theme: 1 }])
      await expect(settingsEditor.plan(place.store, values as never)).rejects.toMatchObject({ code: 'bad_request' });
    writeFileSync(join(place.store.root, 'settings.json'), '{"general": 1}');
    await expect(settingsEditor.plan(place.store, { [MAX_AGE]: 9 })).rejects.toMatchObject({ code: 'bad_request' });
    writeFileSync(join(place.store.root, 'settings.json'), '{\n"general": }');
    await expect(settingsEditor.read(place.store)).rejects.toThrow(/settings\.json.*line 2/);
    expect(await place.list()).toMatchObject({ complete: true, problems: [{ code: 'bad-record' }] });
  });
});
