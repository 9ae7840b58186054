import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runCheckup } from '../../shared/api/checkup.ts';
import { getKeepRules, listPins } from '../../shared/api/pins.ts';
import { getOperation, getTrash, listOperations } from '../../shared/api/plans.ts';
import { getRetention } from '../../shared/api/retention.ts';
import { packageFile } from '../package-files.ts';
import { actions } from '../services/operations/testing/scene.ts';
import { copyFolder } from '../testing/folders.ts';
import { runningApp, testHome } from '../testing/running-app.ts';

// Each folder in `fixtures/` was written by a version of Rewindow, and every later one must open it. Never regenerate
// one: add a migration, and a new folder beside it. Their paths are under /home/dev, so undo nothing that writes there.

test('a data folder of format 1 opens with its pins, statuses, titles, settings, log and trash', async () => {
  const place = testHome();
  copyFolder(join(packageFile('server/db/fixtures'), 'format-1'), place.dataDir);
  const app = await runningApp(place);
  const { api } = app;
  const id = '76337e16a466adba6b35';
  expect(await api.all(listPins)).toMatchObject([
    { prompt: 'Add a readme', status: 'undone' },
    { id, name: 'Before tax', note: 'Tests pass here.', session: { id: '2e7145fa96ca0af9f3c4', title: 'My cart' } },
  ]);
  expect(await api.call(getRetention)).toMatchObject({ keepLatest: 20 });
  expect(await api.call(getKeepRules)).toEqual({ workspaces: ['/home/dev/blog'] });
  expect(await api.call(getTrash)).toMatchObject({ emptyAfterDays: 30, items: [{ kind: 'cleanup', trashBytes: 12 }] });
  const operations = await api.all(listOperations);
  expect(operations.map(({ kind }) => kind)).toEqual(['cleanup', 'undo', 'unpin', 'pin', 'pin', 'pin']);
  const [, restore, unpin] = operations;
  expect((await api.call(getOperation, { params: { id: restore.id } })).steps).toMatchObject([
    { type: 'delete', path: '/home/dev/shop/README.md' },
    { type: 'status', status: 'undone' },
  ]);

  await actions(app).undo({ operationId: unpin.id });
  await actions(app).run({ kind: 'empty-trash' });
  expect(await app.texts((await app.timeline('税率调整'))[0].id)).toEqual({ '税.txt': [null, '13%\n'] });
  expect(await app.texts(id)).toEqual({ 'cart.ts': ['let list;\r\n', 'let total;\r\n'] });
  expect((await api.call(runCheckup)).findings.filter(({ level }) => level !== 'ok')).toEqual([]);
});
