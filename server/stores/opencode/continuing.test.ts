import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { NewSessionTarget, Passage } from '../parts.ts';
import type { StoreAdapter } from '../store-adapter.ts';
import { type Fields, fieldsOf } from '../support/json-fields.ts';
import { recorder } from '../testing/outcomes.ts';
import { MINUTE_MS, START_MS, type StoreHome } from '../testing/store-home.ts';
import { openCode } from './adapter.ts';
import { openCodeBuilder } from './builder.ts';
import { addPart, downgrade, runSql } from './testing/store-edits.ts';
import { addRows, migrate, v2Builder } from './testing/v2-store.ts';

const NOW_MS = START_MS + 30 * MINUTE_MS;
const recorded = (builder = openCodeBuilder) =>
  recorder(openCode, builder)({ a: '0' }, { a: '1' }, { a: '2' }, { a: '3' });

async function passagesOf(place: StoreHome, id: string): Promise<Passage[]> {
  const { entry, scan } = await place.scan(id);
  const { continuing }: StoreAdapter = openCode;
  return (await continuing?.read(place.store, entry, scan.turns)) ?? [];
}

function write({ home, store: { root }, workspace }: StoreHome, passages: Passage[]) {
  const target: NewSessionTarget = {
    ...{
      uuid: randomUUID(),
      root,
      variant: openCode.continuing?.variantIn?.(root),
      importFolder: join(home, 'import'),
    },
    ...{ workspace, folder: join(home, 'try'), title: 'Plan B', note: 'Files went back.', nowMs: NOW_MS },
  };
  return openCode.continuing?.write(
    passages.map((passage) => ({ ...passage, files: [] })),
    target,
  );
}

function copyOf(place: StoreHome, passages: Passage[]) {
  const made = write(place, passages);
  const file = made && 'files' in made && made.files[0];
  if (!file || !('bytes' in file)) throw new Error('no copy');
  const text = Buffer.from(file.bytes).toString();
  const parsed: { info: Fields; messages: Fields[] } = JSON.parse(text);
  return { ...parsed, text, path: file.path, commands: made.commands, id: made.nativeId ?? '' };
}

/** Stores a copy as the agent's import does. */
function importCopy(place: StoreHome, { id, info, messages }: ReturnType<typeof copyOf>): void {
  const isV2 = 'location' in info;
  runSql(
    place,
    `insert into ${isV2 ? 'session_v2' : 'session'} (id, project_id, directory, title, version, metadata, time_created, time_updated)
      values (?, 'p', ?, ?, ?, ?, ${NOW_MS}, ${NOW_MS})`,
    ...[
      id,
      info.directory ?? fieldsOf(info.location).directory,
      info.title,
      info.version,
      JSON.stringify(info.metadata),
    ],
  );
  if (isV2) return void addRows(place.home, id, NOW_MS, ...messages);
  for (const message of messages) {
    const { id: messageId, time } = fieldsOf(message.info);
    runSql(
      place,
      'insert into message values (?, ?, ?, 0, ?)',
      messageId,
      id,
      fieldsOf(time).created,
      JSON.stringify(message.info),
    );
    for (const part of message.parts as Fields[])
      runSql(place, 'insert into part values (?, ?, ?, 0, 0, ?)', part.id, messageId, id, JSON.stringify(part));
  }
}

test.each([
  ['1', openCodeBuilder, ['import']],
  ['2', v2Builder, ['session', 'import']],
])('in version %s, a copy names no snapshot, and is a fork whose turns are inherited', async (_, builder, words) => {
  const { place, id, turnIds } = await recorded(builder);
  const passages = await passagesOf(place, id);
  expect(passages.map(({ follows }) => follows)).toEqual([null, turnIds[0], turnIds[1]]);
  const copy = copyOf(place, passages.slice(0, 2));
  expect(copy.commands).toEqual([
    ['opencode', ...words, copy.path],
    ['opencode', '--session', copy.id],
  ]);
  expect(copy.text).not.toMatch(/"snapshot"|"type":"patch"|Turn 3/);
  expect(JSON.stringify(copy.messages.at(-1))).toContain('Files went back.');

  // Two copies side by side, and the original, share no id.
  importCopy(place, copy);
  importCopy(place, copyOf(place, passages));
  const { scan } = await place.scan(copy.id);
  expect(scan.session).toMatchObject({ title: 'Plan B', forkedFrom: id, workspace: join(place.home, 'try') });
  expect(scan.turns).toMatchObject(['Turn 1', 'Turn 2'].map((prompt) => ({ prompt, inherited: true, paths: [] })));
});

test('the JSON sessions of 1.1 are cut as a database’s are', async () => {
  const { place, id } = await recorded();
  const [, ...fromDatabase] = await passagesOf(place, id);
  downgrade(place);
  expect(fromDatabase).toHaveLength(2);
  expect((await passagesOf(place, id)).slice(1)).toEqual(fromDatabase);
});

test('what was kept under version 1 opens in version 2 after the upgrade', async () => {
  const { place, id, session } = await recorded();
  const kept = await passagesOf(place, id);
  await session.delete();
  migrate(place.home, NOW_MS);
  const copy = copyOf(place, kept.slice(0, 1));
  expect(copy.commands[0]).toEqual(['opencode', 'session', 'import', copy.path]);
  expect(copy.messages).toMatchObject([
    { type: 'user', text: 'Turn 1' },
    { type: 'assistant', content: [{ name: 'write', state: { status: 'completed', input: { content: '1' } } }] },
    { type: 'synthetic', text: 'Files went back.' },
  ]);
});

test('a copy leaves out the original’s moves, and media that only the original has', async () => {
  const { place, id } = await recorded(v2Builder);
  const move = { type: 'location-switched', previous: { location: { directory: place.workspace } } };
  addRows(place.home, id, NOW_MS, move, { type: 'user', text: 'Look', files: [{ data: 'AA==' }, { uri: 'blob:1' }] });
  const { text, messages } = copyOf(place, await passagesOf(place, id));
  expect(text).not.toContain('location-switched');
  expect(messages.at(-2)?.files).toEqual([{ data: 'AA==' }]);
});

test('nothing is copied from a damaged message on, or from a newer version', async () => {
  const { place, id } = await recorded();
  addPart(place, '{"type":');
  expect(await passagesOf(place, id)).toHaveLength(2);
  runSql(place, "update session set version = '3.0.0'");
  expect(write(place, await passagesOf(place, id))).toMatchObject({
    unsupported: { en: expect.stringContaining('newer') },
  });
});
