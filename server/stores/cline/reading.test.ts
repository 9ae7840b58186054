import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { writeDated } from '../support/building.ts';
import { authorsIn } from '../testing/outcomes.ts';
import { START_MS } from '../testing/store-home.ts';
import { messagesFileIn } from './manifest.ts';
import { project } from './testing/scene.ts';

const LATER = '(may-include-later-edits)';
const swap = (path: string, from: string, to: string) => ({ path, old_text: from, new_text: to });

describe('the editor', () => {
  test('is replayed on tracked and untracked files, with their line endings', async () => {
    const { session, write } = project({ 'a.txt': 'one\r\ntwo\r\n' });
    write({ 'mine.txt': 'x\n' });
    const work = session().prompt();
    work.edit(swap('a.txt', 'one\n', '$&\n1\n'), 'Edited', {});
    work.edit({ path: 'mine.txt', insert_line: 1, new_text: 'w' }, 'Inserted content', {});
    work.call('editor', swap('a.txt', 'two', '2'), JSON.stringify({ success: false })).save();
    expect(await work.sides()).toEqual({
      'a.txt': ['one\r\ntwo\r\n', '$&\r\n1\r\ntwo\r\n'],
      'mine.txt': ['x\n', 'w\nx\n'],
    });
  });

  test('destroys bytes that are not UTF-8, and the checkpoint keeps them', async () => {
    const { session } = project({ 'gbk.txt': Uint8Array.of(0xcb, 0x3d, 0x36) });
    const work = session()
      .prompt()
      .edit(swap('gbk.txt', '6', '9'), 'Edited', {})
      .save();
    expect(await work.sides()).toEqual({ 'gbk.txt': ['\xcb=6', '\xef\xbf\xbd=9'] });
  });

  test('never makes an ignored file look new', async () => {
    const { session } = project({ '.gitignore': '.env\n', '.env': 'A=1' });
    const work = session()
      .prompt()
      .edit(swap('.env', '1', '2'), 'Edited', { '.env': 'A=2' })
      .save();
    work.prompt().save();
    expect(await work.sides()).toEqual({ '.env': ['A=1 (from-log-text)', 'A=2'] });
  });

  test('a patch adds, changes, moves and deletes', async () => {
    const { session, place } = project({ a: '1\n2\n3\n', gone: 'g', from: 'm' });
    const input = `*** Begin Patch\n*** Update File: a\n@@\n 1\n-2\n+two\n*** Add File: new\n+n\n*** Delete File: gone
*** Update File: from\n*** Move to: to\n@@\n-m\n+M\n*** End Patch`;
    const writes = { a: '1\ntwo\n3\n', new: 'n', gone: null, from: null, to: 'M' };
    const work = session()
      .prompt()
      .call('apply_patch', { input }, JSON.stringify({ success: true }), writes)
      .save();
    work.prompt().save();
    expect(await work.sides()).toMatchObject({
      a: ['1\n2\n3\n', '1\ntwo\n3\n'],
      new: ['absent', 'n'],
      gone: ['g', 'absent'],
      from: ['m', 'absent'],
      to: ['absent', expect.stringMatching(/^M/)],
    });
    expect(new Set(Object.values(await authorsIn(place, work.id, 0)))).toEqual(new Set(['tool']));
  });
});

describe('commands', () => {
  test('get their work from the next checkpoint, also one of another session', async () => {
    const { session, write, place } = project({ a: 'a0', b: 'b0' });
    const work = session()
      .prompt()
      .edit(swap('a', '0', '1'), 'Edited', { a: 'a1' });
    work.shell('npm run build', { a: 'a2', b: null, c: 'c1' }).save();
    session().prompt().save();
    write({ a: 'a9', c: 'c9' });
    expect(await work.sides()).toEqual({
      a: ['a0', `a2 ${LATER}`],
      b: ['b0', `absent ${LATER}`],
      c: ['absent', `c1 ${LATER}`],
    });
    expect(await place.gaps(await place.scan(work.id), 0)).toEqual([]);
  });

  test('in a last turn get it from the disk’s times, and leave a gap', async () => {
    const { session, write, place } = project({ a: 'a0', 'old/b': 'b0', mine: 'm0' });
    const work = session().prompt().shell('npm run build', { a: 'a1', 'old/b': null }).save();
    write({ mine: 'm1' });
    expect(await work.sides()).toEqual({ a: ['a0', 'a1'], 'old/b': ['b0', 'absent (from-workspace)'] });
    expect(await place.gaps(await place.scan(work.id), 0)).toMatchObject([{ reason: 'unknown-command' }]);
  });

  test('are not blamed for a hand edit that they cannot have made', async () => {
    const { session, write } = project({ a: 'a0', mine: 'm0' });
    const work = session().prompt().shell('rm a', { a: null }).save();
    write({ mine: 'm1' });
    expect(await work.prompt().save().sides()).toEqual({ a: ['a0', 'absent'] });
  });

  test('that stop a file from being ignored have not surely created it', async () => {
    const { session } = project({ '.gitignore': 'key\n', key: 'k' });
    const work = session().prompt().shell('npm run setup', { '.gitignore': '' }).save();
    const { key } = await work.prompt().save().sides();
    expect(key?.[0]).toMatch(/\(/);
  });

  test('move a file with its uncommitted work', async () => {
    const { session, write } = project({ a: 'committed' });
    write({ a: 'mine' });
    const work = session().prompt().shell('mv a b', { a: null, b: 'mine' }).save();
    write({ b: 'later' });
    expect((await work.sides()).b?.[1]).toBe('mine');
  });
});

describe('checkpoints', () => {
  test('a prompt with none of its own has an inferred "before", and never an outdated one', async () => {
    const { session, write } = project({ a: 'a0', b: 'b0' });
    write({ mine: 'm' });
    const work = session()
      .prompt()
      .edit(swap('a', '0', '1'), 'Edited', {})
      .save();
    work.prompt('Again', { isCheckpointed: false }).edit(swap('a', '1', '2'), 'Edited', {});
    const sides = await work
      .edit(swap('b', '0', '1'), 'Edited', {})
      .save()
      .sides(1);
    expect([sides.a?.[0], sides.b?.[0]]).toEqual(['a1 (last-known-content)', 'b0 (may-include-earlier-edits)']);
  });

  test('an undo is a fork, and what follows it does not close the undone turn', async () => {
    const { session, write, place } = project({ a: 'a0' });
    const first = session().prompt('Keep').save();
    const kept = [...first.messages];
    first.prompt('Undo me').shell('sed -i s/0/1/ a', { a: 'a1' }).save();
    write({ a: 'a0' });
    const second = session({ restoredFromSessionId: first.id }, { messages: kept, history: first.history });
    second
      .prompt('Instead', { isCheckpointed: false })
      .edit(swap('a', '0', '2'), 'Edited', { a: 'a2' })
      .save();
    second.prompt().save();
    expect((await first.sides(1)).a?.[1]).toMatch(/^unknown/);
    expect((await second.sides(1)).a).toEqual(['a0 (may-include-earlier-edits)', 'a2']);
    const [parent, copy] = [(await place.scan(first.id)).scan, (await place.scan(second.id)).scan];
    expect([copy.session?.forkedFrom, copy.turns[0]?.lineage]).toEqual([first.id, parent.turns[0]?.nativeId]);
  });

  test('an untracked file follows the attributes of the tracked tree', async () => {
    const { session, write } = project({ '.gitattributes': '*.big filter=lfs\n' });
    write({ 'a.big': 'pointer' });
    const work = session().prompt().shell('rm a.big', { 'a.big': null }).save();
    expect((await work.sides())['a.big']?.[0]).toBe('pointer (git-filters)');
  });

  test('of a project that is gone are unknown', async () => {
    const { session, place } = project({ a: 'a0' });
    const work = session().prompt().shell('rm a', { a: null }).save();
    rmSync(place.workspace, { recursive: true });
    expect((await work.sides()).a?.[0]).toBe('unknown (workspace-gone)');
  });
});

test('notices are no prompts, refused commands did not run, and a subagent works within its turn', async () => {
  const { session, place } = project({ a: 'a0' });
  const work = session().prompt('<mode_notice>Switched</mode_notice>Fix it');
  work.messages.push({ role: 'user', content: 'You seem to be in a loop.' });
  work.call('run_commands', { commands: ['git push'] }, '{"error":"Denied"}');
  const rest = work.messages.length;
  work.edit(swap('a', '0', '1'), 'Edited', {});
  const messages = [{ role: 'user', content: 'Task' }, ...work.messages.splice(rest)];
  work.call('jira__create_issue', {}, 'Made').save();
  writeDated(join(messagesFileIn(work.folder), '..', 'agent_1.messages.json'), JSON.stringify({ messages }), START_MS);
  expect((await place.scan(work.id)).scan.turns).toMatchObject([
    { prompt: 'Fix it', commands: [], outsideTools: ['jira__create_issue'], paths: [join(place.workspace, 'a')] },
  ]);
});
