import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { NewSessionTarget } from '../parts.ts';
import { writeDated } from '../support/building.ts';
import { type Fields, fieldsOf, listOf } from '../support/json-fields.ts';
import { recorder } from '../testing/outcomes.ts';
import { MINUTE_MS, START_MS, type StoreHome } from '../testing/store-home.ts';
import { geminiCli } from './adapter.ts';
import { geminiCliBuilder } from './builder.ts';
import { writeImportFile } from './import-file.ts';
import { passagesOf } from './passages.ts';
import { appendRows, chatFileOf, tmpOf } from './testing/store-edits.ts';

const recorded = () => recorder(geminiCli, geminiCliBuilder)({ a: '0' }, { a: '1' }, { a: '2', b: 'b' }, { a: '3' });

/** The copy that ends with the turn at this place. */
async function copyOf(place: StoreHome, id: string, last: number, choices: Partial<NewSessionTarget> = {}) {
  const turnIds = (await place.scan(id)).scan.turns.map(({ nativeId }) => nativeId);
  const passages = passagesOf([chatFileOf(place, id)], turnIds).slice(0, last + 1);
  const { home, workspace, store } = place;
  const target = { uuid: randomUUID(), root: store.root, importFolder: home, workspace, folder: workspace };
  return writeImportFile(
    passages.map((passage) => ({ ...passage, files: [] })),
    { ...target, title: 'Plan B', note: '', nowMs: START_MS + 10 * MINUTE_MS, ...choices },
  );
}

function rowsOf(copy: ReturnType<typeof writeImportFile>): Fields[] {
  const [file] = 'files' in copy ? copy.files : [];
  const text = file && 'bytes' in file ? Buffer.from(file.bytes).toString() : '';
  return text.split('\n').flatMap((line) => (line ? JSON.parse(line) : []));
}

/** The files that `/rewind` would write. */
const revertedBy = (rows: Fields[]) =>
  rows
    .flatMap(({ toolCalls }) => listOf(toolCalls).map((call) => fieldsOf(fieldsOf(call).resultDisplay)))
    .flatMap(({ diffStat, filePath }) => (diffStat ? filePath : []));

/** What `gemini --session-file` makes of rows that nothing rewinds. */
function importInto(place: StoreHome, rows: Fields[]): string {
  const [sessionId, atMs] = [randomUUID(), START_MS + 11 * MINUTE_MS];
  const timestamp = new Date(atMs).toISOString();
  const header = Object.assign({}, rows[0], ...rows.map(({ $set }) => $set), { sessionId, startTime: timestamp });
  const lines = [header, { id: `import-${atMs}`, type: 'info', timestamp }, ...rows.filter(({ id }) => id)];
  const file = join(tmpOf(place), 'chats', `session-${atMs}-${sessionId.slice(0, 8)}.jsonl`);
  writeDated(file, lines.map((line) => `${JSON.stringify(line)}\n`).join(''), atMs);
  return sessionId;
}

test('an imported copy inherits the turns up to the chosen one, and its note is no turn', async () => {
  const { place, id } = await recorded();
  const copy = await copyOf(place, id, 1, { note: 'The migration has run.' });
  expect(copy).toMatchObject({ commands: [['gemini', '--session-file', expect.stringContaining(place.home)]] });
  expect(JSON.stringify(rowsOf(copy))).toContain('The migration has run.');
  const imported = await place.scan(importInto(place, rowsOf(copy)));
  const originals = (await place.scan(id)).scan.turns.slice(0, 2);
  expect(imported.scan.session?.title).toBe('Plan B');
  expect(imported.scan.turns).toMatchObject(
    originals.map(({ prompt, lineage }) => ({ prompt, lineage, inherited: true })),
  );
  expect(await place.texts(imported, 1)).toEqual({ a: ['1', '2'], b: [null, 'b'] });
});

test('in a new folder, the copy’s own rewind reaches only that folder', async () => {
  const { place, id, turn } = await recorded();
  appendRows(place, id, { $set: { directories: [place.workspace] } });
  await turn({ '../outside.txt': 'x' });
  const folder = join(place.home, 'plan b');
  const rows = rowsOf(await copyOf(place, id, 3, { folder }));
  expect(revertedBy(rows)).toEqual(['a', 'a', 'b', 'a'].map((name) => join(folder, name)));
  expect(rows).toContainEqual({ $set: { directories: [folder] } });
});

test('an abandoned turn is copied without the rewind that dropped it, and a later one with it', async () => {
  const { place, id, session, turn, turnIds } = await recorded();
  await session.rewind?.(turnIds[1] ?? '');
  await turn({ a: '4' });
  const rewind = { $rewindTo: turnIds[1] };
  expect(rowsOf(await copyOf(place, id, 2))).not.toContainEqual(rewind);
  expect(rowsOf(await copyOf(place, id, 3))).toContainEqual(rewind);
});

test('a chat of a newer format is not copied', async () => {
  const { place, id, turn } = await recorded();
  appendRows(place, id, { $move: { to: 'elsewhere' } });
  await turn({ a: '4' });
  expect(await copyOf(place, id, 2)).toHaveProperty('files');
  expect(await copyOf(place, id, 3)).toHaveProperty('unsupported.zh');
});
