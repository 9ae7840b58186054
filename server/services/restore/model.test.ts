import { chmodSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { getContent } from '../../../shared/api/history.ts';
import { contentIdOf } from '../../domain/ids.ts';
import { writeDated } from '../../stores/support/building.ts';
import { snapshotFolder } from '../../testing/folders.ts';
import { testHome } from '../../testing/running-app.ts';
import { diskFull, faultAfter } from '../operations/testing/scene.ts';
import { restoring } from './testing/restoring.ts';

const NAMES = ['a.txt', 'b.txt', 'src/深/c.txt'];
const name = fc.constantFrom(...NAMES);
/** A line to change, or null to delete the file. */
const change = fc.option(fc.nat(8), { freq: 6 });

const step = fc.oneof(
  {
    weight: 3,
    arbitrary: fc.record({ type: fc.constant('turn'), changes: fc.dictionary(name, change, { minKeys: 1 }) }),
  },
  {
    weight: 2,
    arbitrary: fc.record({ type: fc.constant('edit'), name, change, mode: fc.constantFrom(0o644, 0o755, 0o600) }),
  },
  { weight: 1, arbitrary: fc.record({ type: fc.constant('take-back'), pick: fc.nat() }) },
  {
    weight: 7,
    arbitrary: fc.record({
      type: fc.constantFrom('undo', 'undo', 'redo', 'redo', 'revert', 'rewind', 'restore-files', 'keep'),
      pick: fc.nat(),
      way: fc.constantFrom('overwrite', 'merge', 'skip'),
      failAt: fc.integer({ min: 1, max: 3 }),
    }),
  },
);

async function play(source, steps) {
  const place = testHome();
  const { session } = await place.record(source, 'Work');
  const app = await restoring(place);
  const disk = () => snapshotFolder(place.workspace);
  const hashOf = (file) => disk()[join(file)]?.split(' ')[0];
  const state = async () => [disk(), await app.statuses()];
  /** What each turn found and left, by file. */
  const turns = [];
  const operations = [];
  const replaced = new Set();
  let stamp = 0;

  function contentFor(file, line) {
    const lines = (app.read(file) ?? '1\n2\n3\n4\n5\n6\n7\n8\n9\n').split('\n');
    return line === null ? null : lines.with(line, `changed ${++stamp}`).join('\n');
  }

  async function record(changes) {
    const writes = Object.entries(changes)
      .map(([file, line]) => [file, contentFor(file, line)])
      .filter(([file, content]) => content !== app.read(file));
    if (writes.length === 0) return;
    const before = Object.fromEntries(writes.map(([file]) => [file, app.read(file)]));
    turns.push({ before, after: Object.fromEntries(writes) });
    await session.turn({ prompt: `Turn ${turns.length}`, writes: Object.fromEntries(writes), atMs: place.tick() });
    await app.services.indexer.refresh();
  }

  /** Whatever an operation takes off the disk has to stay within reach. */
  async function watched(operate) {
    const before = NAMES.map(hashOf);
    const id = await operate();
    for (const [position, hash] of before.entries()) if (hash && hash !== hashOf(NAMES[position])) replaced.add(hash);
    return id;
  }

  /** The model: what a file should hold after an action that neither merged nor skipped it. */
  function expected(kind, index, file, statuses) {
    if (kind === 'undo') return turns[index].before[file];
    if (kind !== 'rewind' && file in turns[index].after) return turns[index].after[file];
    return turns.find((turn, at) => at >= index && statuses[at] !== 'undone' && file in turn.before).before[file];
  }

  async function act({ type: kind, pick, way, failAt }) {
    const statuses = (await app.statuses()).split(' ');
    const firstUndone = statuses.findLastIndex((status) => status !== 'undone') + 1;
    const index =
      kind === 'redo' && firstUndone < turns.length
        ? firstUndone
        : turns.length - 1 - (pick % Math.min(4, turns.length));
    const before = await state();
    const { files } = (await app.plan(kind, index + 1)).restore;
    const blocked = files.filter((file) => file.blocked);
    const chosen = blocked.filter(({ offers }) => offers.includes(way)).map(({ path }) => path);
    const skip = blocked.map(({ path }) => path).filter((path) => !chosen.includes(path));
    const choices = { [way]: chosen, skip, bestEffort: true };
    const plan = await app.plan(kind, index + 1, choices);
    expect(await state()).toEqual(before);
    if (plan.blockers.length > 0 || plan.steps.length === 0) return;

    const stop = faultAfter(app, failAt, diskFull);
    let id = await watched(() => app.apply(plan)).catch((error) => expect(error.code).toBe('no_space'));
    if (stop()) {
      expect(await state()).toEqual(before);
      id = await watched(() => app.apply(plan).catch(() => app.run(kind, index + 1, choices)));
    }
    for (const file of plan.restore.files) {
      const shown = await app.text(file.action === 'skip' ? file.before : file.after);
      expect(app.read(file.displayPath)).toBe(shown);
      if (file.action === 'skip' || file.chosen === 'merge' || file.after.certainty !== 'exact') continue;
      expect(shown).toBe(expected(kind, index, file.displayPath, statuses));
    }
    const after = await state();
    const undone = await watched(() => app.takeBack(id));
    expect(await state()).toEqual(before);
    operations.push(await watched(() => app.takeBack(undone)));
    expect(await state()).toEqual(after);
  }

  await record({ 'a.txt': 0, 'b.txt': 0 });
  for (const each of steps) {
    if (each.type === 'turn') await record(each.changes);
    else if (each.type === 'edit') {
      writeDated(app.pathOf(each.name), contentFor(each.name, each.change), place.tick());
      if (existsSync(app.pathOf(each.name))) chmodSync(app.pathOf(each.name), each.mode);
    } else if (each.type !== 'take-back') await act(each);
    else if (operations.length > 0) {
      const before = await state();
      await watched(() => app.takeBack(operations[each.pick % operations.length])).catch(async (error) => {
        expect(['conflict', 'not_undoable']).toContain(error.code);
        expect(await state()).toEqual(before);
      });
    }
  }

  await app.apply(await app.services.operations.plan({ kind: 'empty-trash' }));
  for (const id of replaced) expect(contentIdOf((await app.api.raw(getContent, { params: { id } })).bytes)).toBe(id);
  await app.close();
  return operations.length;
}

const RUNS = Number(process.env.MODEL_RUNS ?? 2);

test.each(['claude-code', 'dsh-dock'])(
  'on %s, random turns, hand edits, restores and failures lose nothing',
  async (source) => {
    let applied = 0;
    const property = fc.asyncProperty(fc.array(step, { minLength: 24, maxLength: 24 }), async (steps) => {
      applied += await play(source, steps);
    });
    await fc.assert(property, { seed: 4, numRuns: RUNS, endOnFailure: true });
    expect(applied).toBeGreaterThan(3 * RUNS);
  },
  RUNS * 60_000,
);
