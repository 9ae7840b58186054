import { chmodSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { hasModes } from '../../../testing/system.ts';
import { MINUTE_MS } from '../../testing/store-home.ts';
import { claudeHome, Scene, THREE_TURNS, threeTurns } from '../testing/scene.ts';

const sceneWith = (content: string | Uint8Array, version?: string) =>
  new Scene(claudeHome({ 'a.txt': content }), { version });
const firstChange = async (scene: Scene) => (await scene.story())[0]?.['a.txt'];
/** With the file gone from the workspace, only the transcript and the backups can answer. */
function replayed(scene: Scene) {
  scene.change('a.txt', null);
  return firstChange(scene);
}
const LARGE = 'x'.repeat(11_000);

describe('before a turn', () => {
  test('a first backup counts whether it comes as a delta or as an update row', async () => {
    const { scene } = threeTurns();
    expect(await scene.story()).toEqual(THREE_TURNS);
    scene.rewriteRows(({ type, messageId, snapshotMessageId, trackingPath, backup, timestamp }) => {
      if (type !== 'file-history-delta') return undefined;
      const snapshot = { messageId: snapshotMessageId, trackedFileBackups: { [trackingPath]: backup }, timestamp };
      return { type: 'file-history-snapshot', messageId, snapshot, isSnapshotUpdate: true };
    });
    expect(await scene.story()).toEqual(THREE_TURNS);
  });

  test('the first backup of 2.0.77, taken after the edit, is not believed', async () => {
    const scene = sceneWith('one\r\ntwo\r\n', '2.0.77');
    scene.turn('Edit', () => scene.edit('a.txt', 'one', '1'));
    for (const name of readdirSync(scene.backups)) writeFileSync(join(scene.backups, name), '1\r\ntwo\r\n');
    expect(await firstChange(scene)).toMatch('"one\\r\\ntwo\\r\\n" (from-log-text) -> "1\\r\\ntwo\\r\\n"');
  });

  test('a lost backup is unknown, and a partial Read does not stand in for it', async () => {
    const scene = sceneWith(LARGE);
    scene.turn('Overwrite', () => {
      const file = { filePath: scene.pathOf('a.txt'), content: 'xx', numLines: 1 };
      scene.result(scene.call('Read', { file_path: file.filePath, limit: 1 }), '1\txx', { type: 'text', file });
      scene.write('a.txt', 'new');
    });
    rmSync(scene.backups, { recursive: true });
    expect(await firstChange(scene)).toBe('unknown (backup-missing) -> "new"');
  });

  test('a backup lost past the last 100 checkpoints was pruned', async () => {
    const scene = new Scene(claudeHome({ '1.txt': LARGE, '2.txt': LARGE }));
    for (let count = 0; count < 101; count++) scene.turn('Write', () => scene.write(`${count}.txt`, 'new'));
    rmSync(scene.backups, { recursive: true });
    const story = await scene.story();
    expect(story[1]?.['1.txt']).toMatch(/^unknown \(pruned\)/);
    expect(story[2]?.['2.txt']).toMatch(/^unknown \(backup-missing\)/);
  });

  test('a shell command before the first copy makes it inferred', async () => {
    const scene = sceneWith('a0');
    scene.turn('Both', () => {
      scene.shell('make', { 'a.txt': 'made' });
      scene.edit('a.txt', 'made', 'a1');
    });
    expect(await firstChange(scene)).toBe('"made" (shell-ran-before) -> "a1"');
  });
});

describe('replay', () => {
  test.each([
    ['takes $ literally', 'a b', ['a', '$&$1'], '$&$1 b'],
    ['replaces everywhere', 'a a', ['a', 'b', true], 'b b'],
    ['deletes a line with its newline', 'a\nb\n', ['a', ''], 'b\n'],
    ['restores CRLF', 'a\r\nb\r\n', ['a\nb', 'a\nc\nb'], 'a\r\nc\r\nb\r\n'],
    ['keeps a byte order mark', '\uFEFFa\n', ['a', 'b'], '\uFEFFb\n'],
    ['leaves mixed endings alone', 'a\r\nb\nc\r\n', ['b', 'x'], 'a\r\nx\nc\r\n'],
  ] as const)('%s', async (_, before, [oldString, newString, replaceAll], after) => {
    const scene = sceneWith(before);
    scene.turn('Edit', () => scene.edit('a.txt', oldString, newString, { replaceAll }));
    expect(await replayed(scene)).toBe(`${JSON.stringify(before)} -> ${JSON.stringify(after)}`);
  });

  test('keeps UTF-16', async () => {
    const scene = sceneWith(Buffer.from('\uFEFF旧\r\n', 'utf16le'));
    scene.turn('Edit', () => scene.edit('a.txt', '旧', '新', { originalFile: '\uFEFF旧\n' }));
    scene.change('a.txt', null);
    const indexed = await scene.scan();
    const [change] = await scene.place.changes(indexed, indexed.scan.turns[0]);
    expect(change?.after).toMatchObject({ bytes: Buffer.from('\uFEFF新\r\n', 'utf16le'), inferred: undefined });
  });

  test('takes curled quotes from the patch', async () => {
    const scene = sceneWith('\tsay “a”\n');
    const structuredPatch = [{ oldStart: 1, oldLines: 1, newLines: 1, lines: ['-  say “a”', '+  say “b”'] }];
    scene.turn('Edit', () => scene.edit('a.txt', '“a”', '"b"', { structuredPatch }));
    expect(await replayed(scene)).toMatch('-> "\\tsay “b”\\n" (from-log-text)');
  });

  test('takes a whole notebook from its result, and skips a refused edit', async () => {
    const scene = sceneWith('{}');
    scene.turn('Edit', () => {
      const callId = scene.call('NotebookEdit', { notebook_path: scene.pathOf('a.txt') });
      scene.track('a.txt');
      scene.result(callId, 'Updated', { original_file: '{}', updated_file: '{"cells":[]}' });
      const refused = scene.call('Write', { file_path: scene.pathOf('a.txt'), content: 'no' });
      scene.result(refused, '<tool_use_error>Read it first</tool_use_error>', 'Error', { is_error: true });
    });
    expect(await firstChange(scene)).toBe('"{}" -> "{\\"cells\\":[]}"');
  });

  test.each([
    ['its own folder', undefined],
    ['the project folder, as in 2.0.x', '.'],
  ])("merges a subagent's edits from %s", async (_, folder) => {
    const scene = sceneWith('a0');
    scene.turn('Delegate', () => {
      scene.edit('a.txt', 'a0', 'a1');
      scene.delegate((agent) => {
        agent.edit('a.txt', 'a1', 'a2');
        agent.write('b.txt', 'b');
      }, folder);
    });
    expect(await scene.story()).toEqual([{ 'a.txt': '"a0" -> "a2"', 'b.txt': 'absent (may-have-existed) -> "b"' }]);
  });
});

describe('after a turn', () => {
  function editThen(command?: string, written?: string) {
    const scene = sceneWith('a0');
    scene.turn('Edit', () => {
      scene.edit('a.txt', 'a0', 'a1');
      if (command) scene.shell(command, written ? { 'a.txt': written } : {});
    });
    return scene;
  }

  test('a hand edit between turns belongs to neither', async () => {
    const scene = editThen();
    scene.change('a.txt', 'mine');
    scene.turn('Next', () => scene.edit('a.txt', 'mine', 'a2'));
    expect(await scene.story()).toEqual([{ 'a.txt': '"a0" -> "a1"' }, { 'a.txt': '"mine" -> "a2"' }]);
  });

  test('a shell command leaves the replay inferred unless the workspace or the next backup agrees', async () => {
    const scene = editThen('npm test');
    expect(await firstChange(scene)).toBe('"a0" -> "a1"');
    expect(await replayed(scene)).toBe('"a0" -> "a1" (shell-ran-after)');
    scene.change('a.txt', 'a1');
    scene.turn('Next');
    expect(await replayed(scene)).toBe('"a0" -> "a1"');
  });

  test('a next backup that disagrees is put down to a formatter, and never to a test', async () => {
    const formatted = editThen('npm run format', 'A1');
    formatted.turn('Next');
    expect(await firstChange(formatted)).toBe('"a0" -> "A1"');
    expect(await replayed(formatted)).toBe('"a0" -> "A1" (may-include-later-edits)');
    const byHand = editThen('npm test');
    byHand.change('a.txt', 'mine');
    byHand.turn('Next', () => byHand.notice('a.txt'));
    expect(await firstChange(byHand)).toBe('"a0" -> "a1" (shell-ran-after)');
  });

  test("the workspace gives the last turn's shell edit until it changes", async () => {
    const scene = editThen('sed -i s/a/A/ a.txt', 'A1');
    expect(await firstChange(scene)).toBe('"a0" -> "A1"');
    scene.clockMs += MINUTE_MS;
    scene.change('a.txt', 'later');
    expect(await firstChange(scene)).toBe('"a0" -> unknown (changed-since)');
  });

  test('a shell diff gives a file that only the shell touched', async () => {
    const scene = sceneWith('gone\n');
    const hunks = [{ oldStart: 1, oldLines: 1, newLines: 0, lines: ['-gone'] }];
    const bashEditDiff = { files: [{ filePath: scene.pathOf('a.txt'), hunks, deleted: true }] };
    scene.turn('Remove', () => scene.shell('make clean', { 'a.txt': null }, { bashEditDiff }));
    scene.turn('Next');
    expect(await firstChange(scene)).toBe('"gone\\n" (from-log-text) -> absent');
  });

  test.runIf(hasModes)('a change of mode alone is a change', async () => {
    const scene = editThen();
    chmodSync(scene.pathOf('a.txt'), 0o644);
    scene.turn('Make it run', () => {
      scene.shell('chmod +x a.txt');
      chmodSync(scene.pathOf('a.txt'), 0o755);
    });
    scene.turn('Next');
    const indexed = await scene.scan();
    const changes = await scene.place.changes(indexed, indexed.scan.turns[1]);
    expect(changes).toMatchObject([{ before: { mode: 0o644 }, after: { mode: 0o755 } }]);
  });

  test('after /cd, an old key names a file in the new folder', async () => {
    const { scene, place } = threeTurns();
    scene.row({ type: 'relocated', relocatedCwd: join(place.home, 'other') });
    scene.turn('Elsewhere');
    scene.rewrite((text) => text.replace(/,"realParentDir":"[^"]*"/g, ''));
    expect((await scene.scan()).scan.session?.workspace).toBe(join(place.home, 'other'));
    expect(await scene.story()).toEqual([...THREE_TURNS, {}]);
  });
});
