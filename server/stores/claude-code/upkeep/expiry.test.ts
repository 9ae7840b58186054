import { join } from 'node:path';
import { expect, test } from 'vitest';
import { DAY_MS } from '../../../../shared/expiry.ts';
import { writeDated } from '../../support/building.ts';
import { START_MS } from '../../testing/store-home.ts';
import { Scene, threeTurns } from '../testing/scene.ts';
import { MANAGED_OPTION } from './expiry.ts';
import { settingsEditor } from './settings.ts';

function twoProjects() {
  const { scene, place } = threeTurns();
  new Scene(place, { cwd: join(place.home, 'blog') }).turn('Hello');
  // The shell has moved below the folder that the session was started in.
  const last = { type: 'progress', cwd: join(place.workspace, 'src'), version: '2.1.358' };
  scene.rewrite((text) => `${text}${JSON.stringify(last)}\n`);
  const managed = join(place.home, 'managed');
  place.store.options[MANAGED_OPTION] = managed;
  const files = {
    user: join(place.store.root, 'settings.json'),
    project: join(place.workspace, '.claude', 'settings.json'),
    local: join(place.workspace, '.claude', 'settings.local.json'),
    managed: join(managed, 'managed-settings.json'),
    dropIn: join(managed, 'managed-settings.d', '10-keep.json'),
  };
  const set = (layer: string, days: unknown) =>
    writeDated(files[layer as keyof typeof files], JSON.stringify({ cleanupPeriodDays: days }), START_MS);
  return { place, files, set };
}

test.each([
  [{ user: 365, project: 3 }, 3, 'project'],
  [{ user: 365, project: 3, local: 90 }, 90, 'local'],
  [{ project: 365 }, 30, undefined],
  [{ user: 7, project: 3, managed: 400 }, 400, 'managed'],
  [{ managed: 400, dropIn: 5 }, 5, 'dropIn'],
] as const)('with %j every session is kept for %i days', async (layers, days, decider) => {
  const { place, files, set } = twoProjects();
  for (const [layer, value] of Object.entries(layers)) set(layer, value);
  const { sessions } = await place.list();
  expect(sessions.map(({ expiry }) => Math.round(((expiry.atMs ?? 0) - START_MS) / DAY_MS))).toEqual([days, days]);
  const [setting] = await settingsEditor.read(place.store);
  expect(setting?.note?.en).toEqual(decider && expect.stringContaining(files[decider]));
});

test('a bad value in a project is named', async () => {
  const { place, files, set } = twoProjects();
  set('project', 0);
  expect(await place.list()).toMatchObject({ complete: true, problems: [{ file: files.project }] });
});
