import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { getCheckpoint } from '../../../shared/api/history.ts';
import { search } from '../../../shared/api/search.ts';
import { TranscriptWriter } from '../../stores/claude-code/transcript-writer.ts';
import { launch } from '../../testing/built-command.ts';
import { git } from '../../testing/git-user.ts';
import { actions } from '../operations/testing/scene.ts';
import { workingDay } from './testing/day.ts';
import { codesOf, outcomesOf, restoring } from './testing/restoring.ts';

test('a test run that left no trace costs nothing, and a build that wrote or removed files is named', async () => {
  const day = workingDay({ '.gitignore': 'out\n', 'a.txt': 'a0\n', 'b.txt': 'b0\n', 'lib/c.txt': 'c0\n' });
  day.turn(({ write, shell }) => {
    write('a.txt', 'a1\n');
    shell('npm test', { 'out/report': 'ignored\n' });
  });
  const app = await restoring(day);
  expect(await app.plan('undo', 1)).toMatchObject({
    blockers: [],
    restore: { verdict: { fileCount: 1, isWhole: true } },
  });

  day.turn(({ write, shell }) => {
    write('a.txt', 'a2\n');
    shell('make', { 'made.txt': 'made\n', 'lib/c.txt': null });
  });
  day.byHand({ 'b.txt': 'mine\n' });
  await app.rescan();
  const plan = await app.plan('undo', 2);
  expect([codesOf(plan), outcomesOf(plan)]).toEqual([
    ['best-effort'],
    { 'a.txt': 'write', 'lib/c.txt': 'unrecorded', 'made.txt': 'unrecorded' },
  ]);
  expect(plan.restore.verdict).toMatchObject({ fileCount: 3, sureCount: 1 });
  await expect(app.apply(plan)).rejects.toThrow(/Can put back 1 of 3 files/);
  expect(codesOf(await app.plan('undo', 2, { skip: ['made.txt', 'lib/c.txt'] }))).toEqual([]);

  const outcome = await actions(app).apply(await app.plan('undo', 2, { bestEffort: true }));
  expect(outcome).toMatchObject({ partial: true, operation: { subject: { doubts: ['lib/c.txt', 'made.txt'] } } });
  expect([app.read('a.txt'), app.read('b.txt')]).toEqual(['a1\n', 'mine\n']);
});

test('a command known to write is enough, and the command line says "partly"', async () => {
  const day = workingDay({ 'a.txt': 'a0\n' });
  day.turn(({ write, shell }) => {
    shell('git stash pop');
    write('new.txt', 'new\n');
  });
  const app = await restoring(day);
  const [{ id, incomplete }] = await app.timeline('Work');
  expect(incomplete).toBe(true);
  await app.close();
  const run = (...flags) =>
    launch(day.home, ['restore', id, '--undo', '--yes', ...flags, '--data-dir', day.dataDir]).ended;
  expect(await run()).toMatchObject({ code: 1, stdout: expect.stringMatching(/git stash pop.*--best-effort/s) });
  expect(app.read('new.txt')).toBe('new\n');
  expect(await run('--best-effort')).toMatchObject({ code: 0, stdout: expect.stringContaining('Partly restored') });
  expect(app.read('new.txt')).toBeNull();
});

test('a change that only the next prompt saw is listed apart, and taken back only by name', async () => {
  const day = workingDay({ 'a.txt': 'a0\n', 'b.txt': 'b0\n' });
  day.turn(({ write }) => write('a.txt', 'a1\n'));
  day.turn(({ write, shell }) => {
    write('b.txt', 'b1\n');
    shell('node --test');
  });
  day.byHand({ 'a.txt': 'mine\n' });
  day.turn(() => {});
  const app = await restoring(day);
  const turn = await app.api.call(getCheckpoint, { params: { id: await app.idOf(2) } });
  expect(turn).toMatchObject({ fileCount: 1, files: [{ displayPath: 'b.txt' }, { changedBy: 'unknown' }] });
  const plan = await app.plan('undo', 2);
  expect([codesOf(plan), outcomesOf(plan)]).toEqual([[], { 'a.txt': 'may-be-yours', 'b.txt': 'write' }]);
  expect(codesOf(await app.plan('rewind', 1, { bestEffort: true }))).toEqual(['conflict']);
  await app.run('undo', 2, { overwrite: ['a.txt'] });
  expect(app.read('a.txt')).toBe('a1\n');
});

test('a version that only the workspace had, and has lost since, fails no preview', async () => {
  const day = workingDay({ 'a.txt': 'a0\n' });
  day.turn(({ shell }) => shell('date > made.txt', { 'made.txt': 'today\n' }));
  const app = await restoring(day);
  expect(await app.texts(await app.idOf(1))).toMatchObject({ 'made.txt': [undefined, 'today\n'] });
  await app.services.history.resolver.read(app.services.history.turns.of(await app.session('Work')));
  day.turn(({ shell }) => shell('./sweep', { 'made.txt': null }));
  await app.rescan();
  expect((await app.plan('undo', 2)).steps.filter(({ type }) => type !== 'status')).toEqual([]);
});

test('a file that only resolving finds is counted and searched like the rest', async () => {
  const day = workingDay({ 'docs/old.txt': 'old\n' });
  day.turn(({ shell }) => shell('cd docs && rm old.txt', { 'docs/old.txt': null }));
  const app = await restoring(day);
  const [{ id, fileCount }] = await app.timeline('Work');
  expect(fileCount).toBe(1);
  expect(await app.api.all(search, { query: { q: 'docs/old.txt' } })).toMatchObject([{ checkpointId: id }]);
});

test('an agent in mid-turn blocks a restore and is named, unless it works in another worktree', async () => {
  const day = workingDay({ 'a.txt': 'a0\n' });
  day.turn(({ write }) => write('a.txt', 'a1\n'));
  const app = await restoring(day);
  const startTurnIn = (cwd) => {
    const writer = new TranscriptWriter({
      root: join(day.home, '.claude'),
      sessionId: randomUUID(),
      cwd,
      read: () => null,
    });
    writer.clockMs = Date.now() - 5000;
    writer.prompt('Still working');
    writer.flush();
  };
  git(day.workspace, ['worktree', 'add', join('trees', 'other')]);
  startTurnIn(join(day.workspace, 'trees', 'other'));
  expect(codesOf(await app.plan('undo', 1))).toEqual([]);
  startTurnIn(day.workspace);
  expect((await app.plan('undo', 1)).restore.refusals).toMatchObject([
    { code: 'running', turn: { prompt: 'Still working' }, evidence: expect.anything() },
  ]);
});

const NAMES = ['a.txt', 'b.txt', 'lib/c.txt', 'new.txt'];
const name = fc.constantFrom(...NAMES);
const act = fc.record({
  how: fc.constantFrom('tool', 'tool', 'tool', 'tool', 'test', 'script', 'sed', 'rm', 'mv'),
  name,
  other: name,
});
const event = fc.oneof(
  { weight: 4, arbitrary: fc.record({ acts: fc.array(act, { minLength: 1, maxLength: 3 }) }) },
  { weight: 1, arbitrary: fc.record({ byHand: name }) },
  { weight: 3, arbitrary: fc.record({ back: fc.nat(2), bestEffort: fc.boolean(), stays: fc.boolean() }) },
);

async function live(events, tally) {
  const day = workingDay({ 'a.txt': 'a\n', 'b.txt': 'b\n', 'lib/c.txt': 'c\n' });
  const textOf = (file) =>
    existsSync(join(day.workspace, file)) ? readFileSync(join(day.workspace, file), 'utf8') : null;
  const disk = () => Object.fromEntries(NAMES.map((file) => [file, textOf(file)]));
  const app = await restoring(day);
  /** For each turn in effect, the files as it found them, and those that the user has edited since. */
  const turns = [];
  let [stamp, turnCount] = [0, 0];
  const grown = (file, by) => `${textOf(file) ?? ''}${by} ${++stamp}\n`;

  function perform({ write, shell }, { how, name: file, other }) {
    if (how === 'tool') write(file, grown(file, 'tool'));
    else if (how === 'test') shell('npm test');
    else if (how === 'script') shell('python3 generate.py', { [file]: grown(file, 'script') });
    else if (textOf(file) === null) shell('ls');
    else if (how === 'sed') shell(`sed -i '$a sed' ${file}`, { [file]: `${textOf(file)}sed\n` });
    else if (how === 'rm') shell(`rm ${file}`, { [file]: null });
    else if (file !== other) shell(`mv ${file} ${other}`, { [other]: textOf(file), [file]: null });
  }

  async function rewind({ back, bestEffort, stays }) {
    const position = Math.max(0, turns.length - 1 - back);
    const [{ number, found, edited }, present] = [turns[position], disk()];
    await app.services.indexer.refresh();
    const plan = await app.plan('rewind', number, { bestEffort });
    if (plan.blockers.length > 0) return tally.refused++;
    const outcome = await actions(app).apply(plan);
    const handLines = (files) => Object.values(files).flatMap((text) => text?.match(/hand \d+/g) ?? []);
    expect(handLines(disk())).toEqual(
      expect.arrayContaining(handLines(present).filter((line) => !handLines(found).includes(line))),
    );
    if (!outcome.partial) {
      tally.whole++;
      for (const file of NAMES) if (!edited.has(file)) expect([file, textOf(file)]).toEqual([file, found[file]]);
    }
    // What a restore writes is dated now, which in this story is the far future.
    const goesOn = stays && !outcome.partial;
    if (!goesOn) await app.takeBack(outcome.operationId);
    else turns.length = position;
    day.byHand(
      Object.fromEntries(
        plan.steps.flatMap(({ path }) =>
          NAMES.filter((file) => path === join(day.workspace, file)).map((file) => [file, textOf(file)]),
        ),
      ),
    );
  }

  for (const each of events) {
    if (each.acts) {
      turns.push({ number: ++turnCount, found: disk(), edited: new Set() });
      day.turn((tools) => each.acts.map((one) => perform(tools, one)));
    } else if (each.byHand) {
      day.byHand({ [each.byHand]: grown(each.byHand, 'hand') });
      for (const { edited } of turns) edited.add(each.byHand);
    } else if (turns.length > 0) await rewind(each);
  }
  await app.close();
}

const RUNS = Number(process.env.TRUTH_RUNS ?? 8);

test(
  'over random days, a rewind that is not called partial gives the earlier files, and none removes a hand edit',
  async () => {
    const tally = { whole: 0, refused: 0 };
    const property = fc.asyncProperty(fc.array(event, { minLength: 12, maxLength: 12 }), (events) =>
      live(events, tally),
    );
    await fc.assert(property, { numRuns: RUNS, endOnFailure: true, seed: Number(process.env.TRUTH_SEED ?? 1) });
    expect(tally.whole).toBeGreaterThan(RUNS / 2);
    expect(tally.refused).toBeGreaterThan(RUNS / 2);
  },
  RUNS * 30_000,
);
