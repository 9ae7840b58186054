import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { relativeInside } from '../../domain/recorded-path.ts';
import { registry } from '../registry.ts';
import { recorder } from '../testing/outcomes.ts';
import { textOf } from '../testing/store-home.ts';
import { AGENT } from './home.ts';
import { filesBelow } from './store-files.ts';
import { editJson, logOf, resaveOnWindows } from './testing/damage.ts';
import { mutationsOf, oddJsonOf } from './testing/fuzzing.ts';
import { carryOut, editByHand, planOf } from './testing/plans.ts';

const plugins = registry
  .filter(({ adapter }) => adapter.info.agent === AGENT && adapter.clean)
  .map((each) => [each.adapter.info.source, each] as const);
const LONG = 'a line that repeats\n'.repeat(20);

async function recorded({ adapter, loadBuilder }: (typeof registry)[number]) {
  const record = recorder(adapter, await loadBuilder());
  const { place, id } = await record({ a: 'a0', gone: LONG }, { a: 'a1', gone: null }, { a: 'a2' }, {});
  const files = filesBelow(place.store.root, [], (path) => path === 'sessions');
  return { place, id, files: files.map((path) => join(place.store.root, path)) };
}

test.each(plugins)('%s reads the same after an editor on Windows has saved its files', async (_source, plugin) => {
  const { place, id, files } = await recorded(plugin);
  for (const file of files.filter((path) => path.endsWith('.json'))) resaveOnWindows(file);
  const indexed = await place.scan(id);
  expect([...(await place.list()).problems, ...indexed.scan.problems]).toEqual([]);
  expect(await place.texts(indexed, 0)).toEqual({ a: ['a0', 'a1'], gone: [LONG, null] });
  const request = { targets: [{ ...indexed, turnIds: [`${id}:1`] }], unreferenced: false, nowMs: Date.now() };
  expect((await plugin.adapter.clean.planRemoval(place.store, request)).groups).toHaveLength(1);
});

test.each(plugins)('no damage to a file of %s throws, or reaches outside the store', async (_source, plugin) => {
  const { place, files } = await recorded(plugin);
  const { adapter } = plugin;
  for (const path of ['../secret', '../../secret', '../../.dsh/secret']) editByHand(place, path, 'secret', 1);
  const damages = files.flatMap((file) => {
    const sound = readFileSync(file);
    const damaged = file.endsWith('.json')
      ? [oddJsonOf(String(sound)), oddJsonOf(String(sound)), mutationsOf(sound)]
      : [mutationsOf(sound)];
    return damaged.map((contents) => contents.map((content) => ({ file, sound, content })));
  });
  await fc.assert(
    fc.asyncProperty(fc.oneof(...damages), async ({ file, sound, content }) => {
      writeFileSync(file, content);
      try {
        const targets = [];
        for (const { nativeId } of (await place.list()).sessions) {
          const indexed = await place.scan(nativeId);
          targets.push({ ...indexed, turnIds: 'all' as const });
          await adapter.usage.backupsByFile(place.store, indexed);
          for (const turn of indexed.scan.turns) {
            const sides = (await place.changes(indexed, turn)).flatMap(({ before, after }) => [before, after]);
            expect(sides.map(textOf)).not.toContain('secret');
          }
        }
        (await adapter.usage.classify(place.store)).claim(file);
        const { groups } = await adapter.clean.planRemoval(place.store, {
          targets,
          unreferenced: true,
          nowMs: Date.now(),
        });
        const paths = groups.flatMap(({ steps }) => steps.map(({ path }) => relativeInside(place.store.root, path)));
        expect(paths.filter((path) => !path || /^(?:sessions|secret)/.test(path))).toEqual([]);
      } finally {
        writeFileSync(file, sound);
      }
    }),
    { numRuns: 60 },
  );
});

test.each(plugins)(
  '%s cleans nothing beside a log of a newer format, and calls nothing deleted',
  async (_source, plugin) => {
    const { place, id } = await recorded(plugin);
    const target = { ...(await place.scan(id)), turnIds: 'all' as const };
    editByHand(place, '../../.dsh/sessions/--other--/session-new/session.v5.db', '', 1);
    rmSync(dirname(logOf(place, id)), { recursive: true });
    expect(await place.list()).toMatchObject({ sessions: [{ state: 'live' }], problems: [{ code: 'unknown-format' }] });
    const request = { targets: [target], unreferenced: true, nowMs: Date.now() };
    const { groups, kept } = await plugin.adapter.clean.planRemoval(place.store, request);
    expect(groups).toEqual([]);
    expect(kept[0]?.note?.en).toContain('newer format');
  },
);

test.each(plugins)('%s cleans nothing beside a record of a newer version', async (_source, plugin) => {
  const { place, id, files } = await recorded(plugin);
  const target = { ...(await place.scan(id)), turnIds: 'all' as const };
  const record = files.find((file) => file.endsWith('.json') && readFileSync(file, 'utf8').includes('"sessionId"'));
  editJson(record ?? '', (json) => Object.assign(json.unit ?? json, { version: 3, v: 3 }));
  const request = { targets: [target], unreferenced: true, nowMs: Date.now() };
  const { groups, kept } = await plugin.adapter.clean.planRemoval(place.store, request);
  expect(groups).toEqual([]);
  expect(kept[0]?.note?.en).toContain('newer format');
});

const turnScripts = fc.array(
  fc.record({
    writes: fc.dictionary(fc.constantFrom('a', 'b', 'sub/c'), fc.constantFrom('', 'x', 'y', null), { maxKeys: 2 }),
    goes: fc.boolean(),
  }),
  { minLength: 2, maxLength: 6 },
);

test.each(plugins)('whichever turns of %s are cleaned, the others read as before', async (_source, plugin) => {
  const record = recorder(plugin.adapter, await plugin.loadBuilder());
  await fc.assert(
    fc.asyncProperty(turnScripts, async (turns) => {
      // The dock has no record of a session that changes nothing.
      const scripts = turns.map(({ writes }, index) => (index === 0 ? { ...writes, first: '' } : writes));
      const { place, id, turnIds } = await record({ a: 'a0' }, ...scripts);
      const readAll = async () => {
        const indexed = await place.scan(id);
        return Promise.all(indexed.scan.turns.map((turn) => place.changes(indexed, turn)));
      };
      const before = await readAll();
      const going = turnIds.slice(0, -1).filter((_, index) => turns[index]?.goes);
      carryOut(await planOf(plugin.adapter, place, [id], going));
      const stays = (_: unknown, index: number) => !going.includes(turnIds[index] ?? '');
      expect((await readAll()).filter(stays)).toEqual(before.filter(stays));
    }),
    { numRuns: 12 },
  );
});
