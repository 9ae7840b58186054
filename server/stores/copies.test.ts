import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { listSessionCheckpoints, listSessions } from '../../shared/api/history.ts';
import { pinCheckpoint } from '../../shared/api/pins.ts';
import { actions } from '../services/operations/testing/scene.ts';
import { runningApp, testHome } from '../testing/running-app.ts';

// The two agents whose copies are one file of rows, beside any backups.
describe.each([
  ['codex', '.codex'],
  ['qwen-code', '.qwen'],
])('a copy of a %s session', (source, agentFolder) => {
  async function recorded() {
    const place = testHome({ 'a.txt': 'a0\n' });
    const turns = ['One', 'Two', 'Three'].map((prompt, at) => ({ prompt, writes: { 'a.txt': `a${at + 1}\n` } }));
    const { session } = await place.record(source, 'Work', turns);
    const app = await runningApp(place);
    const checkpointId = (await app.timeline('Work'))[1].id;
    async function goOn(options = {}) {
      const known = new Set((await app.api.all(listSessions)).map(({ id }) => id));
      const outcome = await actions(app).run({
        kind: 'continue',
        checkpointId,
        side: 'after',
        bestEffort: true,
        note: 'A note',
        ...options,
      });
      await app.rescan();
      const copy = (await app.api.all(listSessions)).find(({ id }) => !known.has(id));
      const root = join(place.home, agentFolder);
      const file = readdirSync(root, { recursive: true, encoding: 'utf8' }).find((name) =>
        name.endsWith(`${copy.nativeId}.jsonl`),
      );
      const timeline = await app.api.all(listSessionCheckpoints, { params: { id: copy.id } });
      return { outcome, copy, timeline, text: readFileSync(join(root, file), 'utf8') };
    }
    return { place, session, app, checkpointId, goOn };
  }

  test('in a new folder is a fork whose inherited turns are of that folder', async () => {
    const { place, session, app, goOn } = await recorded();
    const [original, folder] = [readFileSync(session.transcript), join(place.home, 'projects', 'plan b')];
    const { copy, timeline, text } = await goOn({ folder });
    expect(copy).toMatchObject({ workspace: folder, running: false, forkedFrom: { title: 'Work' } });
    expect(timeline.map(({ prompt, inherited }) => [prompt, inherited])).toEqual([
      ['One', true],
      ['Two', true],
    ]);
    expect(await app.texts(timeline[1].id)).toEqual({ 'a.txt': ['a1\n', 'a2\n'] });
    expect([text.includes('A note'), text.includes('Three')]).toEqual([true, false]);
    expect(readFileSync(session.transcript)).toEqual(original);
  });

  test('can be made from a pin once the original is gone, and can be undone', async () => {
    const { session, app, checkpointId, goOn } = await recorded();
    await app.api.call(pinCheckpoint, { params: { id: checkpointId } });
    await session.delete();
    await app.rescan();
    const { outcome, copy, timeline } = await goOn();
    expect(await app.texts(timeline[0].id)).toEqual({ 'a.txt': ['a0\n', 'a1\n'] });
    await actions(app).undo(outcome);
    await app.rescan();
    expect((await app.api.all(listSessions)).map(({ id }) => id)).not.toContain(copy.id);
  });
});
