import { appendFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { listSessions } from '../../../shared/api/history.ts';
import { actions } from '../../services/operations/testing/scene.ts';
import { snapshotFolder } from '../../testing/folders.ts';
import { runningApp, testHome } from '../../testing/running-app.ts';
import { dshLog } from '../dsh-log/adapter.ts';
import { dshLogBuilder } from '../dsh-log/builder.ts';
import { registry } from '../registry.ts';
import { writeDated } from '../support/building.ts';
import { storedFrame } from '../support/zstd.ts';
import { recorder } from '../testing/outcomes.ts';
import { continuing } from './continuing.ts';
import { AGENT, sessionFolder } from './home.ts';
import { passagesOf } from './passages.ts';
import { logOf, rewriteLog, rowsIn } from './testing/damage.ts';

const sources = registry.flatMap(({ adapter: { info } }) => (info.agent === AGENT ? info.source : []));

describe.each(sources)('%s', (source) => {
  test.each(['the same', 'a new'])(
    'a copy in %s folder is listed once, as a fork, and can be taken back',
    async (kind) => {
      const place = testHome({ 'a.txt': '0\n' });
      const turns = ['1', '2', '3'].map((text) => ({ prompt: `Turn ${text}`, writes: { 'a.txt': `${text}\n` } }));
      const { session } = await place.record(source, 'Work', turns);
      const root = join(place.home, '.dsh');
      // Models name files by absolute paths too.
      rewriteLog(
        join(sessionFolder(root, place.workspace, session.nativeId), 'session.jsonl.zstd'),
        ({ type, data }) => {
          if (type !== 'tool/call') return;
          data.arguments = JSON.stringify({ ...JSON.parse(data.arguments), file_path: join(place.workspace, 'a.txt') });
        },
      );
      const files = snapshotFolder(root);
      const app = await runningApp(place);
      const { run, undo } = actions(app);
      const folder = kind === 'a new' ? join(place.home, 'plan b') : undefined;
      const checkpointId = (await app.timeline('Work'))[1]?.id ?? '';
      const made = await run({ kind: 'continue', checkpointId, side: 'after', folder, bestEffort: true });
      await app.rescan();

      const title = 'Work (from #2)';
      const copies = (await app.api.all(listSessions)).filter((each) => each.title === title);
      expect(copies).toMatchObject([{ source, workspace: folder ?? place.workspace, forkedFrom: { title: 'Work' } }]);
      const inherited = await app.timeline(title);
      expect(inherited).toMatchObject(
        ['Turn 1', 'Turn 2'].map((prompt) => ({ prompt, inherited: true, cleaned: false })),
      );
      // The dock shows a fork's inherited files under its parent.
      const changes = source === 'dsh-dock' && !folder ? {} : { 'a.txt': ['1\n', '2\n'] };
      expect(await app.texts(inherited[1]?.id)).toEqual(changes);
      await undo(made);
      expect(snapshotFolder(root)).toEqual(files);
      expect(readdirSync(join(root, 'sessions'))).toHaveLength(1);
    },
  );
});

async function recorded() {
  const { place, id, turn } = await recorder(dshLog, dshLogBuilder)({}, { a: 'x'.repeat(300_000) }, { a: '2' });
  const { workspace, home, store } = place;
  const target = {
    uuid: 'u',
    root: store.root,
    importFolder: home,
    workspace,
    folder: workspace,
    title: 'B',
    nowMs: 1,
  };
  const copy = async (log: string) => {
    const passages = (await passagesOf(id, log)).map((passage) => ({ ...passage, files: [] }));
    return continuing.write(passages, { ...target, note: 'The migration has run.' });
  };
  return { id, turn, copy, log: logOf(place, id) };
}

test.each(['.zstd', ''])(
  'the copy has the encoding "%s" of the other logs, unbroken numbers and the note',
  async (suffix) => {
    const { id, copy, log } = await recorded();
    const original = log.replace('.zstd', suffix);
    rewriteLog(log, () => {}, original);
    const { path, bytes } = (await copy(original)).files[0];
    expect(path.endsWith(`session.jsonl${suffix}`)).toBe(true);
    writeDated(path, bytes, 0);
    const [header, ...events] = rowsIn(path);
    expect(header).toMatchObject({ id: 'session-u', parentSession: id, seedLength: events.length - 1 });
    expect(events.map(({ seq }) => seq)).toEqual([...events.keys()]);
    expect(events.slice(0, -3)).toEqual(rowsIn(original).slice(1));
    expect(events.at(-2).data.content).toEqual([{ type: 'text', text: 'The migration has run.' }]);
  },
);

test('no copy goes past a damaged row, or is made of a format that was not tried', async () => {
  const { id, turn, copy, log } = await recorded();
  appendFileSync(log, storedFrame(Buffer.from('{"type":"tool/ca\n')));
  await turn({ a: '3' });
  expect((await passagesOf(id, log)).map(({ turnId }) => turnId)).toEqual([`${id}:1`, `${id}:2`]);
  const newer = await recorded();
  rewriteLog(newer.log, (row) => row.type === 'session' && Object.assign(row, { version: 4 }));
  expect(await copy(newer.log)).toHaveProperty('unsupported.en', expect.stringContaining('format 4'));
});
