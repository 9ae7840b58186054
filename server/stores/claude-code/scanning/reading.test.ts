import { appendFileSync, linkSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { createPlan } from '../../../../shared/api/plans.ts';
import { LIMITS } from '../../../../shared/limits.ts';
import { runningApp } from '../../../testing/running-app.ts';
import { isWindows } from '../../../testing/system.ts';
import { writeDated } from '../../support/building.ts';
import { START_MS } from '../../testing/store-home.ts';
import { claudeHome, Scene, THREE_TURNS, threeTurns } from '../testing/scene.ts';

const appOn = ({ place: { home } }: Scene) => runningApp({ home, dataDir: join(home, 'data') });

describe('the conversation', () => {
  test('a session of shell commands only is listed with its commands', async () => {
    const scene = new Scene(claudeHome());
    scene.turn('Generate', () => scene.shell('./generate', { 'out.txt': 'made' }));
    scene.turn('Again', () => scene.shell('./generate --force', { 'out.txt': 'remade' }));
    const app = await appOn(scene);
    expect(await app.session('Generate')).toMatchObject({ checkpointCount: 2, changedCount: 0, commandCount: 2 });
  });

  test('a parent that skips rows is a rewind; parallel calls and a compaction are not', async () => {
    const scene = new Scene(claudeHome({ 'a.txt': 'a0' }));
    const first = scene.turn('Parallel', () => {
      const one = scene.call('Bash', { command: 'one' }, 'msg_shared');
      const afterOne = scene.leaf;
      const two = scene.call('Bash', { command: 'two' }, 'msg_shared');
      scene.result(two, '', { stdout: '' });
      scene.leaf = afterOne;
      scene.result(one, '', { stdout: '' });
    });
    const fork = scene.leaf;
    scene.turn('Abandoned', () => scene.edit('a.txt', 'a0', 'a1'));
    scene.leaf = fork;
    const third = scene.turn('Instead');
    scene.leaf = null;
    scene.chain({ type: 'system', subtype: 'compact_boundary' });
    const summary =
      'This session is being continued.\nSummary:\nWhat happened so far\n\nIf you need specific details, read on.';
    scene.user(summary, { isCompactSummary: true });
    scene.turn('After compaction');
    const { turns } = (await scene.scan()).scan;
    expect(turns.map(({ parentId, abandoned }) => [parentId, abandoned])).toEqual([
      [null, undefined],
      [first, true],
      [first, undefined],
      [third, undefined],
    ]);
    expect(turns[0]?.commands).toEqual(['one', 'two']);
    expect(turns[2]?.marks).toMatchObject([{ kind: 'compaction', text: 'What happened so far' }]);
  });

  test('a reply written before its prompt, and a chain that loops, still find their turn', async () => {
    const { scene, ids } = threeTurns();
    let held: unknown;
    scene.rewriteRows((row) => {
      if (row.uuid === ids[0]) row.parentUuid = scene.leaf;
      if (row.uuid === ids[1]) {
        held = row;
        return [];
      }
      return row.parentUuid === ids[1] ? [row, held] : row;
    });
    expect(await scene.story()).toEqual(THREE_TURNS);
  });

  test("Claude Code's own commands are no turns, and a custom command is one", async () => {
    const scene = new Scene(claudeHome());
    scene.prompt('<command-name>/model</command-name>');
    scene.user('<local-command-stdout>Set</local-command-stdout>');
    scene.prompt('<bash-input>ls</bash-input>');
    scene.turn('First real prompt', () => scene.user([{ type: 'text', text: '[Request interrupted by user]' }]));
    scene.turn(
      '<command-message>x</command-message><command-name>/ship</command-name><command-args>now</command-args>',
    );
    const { session, turns } = (await scene.scan()).scan;
    expect(session?.title).toBe('First real prompt');
    expect(turns.map(({ prompt }) => prompt)).toEqual(['First real prompt', '/ship now']);
    expect(turns[0]?.marks).toMatchObject([{ kind: 'interrupted' }]);
  });

  test('each kind of title wins over those before it, wherever its row is', async () => {
    const { scene, ids } = threeTurns();
    const titleAfter = async (...rows: Record<string, unknown>[]) => {
      for (const row of rows) scene.row(row);
      scene.flush();
      return (await scene.scan()).scan.session?.title;
    };
    expect(await titleAfter({ type: 'last-prompt' }, { type: 'agent-name', agentName: 'No' })).toBe('Turn 1');
    expect(await titleAfter({ type: 'last-prompt', lastPrompt: 'Last' })).toBe('Last');
    expect(await titleAfter({ type: 'summary', summary: "Another session's", leafUuid: 'elsewhere' })).toBe('Last');
    expect(await titleAfter({ type: 'summary', summary: 'Summary', leafUuid: ids[1] })).toBe('Summary');
    expect(await titleAfter({ type: 'ai-title', aiTitle: 'Made up' })).toBe('Made up');
    const saved = join(dirname(scene.file), scene.id, 'custom-title.json');
    writeDated(saved, '{"customTitle":"Old"}', START_MS);
    const { entry } = await scene.scan();
    writeDated(saved, '{"customTitle":"Saved"}', START_MS);
    expect((await scene.scan()).entry.fingerprint).not.toBe(entry.fingerprint);
    expect(await titleAfter()).toBe('Saved');
    const renamed = { type: 'custom-title', customTitle: 'Mine' };
    expect(await titleAfter(renamed, { type: 'ai-title', aiTitle: 'Later' })).toBe('Mine');
  });

  test.each([
    ['--fork-session', () => ({})],
    ['/branch', (sessionId: string) => ({ forkedFrom: { sessionId } })],
  ])('a copy made by %s is linked, and outlives its parent', async (_, mark) => {
    const { scene, place } = threeTurns();
    const fork = new Scene(place);
    for (const line of readFileSync(scene.file, 'utf8').trimEnd().split('\n')) {
      fork.row({ ...JSON.parse(line.replaceAll(scene.id, fork.id)), ...mark(scene.id) });
    }
    mkdirSync(fork.backups);
    for (const name of readdirSync(scene.backups)) linkSync(join(scene.backups, name), join(fork.backups, name));
    Object.assign(fork, { leaf: scene.leaf, clockMs: scene.clockMs });
    fork.row({ type: 'custom-title', customTitle: 'Fork' });
    fork.turn('Own', () => fork.write('b.txt', 'b'));

    const app = await appOn(scene);
    expect((await app.session('Fork')).forkedFrom?.title).toBe('Turn 1');
    expect((await app.timeline('Fork')).map(({ inherited }) => inherited)).toEqual([true, true, true, false]);
    expect((await app.timeline('Turn 1')).map(({ inherited }) => inherited)).toEqual([false, false, false]);
    for (const path of [scene.file, scene.backups]) rmSync(path, { recursive: true });
    expect((await fork.story()).slice(0, 3)).toEqual(THREE_TURNS);
  });

  test('workspaces that share a project folder are told apart', async () => {
    const place = claudeHome();
    const scenes = ['销售', '报表', 'a_b', 'a-b', 'a.b'].map(
      (name) => new Scene(place, { cwd: join(place.home, name) }),
    );
    for (const scene of scenes) scene.turn('Write', () => scene.write('f.txt', 'x'));
    expect(readdirSync(join(place.store.root, 'projects'))).toHaveLength(2);
    for (const scene of scenes) {
      const { session, turns } = (await scene.scan()).scan;
      expect([session?.workspace, turns[0]?.paths]).toEqual([scene.options.cwd, [scene.pathOf('f.txt')]]);
    }
  });

  test('a store copied from Windows can be read, and a restore says why it is off', async () => {
    const { scene, place } = threeTurns();
    const spelled = (path: string) => JSON.stringify(path).slice(1, -1);
    scene.rewrite((text) =>
      text
        .replaceAll(spelled(scene.pathOf('a.txt')), spelled('C:\\dev\\shop\\a.txt'))
        .replaceAll(spelled(place.workspace), spelled('C:\\dev\\shop')),
    );
    const app = await appOn(scene);
    expect((await app.session('Turn 1')).workspace).toBe('C:\\dev\\shop');
    const checkpointId = (await app.timeline('Turn 1'))[2]?.id ?? '';
    expect(await app.texts(checkpointId)).toEqual({ 'a.txt': ['a2', 'a3'] });
    const { blockers } = await app.api.call(createPlan, { body: { kind: 'undo', checkpointId } });
    expect(blockers).toMatchObject([{ code: isWindows ? 'workspace-gone' : 'foreign-path' }]);
  });

  test('markup, escapes, U+2028 and a lone surrogate stay text', async () => {
    const scene = new Scene(claudeHome());
    const text = '<img src=x> \u001b[31m \u2028 \ud83d "type":"user"';
    scene.turn(text, () => {
      scene.shell(text);
      scene.write("&amp; 名'.txt", 'x');
    });
    const { turns, problems } = (await scene.scan()).scan;
    expect(turns).toMatchObject([{ prompt: text, commands: [text], paths: [scene.pathOf("&amp; 名'.txt")] }]);
    expect(problems).toEqual([]);
  });
});

describe('a transcript as editors and Windows save it', () => {
  test.each<[string, (text: string) => string]>([
    ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
    ['a byte order mark', (text) => `\uFEFF${text}`],
    ['blank lines', (text) => `\n${text.replaceAll('\n', '\n \r\n\n')}`],
    ['indents and trailing spaces', (text) => text.replaceAll('\n', ' \n\t')],
    ['no last newline', (text) => text.trimEnd()],
    ['escaped non-ASCII', (text) => text.replace(/[^\0-~]/g, (c) => `\\u${c.charCodeAt(0).toString(16)}`)],
  ])('%s changes nothing', async (_, save) => {
    const { scene } = threeTurns();
    scene.rewrite(save);
    expect(await scene.story()).toEqual(THREE_TURNS);
    expect((await scene.scan()).scan.problems).toEqual([]);
  });

  test('UTF-16 is named as the cause, and the session is not called deleted', async () => {
    const { scene } = threeTurns();
    scene.rewrite((text) => Buffer.from(`\uFEFF${text}`, 'utf16le'));
    const { entry, scan } = await scene.scan();
    expect(scan.problems[0]).toMatchObject({ file: scene.file, line: 1, detail: expect.stringContaining('UTF-8') });
    expect([entry.state, scan.session?.deletedBecause]).toEqual(['live', undefined]);
  });
});

describe('damage', () => {
  test.each([
    ['a newline', '\n'],
    ['the next row', ''],
  ])('a row cut short and followed by %s costs only itself', async (_, joint) => {
    const { scene, ids } = threeTurns();
    const lines = readFileSync(scene.file, 'utf8').split('\n');
    const at = lines.findIndex((line) => line.includes(`"uuid":"${ids[1]}"`));
    scene.rewrite(() => lines.with(at, `{"type":"api-request","params":{"mo${joint}${lines[at]}`).join('\n'));
    const { turns, problems } = (await scene.scan()).scan;
    expect(problems).toMatchObject([{ code: 'bad-line', line: at + 1 }]);
    expect(turns.map(({ prompt }) => prompt)).toEqual(['Turn 1', 'Turn 2', 'Turn 3']);
    expect(await scene.story()).toEqual(THREE_TURNS);
  });

  test('a torn last row is read once it is complete', async () => {
    const { scene } = threeTurns();
    appendFileSync(scene.file, '{"type":"custom-title","custom');
    const torn = await scene.scan();
    expect(torn.scan).toMatchObject({ session: { title: 'Turn 1' }, problems: [] });
    appendFileSync(scene.file, 'Title":"Whole"}\n');
    expect((await scene.scan(torn)).scan).toMatchObject({ session: { title: 'Whole' }, problems: [] });
  });

  test('a transcript of zeros is a problem, and its session is not called deleted', async () => {
    const { scene } = threeTurns();
    scene.rewrite((text) => new Uint8Array(text.length));
    const { session, problems } = (await scene.scan()).scan;
    expect([session?.deletedBecause, problems.map(({ code }) => code)]).toEqual([undefined, ['bad-line']]);
  });

  test('an unknown row is a problem only if it is about file history', async () => {
    const { scene } = threeTurns();
    scene.row({ type: 'weather' });
    scene.row({ type: 'file-history-pack' });
    scene.flush();
    const { problems } = (await scene.scan()).scan;
    expect(problems).toMatchObject([{ code: 'unknown-format', detail: expect.stringContaining('file-history-pack') }]);
  });

  test('a backup name that leads out of the store is a problem, and is not read', async () => {
    const { scene, place } = threeTurns();
    writeFileSync(join(place.home, 'outside'), 'not for you');
    scene.rewrite((text) => text.replace(/\w+@v\d/g, '../../../outside'));
    expect((await scene.scan()).scan.problems).toMatchObject([{ code: 'unsafe-name' }]);
    expect(JSON.stringify(await scene.story())).not.toContain('not for you');
  });

  test('a transcript that is replaced is read from its start', async () => {
    const { scene } = threeTurns();
    const before = await scene.scan();
    scene.rewrite((text) => text.replaceAll('Turn ', 'Longer turn '));
    expect((await scene.scan(before)).scan.turns[0]?.prompt).toBe('Longer turn 1');
  });

  test('a folder in the place of a transcript is a problem', async () => {
    const { scene } = threeTurns();
    rmSync(scene.file);
    mkdirSync(scene.file);
    const { entry, scan } = await scene.scan();
    expect([entry.state, basename(scan.problems[0]?.file ?? '')]).toEqual(['live', `${scene.id}.jsonl`]);
  });
});

describe('size', () => {
  test('12 MB lines are read, and a line past the limit is passed over', async () => {
    const { scene } = threeTurns();
    const big = 'line\n'.repeat(2_000_000);
    scene.turn('Big', () => scene.write('big.txt', big));
    appendFileSync(scene.file, Buffer.alloc(LIMITS.logLineBytes + 1, 'x'));
    appendFileSync(scene.file, '\n');
    scene.turn('Last');
    const indexed = await scene.scan();
    expect(indexed.scan.turns).toHaveLength(5);
    expect(indexed.scan.problems).toMatchObject([{ code: 'line-too-long' }]);
    expect((await scene.place.texts(indexed, 3))['big.txt']?.[1] === big).toBe(true);
  });

  test('a flood of repeated snapshots leaves nothing more to keep', async () => {
    const { scene, ids } = threeTurns();
    const keptBytes = async () => JSON.stringify((await scene.scan()).scan).length;
    const before = await keptBytes();
    for (let count = 0; count < 50_000; count++, scene.clockMs++) scene.snapshot(ids[2] ?? '');
    scene.flush();
    expect(await keptBytes()).toBeLessThan(before + 50);
    expect(await scene.story()).toEqual(THREE_TURNS);
  });
});
