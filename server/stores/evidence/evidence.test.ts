import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { claudeHome, Scene } from '../claude-code/testing/scene.ts';
import { MINUTE_MS } from '../testing/store-home.ts';

// The evidence names no agent. One agent's transcripts drive it here, since they can record every kind of action.

const sceneWith = (files: Record<string, string | Uint8Array>, version?: string) =>
  new Scene(claudeHome(files), { version });

async function oneTurn(scene: Scene, act: () => void) {
  scene.turn('Work', act);
  return (await scene.story()).at(-1);
}

function editByHand(scene: Scene, key: string, text: string) {
  scene.clockMs += MINUTE_MS;
  scene.change(key, text);
}

describe('files that commands name', () => {
  test('a removed file is listed, with the best text there is', async () => {
    const scene = sceneWith({
      '.gitignore': '*.md\n',
      'old.js': 'old\n',
      'read.md': 'read\n',
      'lost.md': 'lost\n',
    }).commit();
    const changes = await oneTurn(scene, () => {
      scene.read('read.md');
      scene.shell('rm old.js read.md lost.md', { 'old.js': null, 'read.md': null, 'lost.md': null });
    });
    expect(changes).toEqual({
      'old.js': '"old\\n" (from-git-commit) -> absent',
      'read.md': '"read\\n" (from-log-text) -> absent',
      'lost.md': 'unknown (shell-only) -> absent',
    });
    expect(await scene.gaps()).toEqual([[]]);
  });

  test('a Read and a commit that agree are exact, line endings included', async () => {
    const scene = sceneWith({ 'a.txt': 'one\r\n' }).commit();
    const changes = await oneTurn(scene, () => {
      scene.read('a.txt');
      scene.shell('rm a.txt', { 'a.txt': null });
    });
    expect(changes).toEqual({ 'a.txt': '"one\\r\\n" -> absent' });
  });

  test('a partial Read is never the file', async () => {
    const scene = sceneWith({ 'a.txt': 'one\ntwo' });
    const changes = await oneTurn(scene, () => {
      const file = { content: 'one', startLine: 1, numLines: 1, totalLines: 2 };
      scene.result(scene.call('Read', { file_path: scene.pathOf('a.txt') }), '1\tone', { type: 'text', file });
      scene.shell('rm a.txt', { 'a.txt': null });
    });
    expect(changes).toEqual({ 'a.txt': 'unknown (shell-only) -> absent' });
  });

  test('a move is a rename, and exact where the commit and the moved file agree', async () => {
    const scene = sceneWith({ 'old.js': 'code', 'lib/x.js': 'x' }).commit();
    const changes = await oneTurn(scene, () => {
      scene.shell('git mv old.js lib');
      renameSync(scene.pathOf('old.js'), scene.pathOf('lib/old.js'));
    });
    expect(changes).toMatchObject({ 'old.js': '"code" -> absent', 'lib/old.js': 'absent -> "code"' });
    const indexed = await scene.scan();
    const found = await scene.place.changes(indexed, indexed.scan.turns[0]);
    expect(found.map(({ renamedFrom }) => renamedFrom)).toEqual([undefined, scene.pathOf('old.js')]);
  });

  test('an append is replayed backwards from a first backup that already holds it', async () => {
    const scene = sceneWith({ 'a.txt': 'one\n' });
    const changes = await oneTurn(scene, () => {
      scene.shell('echo "- two" >> a.txt', { 'a.txt': 'one\n- two\n' });
      scene.edit('a.txt', 'one', '1');
    });
    expect(changes).toEqual({ 'a.txt': '"one\\n" -> "1\\n- two\\n"' });
  });

  test('a here-document gives its text, however long, after the file has moved on', async () => {
    const [scene, text] = [sceneWith({ 'a.txt': 'a' }).commit(), 'a line\n'.repeat(3000)];
    scene.turn('Write', () => scene.shell(`cat > new.txt <<'END'\n${text}END`, { 'new.txt': text }));
    editByHand(scene, 'new.txt', 'mine');
    expect(await scene.story()).toEqual([{ 'new.txt': `absent (from-git-commit) -> ${JSON.stringify(text)}` }]);
  });

  test('an ignored file that a command adds to is not taken for a new one', async () => {
    const scene = sceneWith({ '.gitignore': '.env\n', '.env': 'A=1\n' }).commit();
    const changes = await oneTurn(scene, () => scene.shell('date >> .env', { '.env': 'A=1\ntoday\n' }));
    expect(changes).toEqual({ '.env': 'unknown (shell-only) -> "A=1\\ntoday\\n"' });
  });

  test('a file whose backup is lost is not taken for a new one', async () => {
    const scene = sceneWith({ 'a.txt': 'a0' });
    scene.turn('Track', () => scene.edit('a.txt', 'a0', 'a1'));
    scene.turn('Copy', () => scene.shell('cp /tmp/other a.txt', { 'a.txt': 'a2' }));
    rmSync(scene.backups, { recursive: true });
    expect((await scene.story())[1]).toEqual({ 'a.txt': '"a1" (last-known-content) -> "a2"' });
  });

  test('a command that failed, or may not have run, is not taken at its word', async () => {
    const scene = sceneWith({ 'a.txt': 'a', 'b.txt': 'b' });
    const changes = await oneTurn(scene, () => {
      scene.result(scene.call('Bash', { command: 'false && rm a.txt' }), 'Exit code 1', 'Error', { is_error: true });
      scene.shell('true || rm b.txt');
    });
    expect(changes).toEqual({});
  });

  test('a formatter over a folder lists the files written while it ran', async () => {
    const scene = sceneWith({ 'src/a.js': 'a', 'src/b.js': 'b', 'c.js': 'c' }).commit();
    const changes = await oneTurn(scene, () =>
      scene.shell('prettier --write src', { 'src/a.js': 'A', 'c.js': 'mine' }),
    );
    expect(changes).toEqual({ 'src/a.js': '"a" (from-git-commit) -> "A"' });
  });
});

describe('a command before the first backup', () => {
  test.each([
    ['ls && git status', undefined, '"a0"'],
    ['npm test', undefined, '"a0"'],
    [`python3 -c "open('a.txt', 'a').write('!')"`, 'a0!', '"a0" (from-git-commit)'],
  ])('%s', async (command, written, before) => {
    const scene = sceneWith({ 'a.txt': 'a0' }).commit();
    const changes = await oneTurn(scene, () => {
      scene.shell(command, written ? { 'a.txt': written } : {});
      scene.edit('a.txt', 'a0', 'a1');
    });
    expect(changes?.['a.txt']?.split(' -> ')[0]).toBe(before);
  });

  test('agreeing with the commit proves nothing when the command discarded uncommitted work', async () => {
    const scene = sceneWith({ 'a.txt': 'a0' }).commit();
    editByHand(scene, 'a.txt', 'mine');
    const changes = await oneTurn(scene, () => {
      scene.shell('git stash', { 'a.txt': 'a0' });
      scene.edit('a.txt', 'a0', 'a1');
    });
    expect(changes).toEqual({ 'a.txt': '"a0" (from-git-commit) -> "a1"' });
  });
});

describe('shell diffs', () => {
  const hunks = [{ oldStart: 1, oldLines: 2, newStart: 1, newLines: 2, lines: ['-one', '+1', ' two'] }];
  const codemod = (scene: Scene, shown = hunks) => {
    const filePath = scene.pathOf('a.txt');
    const bashEditDiff = { files: [{ filePath, hunks: shown }], changedFiles: [filePath], moreFiles: 0 };
    scene.shell('./codemod', { 'a.txt': '1\ntwo\n' }, { bashEditDiff });
  };

  test('are replayed backwards from the workspace, and leave no gap', async () => {
    const scene = sceneWith({ 'a.txt': 'one\ntwo\n' });
    expect(await oneTurn(scene, () => codemod(scene))).toEqual({ 'a.txt': '"one\\ntwo\\n" -> "1\\ntwo\\n"' });
    expect(await scene.gaps()).toEqual([[]]);
  });

  test('are replayed forwards from the commit, and are exact once the next commit agrees', async () => {
    const scene = sceneWith({ 'a.txt': 'one\ntwo\n' }).commit();
    scene.turn('Codemod', () => codemod(scene));
    editByHand(scene, 'a.txt', 'mine');
    expect(await scene.story()).toEqual([
      { 'a.txt': '"one\\ntwo\\n" (from-git-commit) -> "1\\ntwo\\n" (from-git-commit)' },
    ]);
    editByHand(scene, 'a.txt', '1\ntwo\n');
    editByHand(scene.commit(), 'a.txt', 'mine');
    expect(await scene.story()).toEqual([{ 'a.txt': '"one\\ntwo\\n" -> "1\\ntwo\\n"' }]);
  });

  test('a hunk that was cut is not applied', async () => {
    const scene = sceneWith({ 'a.txt': 'one\ntwo\n' });
    const cut = hunks.map((hunk) => ({ ...hunk, lines: hunk.lines.slice(0, 2) }));
    expect(await oneTurn(scene, () => codemod(scene, cut))).toEqual({
      'a.txt': 'unknown (shell-only) -> "1\\ntwo\\n"',
    });
  });

  test("another session's edit while the command ran is not this turn's", async () => {
    const scene = sceneWith({ 'a.txt': 'one\ntwo\n' });
    const other = new Scene(scene.place);
    other.turn('Edit', () => other.edit('a.txt', 'one', '1'));
    expect((await oneTurn(scene, () => codemod(scene)))?.['a.txt']).toMatch(/by anyone$/);
  });
});

describe('logged text', () => {
  test("a subagent's Read gives the before of a file too large for its edit's result", async () => {
    const text = `start\n${'line\n'.repeat(3000)}`;
    const scene = sceneWith({ 'a.txt': text });
    const changes = await oneTurn(scene, () =>
      scene.delegate((agent) => {
        agent.read('a.txt');
        agent.write('a.txt', 'short');
      }),
    );
    expect(changes).toEqual({ 'a.txt': `${JSON.stringify(text)} (from-log-text) -> "short"` });
  });

  test('text that lost bytes on its way into the log is not offered', async () => {
    const scene = sceneWith({ 'a.txt': Buffer.from([0x61, 0xb5, 0xff]) });
    const changes = await oneTurn(scene, () => scene.delegate((agent) => agent.write('a.txt', 'new')));
    expect(changes?.['a.txt']).toMatch(/^unknown/);
  });

  test('edits carry a surviving backup across turns whose own are gone', async () => {
    const scene = sceneWith({ 'a.txt': 'a0\r\n' });
    for (const n of [1, 2, 3]) scene.turn('Edit', () => scene.edit('a.txt', `a${n - 1}`, `a${n}`));
    const { scan } = await scene.scan();
    const [, second] = scan.turns as { locator: { files: { before: string }[] } }[];
    rmSync(join(scene.backups, second?.locator.files[0]?.before ?? ''));
    expect((await scene.story())[1]).toEqual({ 'a.txt': '"a1\\r\\n" -> "a2\\r\\n"' });
  });
});

describe('whose change', () => {
  async function afterHandEdit(act: (scene: Scene) => void) {
    const scene = sceneWith({ 'a.txt': 'a0' });
    scene.turn('Track', () => scene.edit('a.txt', 'a0', 'a1'));
    scene.turn('Work', () => act(scene));
    editByHand(scene, 'a.txt', 'mine');
    scene.turn('Good morning');
    return (await scene.story())[1]?.['a.txt'];
  }

  test('a difference that only the next prompt saw may be anyone’s', async () => {
    expect(await afterHandEdit((scene) => scene.shell('npm test'))).toBe(
      '"a1" -> "mine" (may-include-later-edits) by anyone',
    );
  });

  test.each(['node a.txt', `python3 -c "print(open('a.txt').read())"`])(
    '%s only mentions the file',
    async (command) => {
      expect(await afterHandEdit((scene) => scene.shell(command))).toMatch(/by anyone$/);
    },
  );

  test('commands that read, or write elsewhere, claim nothing', async () => {
    expect(await afterHandEdit((scene) => scene.shell('cat a.txt > /tmp/copy'))).toBeUndefined();
  });

  test('a file that was written after the turn is not its after', async () => {
    const editThenTest = (scene: Scene) => {
      scene.edit('a.txt', 'a1', 'a2');
      scene.shell('npm test');
    };
    expect(await afterHandEdit(editThenTest)).toBe('"a1" -> "a2" (shell-ran-after)');
    expect(await afterHandEdit((scene) => scene.shell('sed -i s/1/2/ a.txt', { 'a.txt': 'a2' }))).toBe(
      '"a1" -> unknown (changed-since)',
    );
  });

  test("a background task's write is not blamed on the turn during which it lands", async () => {
    const scene = sceneWith({ 'a.txt': 'a0' });
    scene.turn('Start', () => {
      scene.edit('a.txt', 'a0', 'a1');
      scene.result(scene.call('Bash', { command: 'sleep 60; date >> a.txt', run_in_background: true }), '', {
        stdout: '',
      });
    });
    scene.turn('Test', () => scene.shell('npm test', { 'a.txt': 'a1 today' }));
    scene.turn('Next');
    expect((await scene.story()).slice(0, 2)).toEqual([
      { 'a.txt': '"a0" -> "a1"' },
      { 'a.txt': expect.stringMatching(/by anyone$/) },
    ]);
    expect((await scene.gaps())[0]).toEqual(['writing-command: date >> a.txt']);
  });
});

describe('gaps', () => {
  test.each([
    ['git add -A && git commit -m x && git checkout -b try && git push', undefined],
    ['mkdir -p out && curl -s https://example.test | tee /tmp/page', undefined],
    ['dir=$(mktemp -d); cp -r src "$dir/copy"; rm -rf "$dir"', undefined],
    ['sed -i s/a/b/ src/a.js && rm -rf src/a.js', undefined],
    ['git stash', 'writing-command'],
    ['git checkout main', 'writing-command'],
    ['grep -rl a . | xargs sed -i s/a/b/', 'writing-command'],
    ['npx prettier --write src', 'writing-command'],
    ['npm run format', 'writing-command'],
    ['prettier --write "**/*.js"', 'writing-command'],
    ['rm -rf src', 'writing-command'],
    ['rm *.log', 'writing-command'],
    ['mv src lib', 'writing-command'],
    ['chmod +x src/a.js', 'writing-command'],
    ['curl -O https://example.test/a.zip', 'writing-command'],
    ['npm test', 'unknown-command'],
    ['./generate.sh', 'unknown-command'],
  ])('%s', async (command, reason) => {
    const scene = sceneWith({ 'src/a.js': 'a' }).commit();
    scene.turn('Run', () => scene.shell(command));
    expect(await scene.gaps()).toEqual([reason ? [`${reason}: ${command}`] : []]);
  });

  test('a subagent without its log, and a row that cannot be read', async () => {
    const scene = sceneWith({});
    scene.turn('Delegate', () => scene.result(scene.call('Agent', { prompt: 'Help' }), 'Done', { agentId: 'gone' }));
    scene.turn('Damaged', () => scene.row({ type: 'broken' }));
    scene.rewrite((text) => text.replace('{"type":"broken"}', '{"type":'));
    expect(await scene.gaps()).toEqual([['unknown-command: Agent'], ['record-missing']]);
  });
});
