import { renameSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { getExport } from '../../../shared/api/export.ts';
import { getBlame } from '../../../shared/api/files.ts';
import { search } from '../../../shared/api/search.ts';
import { getReview } from '../../../shared/api/workspace.ts';
import { workspaceIdOf } from '../../domain/ids.ts';
import { writeDated } from '../../stores/support/building.ts';
import { commitEverything, git, putFile } from '../../testing/git-user.ts';
import { testHome } from '../../testing/running-app.ts';
import { restoring } from '../restore/testing/restoring.ts';

async function blamed(app, name, at?) {
  const { lines, turns } = await app.api.call(getBlame, { query: { path: app.pathOf(name), at } });
  return lines.map(({ checkpointId }) => turns.find(({ id }) => id === checkpointId)?.prompt ?? null);
}

describe('blame', () => {
  it('names the turn of each line across agents, and none for what was there or was typed', async () => {
    const place = testHome({ 'a.txt': 'old\n' });
    await place.record('claude-code', 'Work', [{ prompt: 'one', writes: { 'a.txt': 'old\n1\n' } }]);
    writeDated(join(place.workspace, 'a.txt'), 'hand\nold\n1\n', place.tick());
    await place.record('opencode', 'Other', [{ prompt: 'two', writes: { 'a.txt': 'hand\nold\n2\n1\n' } }]);
    const app = await restoring(place);
    app.write('a.txt', 'hand\r\nold\r\n2\r\n1\r\nlast');
    expect(await blamed(app, 'a.txt')).toEqual([null, null, 'two', 'one', null]);
    expect(await blamed(app, 'a.txt', `${await app.idOf(1)}:after`)).toEqual([null, 'one']);
  });

  it('follows a rewind, and an undo that was merged', async () => {
    const place = testHome();
    const text = (first, last) => `${first}\nb\nc\nd\n${last}\n`;
    const { session, turnIds } = await place.record('claude-code', 'Work', [
      { prompt: 'one', writes: { 'a.txt': text('a', 'e') } },
      { prompt: 'given up', writes: { 'a.txt': 'nothing\n' } },
    ]);
    await session.rewind(turnIds[1]);
    await session.turn({ prompt: 'three', writes: { 'a.txt': text('A', 'e') }, atMs: place.tick() });
    await session.turn({ prompt: 'four', writes: { 'a.txt': text('A', 'E') }, atMs: place.tick() });
    const app = await restoring(place);
    expect(await blamed(app, 'a.txt')).toEqual(['three', 'one', 'one', 'one', 'four']);
    await app.run('undo', 3, { merge: ['a.txt'] });
    expect(await blamed(app, 'a.txt')).toEqual(['one', 'one', 'one', 'one', 'four']);
  });

  it('follows a move by a turn, and one by hand', async () => {
    const place = testHome();
    await place.record('opencode', 'Work', [
      { prompt: 'one', writes: { 'a.txt': '1\n' } },
      { prompt: 'move', writes: { 'a.txt': null, 'b.txt': '1\n' } },
      { prompt: 'three', writes: { 'b.txt': '1\n3\n' } },
    ]);
    const app = await restoring(place);
    expect(await blamed(app, 'b.txt')).toEqual(['one', 'three']);
    renameSync(app.pathOf('b.txt'), app.pathOf('c.txt'));
    expect(await blamed(app, 'c.txt')).toEqual(['one', 'three']);
  });

  it('reads no file outside the workspaces', async () => {
    const place = testHome();
    putFile(place.home, 'diary.txt', 'private\n');
    const app = await restoring(place);
    await expect(app.api.call(getBlame, { query: { path: join(place.home, 'diary.txt') } })).rejects.toMatchObject({
      code: 'not_found',
    });
  });
});

describe('search in changes', () => {
  it('finds who added and removed a text, in deleted files and abandoned turns, and shows no secret', async () => {
    const place = testHome();
    const { session, turnIds } = await place.record('claude-code', 'Work', [
      { prompt: 'adds', writes: { 'a.txt': 'x\nconst (needle) = 1\n' } },
      { prompt: 'moves', writes: { 'a.txt': 'const (needle) = 1\nx\n' } },
      { prompt: 'given up', writes: { 'b.txt': '(Needle)\n' } },
    ]);
    await session.rewind(turnIds[2]);
    await session.turn({ prompt: 'secret', writes: { '.env': 'KEY=(needle)hunter2\n' }, atMs: place.tick() });
    await place.record('opencode', 'Other', [{ prompt: 'deletes', writes: { 'a.txt': null } }]);
    const { api } = await restoring(place);
    const find = async (q, limit?) =>
      (await api.all(search, { query: { q, in: 'changes', limit } })).map(
        ({ heading, excerpts: [{ field, file, text }] }) => [heading.text, field, file, text],
      );

    expect(await find('(needle)', 1)).toEqual([
      ['deletes', 'removed', 'a.txt', 'const (needle) = 1'],
      ['secret', 'added', '.env', ''],
      ['given up', 'added', 'b.txt', '(Needle)'],
      ['adds', 'added', 'a.txt', 'const (needle) = 1'],
    ]);
    expect(await find('(Needle')).toHaveLength(1);
  });

  it('answers in parts when asked to, and misses no turn between them', async () => {
    const place = testHome();
    await place.record(
      'claude-code',
      'Work',
      Array.from({ length: 40 }, (_, at) => ({ prompt: `${at}`, writes: { [`${at}.txt`]: 'needle' } })),
    );
    const { api } = await restoring(place);
    const query = { q: 'needle', in: 'changes', withinMs: 0 };
    expect((await api.call(search, { query })).nextCursor).not.toBeNull();
    expect((await api.all(search, { query })).map(({ number }) => 41 - number)).toEqual(
      Array.from({ length: 40 }, (_, at) => at + 1),
    );
  });
});

describe('a review', () => {
  async function day() {
    const place = testHome({
      '.gitignore': '.env\n',
      'a.txt': 'a\n',
      'b.txt': 'b\n',
      'gone.txt': 'g\n',
      'old.txt': 'o\n',
    });
    commitEverything(place.workspace);
    await place.record('claude-code', 'Yesterday', [{ prompt: 'earlier', writes: { 'old.txt': 'o2\n' } }]);
    const since = place.tick();
    await place.record('claude-code', 'Work', [{ prompt: 'one', writes: { 'a.txt': 'a\n1\n', 'b.txt': 'b\n1\n' } }]);
    const until = place.tick();
    await place.record('opencode', 'Other', [
      { prompt: 'two', writes: { 'a.txt': 'a\n1\n2\n', 'src/new.txt': 'n\n' } },
    ]);
    const app = await restoring(place);
    const params = { id: workspaceIdOf(place.workspace) };
    async function review(query) {
      const { files, turns, ...rest } = await app.api.call(getReview, { params, query });
      const promptOf = (id) => turns.find((turn) => turn.id === id).prompt;
      const listed = files.map(({ displayPath, checkpointIds, unexplained }) => [
        displayPath,
        [...checkpointIds.map(promptOf), unexplained ?? []].flat().join(' '),
      ]);
      return { ...rest, files: Object.fromEntries(listed) };
    }
    return { ...place, app, since, until, review, workspaceId: params.id };
  }

  it('lists what git status does, with the prompts of each file and what none explains', async () => {
    const { app, workspace, since, until, review } = await day();
    app.write('b.txt', 'b\n1\nby hand\n');
    app.write('notes.txt', 'mine\n');
    app.write('.env', 'ignored\n');
    rmSync(app.pathOf('gone.txt'));
    const today = {
      'a.txt': 'one two',
      'b.txt': 'one part',
      'gone.txt': 'whole',
      'notes.txt': 'whole',
      'src/new.txt': 'two',
    };

    const { files, range } = await review({ since: 'commit' });
    expect(files).toEqual({ ...today, 'old.txt': 'earlier' });
    expect(Object.keys(files)).toEqual(git(workspace, ['status', '--porcelain', '-uall']).match(/\S+$/gm).sort());
    expect(await review({ since })).toMatchObject({ git: { uncommittedCount: 6, earlierCount: 1 } });
    expect((await review({ since })).files).toEqual(today);
    expect((await review({ since, until })).files).toEqual({ 'a.txt': 'one', 'b.txt': 'one' });

    const { bytes } = await app.api.raw(getExport, { query: range });
    git(workspace, ['apply', '--reverse'], bytes);
    expect(git(workspace, ['status', '--porcelain'])).toBe('');
  });

  it('leaves out what has been committed since', async () => {
    const { workspace, review } = await day();
    git(workspace, ['commit', '-m', 'Some', 'a.txt', 'old.txt']);
    expect((await review({ since: 'commit' })).files).toEqual({ 'b.txt': 'one', 'src/new.txt': 'two' });
  });

  it('takes the workspace back to a moment across sessions, and keeps what no turn did', async () => {
    const { app, workspaceId } = await day();
    app.write('notes.txt', 'mine\n');
    const read = () => ['a.txt', 'b.txt', 'src/new.txt', 'old.txt', 'notes.txt'].map(app.read);
    const before = read();
    const operationId = await app.run('rewind', 1, { workspaceId });
    expect(read()).toEqual(['a\n', 'b\n', null, 'o2\n', 'mine\n']);
    expect(await app.timeline('Other')).toMatchObject([{ status: 'undone' }]);
    await app.takeBack(operationId);
    expect(read()).toEqual(before);
  });
});
