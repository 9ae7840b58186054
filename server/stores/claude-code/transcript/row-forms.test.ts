import { mkdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { MINUTE_MS } from '../../testing/store-home.ts';
import { slugOf } from '../layout.ts';
import { claudeHome, Scene, THREE_TURNS } from '../testing/scene.ts';

const newScene = (version?: string) => new Scene(claudeHome({ 'a.txt': 'a0' }), { version });
const promptsOf = async (scene: Scene) => (await scene.scan()).scan.turns.map(({ prompt }) => prompt);

describe('hooks', () => {
  const command = 'npx prettier --write .';
  const hookEvent = 'PostToolUse';

  test.each([
    ['an attachment', { attachment: { type: 'hook_success', hookEvent, command }, type: 'attachment' }],
    ['a progress row', { type: 'progress', data: { type: 'hook_progress', hookEvent, command } }],
    ['a stop summary', { type: 'system', subtype: 'stop_hook_summary', hookInfos: [{ command }] }],
    [
      'a worded row',
      { type: 'system', content: `\u001b[1mPostToolUse:Edit\u001b[22m [${command}] completed successfully` },
    ],
  ])('a formatter recorded as %s gives the after, and a gap', async (_, row) => {
    const scene = newScene();
    scene.turn('Edit', () => {
      scene.edit('a.txt', 'a0', 'a1');
      scene.change('a.txt', 'A1');
      scene.chain(row);
    });
    expect(await scene.story()).toEqual([{ 'a.txt': '"a0" -> "A1"' }]);
    expect(await scene.gaps()).toEqual([[`writing-command: ${command}`]]);
  });

  test('a hook that leaves no row still keeps the replay from being called exact', async () => {
    const scene = newScene();
    scene.turn('Edit', () => {
      scene.edit('a.txt', 'a0', 'a1');
      scene.change('a.txt', 'A1', scene.lastRowAtMs);
    });
    expect(await scene.story()).toEqual([{ 'a.txt': '"a0" -> "a1" (shell-ran-after)' }]);
  });

  test("Claude Code's own callback is no hook", async () => {
    const scene = newScene();
    scene.turn('Edit', () => {
      scene.edit('a.txt', 'a0', 'a1');
      scene.chain({ type: 'progress', data: { type: 'hook_progress', hookEvent, command: 'callback' } });
    });
    expect(await scene.gaps()).toEqual([[]]);
  });
});

test.each([
  ['with its original text', {}],
  ['without', { originalFile: null }],
])('a first backup taken after an edit %s is known by its content, in any version', async (_, details) => {
  const scene = newScene('2.1.200');
  scene.turn('Edit', () => {
    const input = { filePath: scene.pathOf('a.txt'), oldString: 'a0', newString: 'a0 and more', originalFile: 'a0' };
    const callId = scene.call('Edit', { file_path: input.filePath });
    scene.change('a.txt', 'a0 and more');
    scene.result(callId, 'Updated', { ...input, ...details });
    scene.track('a.txt');
  });
  expect(await scene.story()).toEqual([{ 'a.txt': '"a0" (from-log-text) -> "a0 and more"' }]);
});

test('a clock that is set back changes no turn’s sides', async () => {
  const scene = newScene();
  for (const n of [1, 2, 3]) {
    if (n === 2) scene.clockMs -= 60 * MINUTE_MS;
    scene.turn('Edit', () => {
      scene.edit('a.txt', `a${n - 1}`, `a${n}`);
      scene.shell('npm test');
    });
  }
  expect(await scene.story()).toEqual(THREE_TURNS);
});

describe('messages typed during a turn', () => {
  const content = 'Also the prices';
  const queue = (operation: string, more = {}) => ({ type: 'queue-operation', operation, ...more });

  test.each([
    ['taken in', [queue('enqueue', { content }), queue('remove', { content, reason: 'absorbed_mid_turn' })], true],
    ['taken in by 2.0', [queue('enqueue', { content }), queue('remove')], true],
    ['left for the next turn', [queue('enqueue', { content }), queue('dequeue')], false],
    ['taken back', [queue('enqueue', { content }), queue('popAll', { content }), queue('remove')], false],
    ['from Claude Code itself', [queue('remove', { content: '<task-notification>done</task-notification>' })], false],
  ])('one that is %s', async (_, rows, isShown) => {
    const scene = newScene();
    scene.turn('Look', () => {
      for (const row of rows) scene.row(row);
    });
    expect(await promptsOf(scene)).toEqual([isShown ? `Look\n\n${content}` : 'Look']);
  });

  test('one that is recorded both ways is shown once', async () => {
    const scene = newScene();
    scene.turn('Look', () => {
      scene.row(queue('remove', { content }));
      for (const prompt of [content, [{ type: 'text', text: 'And tax' }]]) {
        scene.chain({ attachment: { type: 'queued_command', commandMode: 'prompt', prompt }, type: 'attachment' });
      }
    });
    expect(await promptsOf(scene)).toEqual([`Look\n\n${content}\n\nAnd tax`]);
  });
});

test("an editor's resume, which writes every row again, is no rewind", async () => {
  const scene = newScene();
  const say = () => {
    scene.user([{ type: 'text', text: '<ide_opened_file>a.txt</ide_opened_file>' }]);
    scene.user('First');
    scene.assistant({ type: 'text', text: 'Done.' }, 'msg_same');
    scene.flush();
  };
  say();
  const previous = await scene.scan();
  scene.leaf = null;
  say();
  scene.turn('Second');
  const { turns } = (await scene.scan(previous)).scan;
  expect(turns.map(({ prompt, abandoned }) => [prompt, abandoned])).toEqual([
    ['First', undefined],
    ['Second', undefined],
  ]);
  expect(turns[1]?.parentId).toBe(previous.scan.turns[0]?.nativeId);
});

test.each([
  [['Hi there!', '你好', 'Fix the cart'], undefined, 'Fix the cart'],
  [['hi'], undefined, 'hi'],
  [['Hide the cart'], 'hello', 'Hide the cart'],
  [['Start the server'], '<task-notification> <status>failed</status>', 'Start the server'],
])('the prompts %j and the last line %j give the title %j', async (prompts, lastPrompt, title) => {
  const scene = newScene();
  for (const prompt of prompts) scene.turn(prompt, () => scene.row({ type: 'last-prompt', lastPrompt }));
  expect((await scene.scan()).scan.session?.title).toBe(title);
});

describe('folders', () => {
  const pathsOf = async (scene: Scene) => (await scene.scan()).scan.turns.map(({ paths }) => paths);

  test('a session that is resumed in another checkout names the files of that one', async () => {
    const scene = newScene('2.1.150');
    const [first, second] = [scene.place.workspace, join(scene.place.home, 'second')];
    scene.turn('One', () => scene.edit('a.txt', 'a0', 'a1'));
    scene.options.cwd = second;
    scene.options.read = () => ({ bytes: Buffer.from('b0'), mode: 0o644 });
    scene.change('a.txt', 'b0');
    scene.turn('Two', () => scene.edit('a.txt', 'b0', 'b1'));
    scene.rewrite((text) => text.replace(/,"realParentDir":"[^"]*"/g, ''));
    renameSync(dirname(scene.file), join(scene.file, '../..', slugOf(second)));
    expect((await scene.scan()).scan.session?.workspace).toBe(second);
    expect(await pathsOf(scene)).toEqual([[join(first, 'a.txt')], [join(second, 'a.txt')]]);
    expect((await scene.story())[1]).toEqual({ 'a.txt': '"b0" -> "b1"' });
  });

  test('a session stays in its worktree once that is removed', async () => {
    const place = claudeHome({ 'trees/try/a.txt': 'a0' });
    const worktreePath = join(place.workspace, 'trees/try');
    const scene = new Scene(place, { cwd: worktreePath });
    scene.row({ type: 'worktree-state', worktreeSession: { worktreePath } });
    scene.turn('Edit', () => scene.edit('a.txt', 'a0', 'a1'));
    scene.row({ type: 'relocated', relocatedCwd: place.workspace });
    scene.flush();
    renameSync(dirname(scene.file), join(scene.file, '../..', slugOf(place.workspace)));
    expect((await scene.scan()).scan.session?.workspace).toBe(place.workspace);
    rmSync(worktreePath, { recursive: true });
    expect((await scene.scan()).scan.session?.workspace).toBe(worktreePath);
    expect(await scene.story()).toEqual([{ 'a.txt': '"a0" -> "a1"' }]);
  });

  test('the files of a linked workspace are inside it, under either name', async () => {
    const place = claudeHome({ 'a.txt': 'a0' });
    const cwd = join(place.home, 'links', 'shop');
    mkdirSync(dirname(cwd));
    symlinkSync(place.workspace, cwd, 'junction');
    const scene = new Scene(place, { cwd });
    scene.turn('One', () => scene.edit('a.txt', 'a0', 'a1'));
    scene.turn('Two', () => scene.edit(join(place.workspace, 'a.txt'), 'a1', 'a2'));
    const parent = (folder: string) => `"realParentDir":${JSON.stringify(folder)}`;
    scene.rewrite((text) => text.replaceAll(parent(cwd), parent(place.workspace)));
    expect(await scene.story()).toEqual(THREE_TURNS.slice(0, 2));
  });

  test('Windows paths that differ in case are one file', async () => {
    const scene = newScene();
    scene.turn('Twice', () => {
      scene.edit('a.txt', 'a0', 'a1');
      scene.edit('a.txt', 'a1', 'a2');
    });
    const spellings = ['c:\\dev\\shop\\a.txt', 'C:\\Dev\\Shop\\A.txt'];
    scene.rewriteRows((row) => {
      const input = row.message?.content[0]?.input;
      if (input) input.file_path = spellings.shift();
      if (row.backup) row.backup.realParentDir = undefined;
      if (row.cwd) row.cwd = 'c:\\dev\\shop';
    });
    expect((await scene.scan()).scan.session?.workspace).toBe('C:\\dev\\shop');
    expect(await pathsOf(scene)).toEqual([['C:\\dev\\shop\\a.txt']]);
    expect(Object.values((await scene.story())[0] ?? {})).toEqual(['"a0" -> "a2"']);
  });
});
