import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { snapshotFolder } from '../../testing/folders.ts';
import type { StoreBuilder } from '../builder.ts';
import type { StoreAdapter } from '../store-adapter.ts';
import { MINUTE_MS, START_MS, type StoreHome, storeHome } from './store-home.ts';

/** The ways in which this format can be damaged. Each is applied to a store with one session of three turns. */
export interface Damage {
  /** Adds a record that a crash cut short. */
  tearLastRecord(place: StoreHome, nativeId: string): void | Promise<void>;
  /** Adds a well-formed record of a type that no version has written. */
  addUnknownRecord(place: StoreHome, nativeId: string): void | Promise<void>;
  /** Removes the store's copies of file contents, and keeps its records. */
  loseContent(place: StoreHome, nativeId: string): void | Promise<void>;
  /** Makes the place where conversations are kept impossible to list, in a way that also stops root. */
  hideConversations(place: StoreHome): void | Promise<void>;
}

const FILES = { 'src/a.ts': 'a0\n', 'crlf.txt': 'one\r\ntwo\r\n', '说明.md': '旧\n' };
const TURNS = [
  { prompt: 'Change a and add b', writes: { 'src/a.ts': 'a1\n', 'src/b.ts': 'b1\n' }, commands: ['npm test'] },
  { prompt: '更新说明 <b>&</b>', writes: { '说明.md': '新\n', 'crlf.txt': 'one\r\nthree\r\n' } },
  { prompt: 'Change a again', writes: { 'src/a.ts': 'a2\n' } },
].map((turn, index) => ({ ...turn, atMs: START_MS + (index + 1) * MINUTE_MS }));
const EXPECTED: Record<string, (string | null)[]>[] = [
  { 'src/a.ts': ['a0\n', 'a1\n'], 'src/b.ts': [null, 'b1\n'] },
  { '说明.md': ['旧\n', '新\n'], 'crlf.txt': ['one\r\ntwo\r\n', 'one\r\nthree\r\n'] },
  { 'src/a.ts': ['a1\n', 'a2\n'] },
];

/** What every adapter must do. */
export function storeContract(adapter: StoreAdapter, builder: StoreBuilder, damage: Damage): void {
  async function recorded() {
    const place = storeHome(adapter, builder, FILES);
    const session = await place.startSession('Cart 优惠码');
    const turnIds: string[] = [];
    for (const turn of TURNS) turnIds.push(await session.turn(turn));
    return { place, session, turnIds };
  }

  async function expectAllTurns(place: StoreHome, nativeId: string) {
    const indexed = await place.scan(nativeId);
    for (const [index, expected] of EXPECTED.entries()) expect(await place.texts(indexed, index)).toEqual(expected);
    return indexed;
  }

  describe(`${adapter.info.source} keeps the store contract`, () => {
    test('an empty home has no store, and looking creates nothing', async () => {
      const place = storeHome(adapter, builder);
      expect(await place.list()).toMatchObject({ found: false, sessions: [], problems: [] });
      expect(readdirSync(place.home)).toEqual(['projects']);
    });

    test('gives the title, the turns and their exact bytes', async () => {
      const { place, session, turnIds } = await recorded();
      expect(await place.list()).toMatchObject({ found: true, complete: true, problems: [] });
      const { entry, scan } = await expectAllTurns(place, session.nativeId);
      expect(entry).toMatchObject({ state: 'live', running: false });
      expect(scan.session).toMatchObject({ title: 'Cart 优惠码', workspace: place.workspace });
      expect(scan.problems).toEqual([]);
      expect(scan.turns.map((turn) => turn.nativeId)).toEqual(turnIds);
      expect(scan.turns.map((turn) => turn.parentId)).toEqual([null, ...turnIds.slice(0, -1)]);
      expect(scan.turns.map((turn) => turn.prompt)).toEqual(TURNS.map((turn) => turn.prompt));
      expect(scan.turns[0]?.commands).toEqual(['npm test']);
    });

    test('the scan names every changed path, and a reader gives only those asked for', async () => {
      const { place, session } = await recorded();
      const indexed = await place.scan(session.nativeId);
      for (const [index, expected] of EXPECTED.entries()) {
        const paths = Object.keys(expected).map((path) => join(place.workspace, path));
        expect(indexed.scan.turns[index]?.paths).toEqual(expect.arrayContaining(paths));
        const asked = await place.changes(indexed, indexed.scan.turns[index], (path) => path === paths[0]);
        expect(asked.map((change) => change.path)).toEqual([paths[0]]);
      }
    });

    test('a scan in pieces equals a scan in one go, and the fingerprint follows the data', async () => {
      const place = storeHome(adapter, builder, FILES);
      const session = await place.startSession('In pieces');
      let previous: Awaited<ReturnType<StoreHome['scan']>> | undefined;
      for (const turn of TURNS) {
        await session.turn(turn);
        const next = await place.scan(session.nativeId, previous);
        const whole = await place.scan(session.nativeId);
        expect(next.entry.fingerprint).not.toBe(previous?.entry.fingerprint);
        expect(next.entry.fingerprint).toBe(whole.entry.fingerprint);
        expect({ ...next.scan, cursor: null }).toEqual({ ...whole.scan, cursor: null });
        previous = next;
      }
    });

    test('reading, measuring and planning leave every byte as it was', async () => {
      const { place, session } = await recorded();
      const before = snapshotFolder(place.home);
      const indexed = await expectAllTurns(place, session.nativeId);
      const classifier = await adapter.usage.classify(place.store);
      const claims = Object.keys(snapshotFolder(place.store.root)).map((file) =>
        classifier.claim(join(place.store.root, file)),
      );
      expect(claims.map((claim) => claim?.category)).toContain(adapter.clean ? 'checkpoints' : 'transcripts');
      const backups = await adapter.usage.backupsByFile(place.store, indexed);
      expect(backups.flatMap((file) => file.storeFiles).filter((file) => !existsSync(file))).toEqual([]);
      await adapter.clean?.planRemoval(place.store, {
        targets: [{ ...indexed, turnIds: 'all' }],
        unreferenced: true,
        nowMs: Date.now(),
      });
      expect(snapshotFolder(place.home)).toEqual(before);
    });

    test.each(['tearLastRecord', 'addUnknownRecord'] as const)('%s costs no finished turn', async (kind) => {
      const { place, session } = await recorded();
      await damage[kind](place, session.nativeId);
      const indexed = await place.scan(session.nativeId);
      expect(indexed.scan.turns.slice(0, 3).map((turn) => turn.prompt)).toEqual(TURNS.map((turn) => turn.prompt));
      for (const index of [0, 1]) expect(await place.texts(indexed, index)).toEqual(EXPECTED[index]);
    });

    test('lost content is never absent, empty, or wrong and exact', async () => {
      const { place, session } = await recorded();
      await damage.loseContent(place, session.nativeId);
      const indexed = await place.scan(session.nativeId);
      expect(indexed.scan.turns).toHaveLength(3);
      const changes = await place.changes(indexed, indexed.scan.turns[1]);
      const before = changes.find((change) => change.path.endsWith('crlf.txt'))?.before;
      if (before?.state === 'present') {
        const text = Buffer.from(before.bytes).toString();
        expect(before.inferred ? text.replaceAll('\r', '') : text).toBe(
          before.inferred ? 'one\ntwo\n' : FILES['crlf.txt'],
        );
      } else expect(before?.state).toBe('unknown');
    });

    test('conversations that cannot be listed make nothing deleted and nothing removable', async () => {
      const { place } = await recorded();
      await damage.hideConversations(place);
      const listing = await place.list();
      expect(listing.complete).toBe(false);
      expect(listing.problems).not.toEqual([]);
      expect(listing.sessions.filter((session) => session.state === 'deleted')).toEqual([]);
      const plan = await adapter.clean?.planRemoval(place.store, {
        targets: [],
        unreferenced: true,
        nowMs: Date.now(),
      });
      expect(plan?.groups ?? []).toEqual([]);
    });
  });
}
