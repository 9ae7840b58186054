import { appendFileSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { compare, getAttempts, putAttemptNote } from '../../../shared/api/compare.ts';
import { getHindrance } from '../../../shared/api/continuing.ts';
import { getSession } from '../../../shared/api/history.ts';
import { pinCheckpoint } from '../../../shared/api/pins.ts';
import { stateOnDisk } from '../../stores/claude-code/builder.ts';
import { slugOf } from '../../stores/claude-code/layout.ts';
import { TranscriptWriter } from '../../stores/claude-code/transcript-writer.ts';
import { snapshotFolder } from '../../testing/folders.ts';
import { commitEverything, git } from '../../testing/git-user.ts';
import { testHome } from '../../testing/running-app.ts';
import { actions } from '../operations/testing/scene.ts';
import { codesOf, restoring } from '../restore/testing/restoring.ts';

async function scene({ inGit = true } = {}) {
  const place = testHome({ 'a.txt': 'apples\n', 'kept.txt': 'never touched\n' });
  if (inGit) commitEverything(place.workspace);
  const { session } = await place.record('claude-code', 'Work', [
    { prompt: 'Make it grapes', writes: { 'a.txt': 'grapes\n' } },
    { prompt: 'Add cheese', writes: { 'c.txt': 'cheese\n' }, commands: ['psql shop -f up.sql'] },
    { prompt: 'End with melons', writes: { 'a.txt': 'melons\n' } },
  ]);
  const app = await restoring(place);
  const { plan, apply, undo } = actions(app);
  const preview = async (number, options = {}) =>
    plan({ kind: 'continue', checkpointId: await app.idOf(number), ...options });
  const transcriptOf = ({ resume }) =>
    join(place.home, '.claude', 'projects', slugOf(resume.cwd), `${resume.command.at(-1)}.jsonl`);
  const run = async (number, options = {}) => apply(await preview(number, options));
  return {
    ...place,
    app,
    original: session.transcript,
    preview,
    run,
    undo,
    transcriptOf,
    other: join(place.home, 'projects', 'second'),
  };
}

describe('continuing a conversation', () => {
  it('previews without writing, then writes a fork that ends at the turn and leaves the original alone', async () => {
    const { app, home, original, preview, run, transcriptOf } = await scene();
    const [untouched, before] = [snapshotFolder(home), readFileSync(original)];
    const { note } = (await preview(1, { summary: true })).continuation;
    expect(snapshotFolder(home)).toEqual(untouched);
    for (const fact of ['c.txt', 'psql shop -f up.sql', 'End with melons']) expect(note).toContain(fact);

    const copy = readFileSync(transcriptOf(await run(1, { note: 'Try "pears"' })), 'utf8');
    expect([copy.includes('Make it grapes'), copy.includes('Add cheese'), copy.includes('Try \\"pears\\"')]).toEqual([
      true,
      false,
      true,
    ]);
    expect([readFileSync(original), app.read('a.txt')]).toEqual([before, 'melons\n']);
    expect(await app.timeline('Work (from #1)')).toMatchObject([{ prompt: 'Make it grapes', inherited: true }]);
    const { forks } = await app.api.call(getSession, { params: await app.session('Work') });
    expect(forks).toMatchObject([{ checkpointId: await app.idOf(1) }]);
  });

  it('takes the files back in the same operation, and one undo reverses both', async () => {
    const { app, run, undo, transcriptOf } = await scene();
    const outcome = await run(2, { side: 'before', files: true });
    expect([app.read('a.txt'), app.read('c.txt')]).toEqual(['grapes\n', null]);
    await undo(outcome);
    expect([app.read('a.txt'), app.read('c.txt'), existsSync(transcriptOf(outcome))]).toEqual([
      'melons\n',
      'cheese\n',
      false,
    ]);
  });

  it('does not remove a copy that has been used', async () => {
    const { run, undo, transcriptOf } = await scene();
    const outcome = await run(1);
    appendFileSync(transcriptOf(outcome), '{"type":"user"}\n');
    await expect(undo(outcome)).rejects.toMatchObject({ code: 'conflict' });
    expect(readFileSync(transcriptOf(outcome), 'utf8')).toContain('Make it grapes');
  });

  it.each([true, false])(
    'lays the whole project out in a new folder, and takes it away again (git: %s)',
    async (inGit) => {
      const { workspace, other, run, undo } = await scene({ inGit });
      const outcome = await run(2, { side: 'before', folder: other });
      const names = readdirSync(other).filter((name) => name !== '.git');
      expect(names.map((name) => [name, readFileSync(join(other, name), 'utf8')])).toEqual([
        ['a.txt', 'grapes\n'],
        ['kept.txt', 'never touched\n'],
      ]);
      expect(outcome.resume.cwd).toBe(other);
      if (inGit) expect(git(other, ['status', '--porcelain'])).toBe(' M a.txt\n');
      await undo(outcome);
      expect(existsSync(other)).toBe(false);
      if (inGit) expect(git(workspace, ['branch'])).toBe('* main\n');
    },
  );

  it('leaves a new folder in which work has been done, and refuses one that is taken', async () => {
    const { other, run, preview, undo } = await scene();
    const outcome = await run(1, { folder: other });
    writeFileSync(join(other, 'mine.txt'), 'mine');
    await expect(undo(outcome)).rejects.toMatchObject({ code: 'conflict' });
    await expect(preview(1, { folder: other })).rejects.toMatchObject({ code: 'bad_request' });
    expect(readdirSync(other).sort()).toEqual(['.git', 'a.txt', 'kept.txt', 'mine.txt']);
  });

  it('asks before it guesses at a file that was changed outside the turns', async () => {
    const { app, other, preview } = await scene();
    app.write('kept.txt', 'by hand\n');
    const plan = await preview(1, { folder: other });
    expect([codesOf(plan), plan.continuation.folder.doubts]).toEqual([['best-effort'], ['kept.txt']]);
  });

  it('compares the attempts of two folders, and keeps a note on each', async () => {
    const { app, other, run, tick, home, transcriptOf } = await scene();
    const outcome = await run(1, { folder: other, note: '' });
    const rows = readFileSync(transcriptOf(outcome), 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
    const writer = new TranscriptWriter({
      root: join(home, '.claude'),
      sessionId: outcome.resume.command.at(-1),
      cwd: other,
      read: (name) => stateOnDisk(join(other, name)),
    });
    Object.assign(writer, { clockMs: tick(), leaf: rows.findLast(({ uuid }) => uuid).uuid });
    writer.prompt('Add brie');
    writer.write('c.txt', 'brie\n');
    writer.endTurn();
    writer.flush();
    await app.rescan();
    const [ours, theirs] = [await app.idOf(2), await app.idOf(2, 'Work (from #1)')];
    await app.api.call(putAttemptNote, { params: { id: theirs }, body: { note: 'Softer' } });

    const { attempts } = await app.api.call(getAttempts, { params: { id: ours } });
    expect(attempts.map(({ note, turns }) => [note, turns[0].prompt])).toEqual([
      ['', 'Add cheese'],
      ['Softer', 'Add brie'],
    ]);
    const { files } = await app.api.call(compare, { query: { from: `${ours}:after`, to: `${theirs}:after` } });
    expect(
      await Promise.all(
        files.map(async (file) => [file.displayPath, await app.text(file.before), await app.text(file.after)]),
      ),
    ).toEqual([['c.txt', 'cheese\n', 'brie\n']]);
  });

  it('continues from a pin once the store is gone', async () => {
    const { app, home, run, transcriptOf } = await scene();
    const params = { id: await app.idOf(2) };
    await app.api.call(pinCheckpoint, { params });
    rmSync(join(home, '.claude'), { recursive: true });
    await app.rescan();
    expect(await app.api.call(getHindrance, { params })).toEqual({ hindrance: null });
    const copy = readFileSync(transcriptOf(await run(0, { checkpointId: params.id })), 'utf8');
    expect(['Make it grapes', 'Add cheese', 'End with melons'].map((prompt) => copy.includes(`"${prompt}"`))).toEqual([
      true,
      true,
      false,
    ]);
  });
});
