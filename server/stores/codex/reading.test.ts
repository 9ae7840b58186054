import { randomUUID } from 'node:crypto';
import { chmodSync, mkdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { compress } from '@bokuweb/zstd-wasm';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { SnapshotWriter } from '../../git/snapshot-writer.ts';
import { hasModes } from '../../testing/system.ts';
import { writeDated } from '../support/building.ts';
import { loadZstd } from '../support/zstd.ts';
import { authorsIn, sidesOf } from '../testing/outcomes.ts';
import { MINUTE_MS, START_MS, storeHome, textOf } from '../testing/store-home.ts';
import { codex } from './adapter.ts';
import { codexBuilder, diffOf, ThreadWriter } from './builder.ts';

const lines = (changes = {}) => [1, 2, 3, 4, 5, 6, 7, 8, 9].map((n) => `${changes[n] ?? n}\n`).join('');

function scene(files = {}, { git = false } = {}) {
  const place = storeHome(codex, codexBuilder, files);
  let nowMs = START_MS;
  const tick = () => (nowMs += MINUTE_MS);
  const commit = () => {
    const writer = new SnapshotWriter(join(place.workspace, '.git'), nowMs);
    writer.setRef(writer.commit({ tree: writer.snapshot(place.workspace, nowMs), message: 'm', atMs: nowMs }), nowMs);
  };
  if (git) commit();
  const thread = (meta = {}, atMs = tick()) =>
    new ThreadWriter(place.home, { uuid: randomUUID(), title: '', workspace: place.workspace, atMs }, meta);
  const main = thread();
  const pathOf = (name) => join(place.workspace, name);
  return {
    ...place,
    ...{ main, thread, tick, pathOf, commit },
    turn: (writes, commands = [], writer = main) => writer.turn({ prompt: 'Go', atMs: tick(), writes, commands }),
    byHand: (name, text) => writeDated(pathOf(name), text, tick()),
    sides: (index = -1, writer = main) => sidesOf(place, writer.nativeId, index),
    turns: async (writer = main) => (await place.scan(writer.nativeId)).scan.turns,
    gapsOf: async (index, writer = main) => place.gaps(await place.scan(writer.nativeId), index),
  };
}

describe('replay', () => {
  test('is exact where the commit and the workspace agree, and labelled once the file has moved on', async () => {
    const day = scene({ a: lines() }, { git: true });
    await day.turn({ a: lines({ 2: 'two' }) });
    await day.turn({ a: lines({ 2: 'two', 5: 'five' }) });
    expect(await day.sides(0)).toEqual({ a: [lines(), lines({ 2: 'two' })] });
    day.byHand('a', lines({ 2: 'two', 5: 'five', 8: 'mine' }));
    expect(await day.sides(0)).toEqual({
      a: [`${lines()} (from-git-commit)`, `${lines({ 2: 'two' })} (from-git-commit)`],
    });
  });

  test('without git it goes back from the workspace, for as long as the hunks fit', async () => {
    const day = scene({ a: lines() });
    await day.turn({ a: lines({ 2: 'two' }) });
    day.byHand('a', lines({ 2: 'two', 8: 'mine' }));
    const guesses = [lines({ 8: 'mine' }), lines({ 2: 'two', 8: 'mine' })];
    expect(await day.sides()).toEqual({ a: guesses.map((text) => `${text} (may-include-later-edits)`) });
    day.byHand('a', 'other\n');
    expect(await day.sides()).toEqual({ a: ['unknown (not-recorded)', 'unknown (changed-since)'] });
  });

  test('keeps uncommitted edits in the "before" of a turn that first ran a command', async () => {
    const day = scene({ a: lines() }, { git: true });
    day.byHand('a', lines({ 8: 'mine' }));
    await day.turn({ a: lines({ 2: 'two', 8: 'mine' }) }, ['npm test']);
    expect(await day.sides()).toEqual({
      a: [`${lines({ 8: 'mine' })} (shell-ran-before)`, lines({ 2: 'two', 8: 'mine' })],
    });
  });

  test('crosses into other threads of the workspace, but not over a patch that one made in mid-turn', async () => {
    const day = scene({ a: lines() });
    await day.turn({ a: lines({ 2: 'two' }) });
    const other = day.thread();
    other.begin('Both', day.tick());
    other.write({ a: lines({ 2: 'zwei' }) });
    day.main.begin('Between', other.clockMs);
    day.main.write({ a: lines({ 2: 'zwei', 5: 'five' }) });
    day.main.end();
    other.clockMs = day.main.clockMs;
    other.write({ a: lines({ 2: 'zwei', 5: 'five', 8: 'acht' }) });
    other.end();
    expect((await day.sides(0, other)).a[0]).toMatch(/\(.+\)$/);
    rmSync(other.transcript);

    await day.turn({ b: 'made\nhere\nfirst\n' });
    const later = day.thread();
    await day.turn({ b: 'made\nhere\nfirst\nand more\n' }, [], later);
    day.byHand('b', null);
    expect((await day.sides(0, later)).b[0]).toBe('made\nhere\nfirst\n (last-known-content)');
  });

  test('an added file is surely new only if the disk says that the patch made it', async () => {
    const day = scene({ committed: 'old\n' }, { git: true });
    writeFileSync(day.pathOf('untracked'), 'mine\n');
    await sleep(60);
    day.main.begin('Add', Date.now() - 300);
    const started_at_ms = Date.now();
    const changes = {};
    for (const name of ['committed', 'untracked', 'fresh']) {
      writeFileSync(day.pathOf(name), 'new\n');
      changes[day.pathOf(name)] = { type: 'add', content: 'new\n' };
    }
    day.main.clockMs = Date.now() + 20;
    day.main.row('event_msg', { type: 'item_completed', started_at_ms, item: { type: 'FileChange', changes } });
    const { committed, untracked, fresh } = await day.sides();
    expect(committed).toEqual(['old\n (from-git-commit)', 'new\n']);
    expect(untracked[0]).toMatch(/\(.+\)$/);
    const { birthtimeMs, ctimeMs } = statSync(day.workspace);
    expect(fresh[0] === 'absent').toBe(birthtimeMs > 0 && birthtimeMs < ctimeMs);
  });

  test('a move is a rename, and a patch that failed part-way names its files', async () => {
    const day = scene({ a: lines(), b: lines(), c: 'spared\n' }, { git: true });
    const update = { type: 'update', unified_diff: diffOf(lines(), lines({ 5: 'five' })) };
    day.main.begin('Move', day.tick());
    for (const [name, text] of [
      ['a', null],
      ['moved', lines({ 5: 'five' })],
    ])
      writeDated(day.pathOf(name), text, day.main.clockMs);
    day.main.item({
      type: 'FileChange',
      status: 'completed',
      changes: { [day.pathOf('a')]: { ...update, move_path: day.pathOf('moved') } },
    });
    writeDated(day.pathOf('b'), lines({ 5: 'five' }), day.main.clockMs);
    day.main.item({
      type: 'FileChange',
      status: 'failed',
      changes: { [day.pathOf('b')]: update, [day.pathOf('c')]: update },
    });
    day.main.end();
    expect(await day.sides()).toEqual({
      a: [lines(), 'absent'],
      moved: ['absent (from-git-commit)', lines({ 5: 'five' })],
      b: [`${lines()} (from-git-commit)`, lines({ 5: 'five' })],
    });
    const indexed = await day.scan(day.main.nativeId);
    expect(await day.changes(indexed, indexed.scan.turns[0], (path) => path.endsWith('moved'))).toMatchObject([
      { renamedFrom: day.pathOf('a') },
    ]);
  });

  test.runIf(hasModes)('a deleted script comes back executable', async () => {
    const day = scene({ 'run.sh': 'echo\n' });
    chmodSync(day.pathOf('run.sh'), 0o755);
    day.commit();
    await day.turn({ 'run.sh': null });
    const indexed = await day.scan(day.main.nativeId);
    expect(await day.changes(indexed, indexed.scan.turns[0])).toMatchObject([{ before: { mode: 0o755 } }]);
  });

  test('no side is wrong and exact, whoever else edits the file', async () => {
    const step = fc.record({
      by: fc.constantFrom('main', 'main', 'other', 'hand', 'script'),
      line: fc.integer({ min: 0, max: 9 }),
    });
    const property = fc.asyncProperty(
      fc.boolean(),
      fc.array(step, { minLength: 2, maxLength: 7 }),
      async (git, steps) => {
        const day = scene({ a: lines() }, { git });
        const [other, truth] = [day.thread(), []];
        let [changes, text] = [{}, lines()];
        for (const [at, { by, line }] of steps.entries()) {
          const before = text;
          changes = { ...changes, [line]: `${by} ${at}` };
          text = line === 0 && before !== null ? null : lines(changes) + (before === null ? `again ${at}\n` : '');
          if (by === 'hand') day.byHand('a', text);
          else if (by === 'other') await day.turn({ a: text }, [], other);
          else {
            day.main.begin('Go', day.tick());
            if (by === 'main') day.main.write({ a: text });
            else writeDated(day.pathOf('a'), text, day.main.clockMs);
            if (by === 'script') day.main.shell('./script a');
            day.main.end();
            truth.push([before, text]);
          }
        }
        const indexed = await day.scan(day.main.nativeId);
        for (const [at, turn] of indexed.scan.turns.entries())
          for (const { before, after } of await day.changes(indexed, turn))
            for (const [which, side] of [before, after].entries())
              if (side.state !== 'unknown' && !side.inferred) expect(textOf(side)).toBe(truth[at][which]);
      },
    );
    await fc.assert(property, { numRuns: 25, seed: 5 });
  });
});

describe('threads', () => {
  test('a rewind abandons turns, and a fork inherits the rest, also from an archived and packed parent', async () => {
    const day = scene({ a: 'a0\n' });
    const [first, dropped] = [await day.turn({ a: 'a1\n' }), await day.turn({ a: 'a2\n' })];
    const original = day.main.transcript;
    day.main.backtrack(dropped);
    const kept = await day.turn({ a: 'a3\n' });
    const fork = day.thread({ forked_from_id: day.main.nativeId, history_base: day.main.baseAt() });
    const own = await day.turn({ a: 'a4\n' }, [], fork);
    await loadZstd();
    const archive = join(day.store.root, 'archived_sessions');
    mkdirSync(archive);
    renameSync(day.main.transcript, join(archive, basename(day.main.transcript)));
    writeFileSync(join(archive, `${basename(original)}.zst`), compress(readFileSync(original)));
    rmSync(original);

    const shape = (turns) => turns.map((it) => [it.nativeId, it.parentId, !!it.abandoned, !!it.inherited]);
    expect(shape(await day.turns())).toEqual([
      [first, null, false, false],
      [dropped, first, true, false],
      [kept, first, false, false],
    ]);
    expect(shape(await day.turns(fork))).toEqual([
      [first, null, false, true],
      [kept, first, false, true],
      [own, kept, false, false],
    ]);
    expect((await day.list()).sessions.map(({ state }) => state)).toEqual(['archived', 'live']);
    expect((await day.scan(fork.nativeId)).scan.session.forkedFrom).toBe(day.main.nativeId);
    expect(await day.sides(0, fork)).toEqual({ a: ['a0\n', 'a1\n'] });
  });

  test('a subagent’s patches count for the turn that started it, and its missing log is a gap', async () => {
    const day = scene({ a: 'a0\n' });
    const turnId = day.main.begin('Delegate', day.tick());
    const child = day.thread(
      { parent_thread_id: day.main.nativeId, subagent_history_start_ordinal: 3 },
      day.main.clockMs,
    );
    child.begin('Copied from the parent');
    child.begin('', child.clockMs, turnId);
    child.write({ a: 'a1\n' });
    day.main.item({ type: 'SubAgentActivity', kind: 'started', agent_thread_id: child.nativeId });
    day.main.end();
    expect((await day.list()).sessions).toHaveLength(1);
    expect([await authorsIn(day, day.main.nativeId), await day.gapsOf(0)]).toEqual([{ a: 'subagent' }, []]);
    await child.delete();
    expect(await day.gapsOf(0)).toEqual([{ reason: 'record-missing' }]);
  });

  test('a command that outlasts its turn is a gap, before and after its row comes', async () => {
    const day = scene();
    const turnId = day.main.begin('Serve', day.tick());
    day.main.row('response_item', {
      type: 'custom_tool_call',
      call_id: 'c',
      name: 'exec',
      input: 'tools.exec_command({})',
    });
    day.main.row('response_item', {
      type: 'custom_tool_call_output',
      call_id: 'c',
      output: [{ text: '{"session_id":7}' }],
    });
    day.main.end();
    await day.turn({});
    expect((await day.turns()).map((it) => !!it.leavesRunning)).toEqual([true, false]);
    expect(await day.gapsOf(0)).toEqual([{ reason: 'unknown-command', command: 'exec' }]);
    day.main.shell('npm run dev', turnId);
    expect(await day.turns()).toMatchObject([{ commands: ['npm run dev'], leavesRunning: true }, { commands: [] }]);
  });

  test('reads the legacy mode, and makes a compaction a mark', async () => {
    const day = scene({ a: 'a0\n' });
    const old = day.thread({ history_mode: 'legacy' });
    old.begin('');
    old.row('event_msg', { type: 'user_message', message: 'Old style' });
    old.row('response_item', { type: 'function_call', call_id: 'c', name: 'exec_command', arguments: '{"cmd":"ls"}' });
    old.row('response_item', { type: 'function_call_output', call_id: 'c', output: '' });
    const changes = { [day.pathOf('a')]: { type: 'update', unified_diff: diffOf('a0\n', 'a1') } };
    old.row('event_msg', { type: 'patch_apply_end', success: true, changes });
    old.end();
    old.begin('');
    old.row('compacted', {});
    old.end();
    expect(await day.turns(old)).toMatchObject([
      { prompt: 'Old style', commands: ['ls'], marks: [{ kind: 'compaction' }] },
    ]);
    expect(await day.sides(0, old)).toEqual({ a: ['a0\n', 'a1'] });
  });

  test('names a newer format, and does not call its turns complete', async () => {
    const day = scene();
    const newer = day.thread({ history_mode: 'woven' });
    await day.turn({}, [], newer);
    expect((await day.list()).problems).toMatchObject([
      { code: 'unknown-format', detail: expect.stringContaining('newer') },
    ]);
    expect(await day.gapsOf(0, newer)).toEqual([{ reason: 'record-missing' }]);
  });

  test('is in mid-turn while its lock is there and its turn has no end', async () => {
    const day = scene();
    const midTurn = async () => codex.midTurn(day.store, (await day.list()).sessions[0], Date.now());
    day.main.begin('Now', Date.now());
    expect(await midTurn()).toBeNull();
    writeFileSync(join(day.store.root, 'thread-writer-locks', `${day.main.nativeId}.lock`), '');
    expect(await midTurn()).toMatchObject({ by: 'log' });
    day.main.end();
    expect([await midTurn(), (await day.list()).sessions[0].running]).toEqual([null, true]);
  });
});
