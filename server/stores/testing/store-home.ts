import { randomUUID } from 'node:crypto';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from '../../testing/folders.ts';
import type { StoreBuilder } from '../builder.ts';
import type { IndexedSession, RecordedChange, RecordedSide, ScannedTurn, Store } from '../store.ts';
import type { StoreAdapter } from '../store-adapter.ts';
import { writeDated } from '../support/building.ts';

export const MINUTE_MS = 60_000;
/** Long enough ago that nothing counts as running or recent, and recent enough that nothing has expired. */
export const START_MS = Math.floor(Date.now() / MINUTE_MS) * MINUTE_MS - 2 * 24 * 60 * MINUTE_MS;

const throughJson = <Value>(value: Value): Value => JSON.parse(JSON.stringify(value));

export function textOf(side: RecordedSide): string | null | undefined {
  if (side.state === 'present') return Buffer.from(side.bytes).toString();
  return side.state === 'absent' ? null : undefined;
}

/** A temporary home with one workspace, and the adapter's view of it. */
export function storeHome(
  adapter: StoreAdapter,
  builder: StoreBuilder,
  files: Record<string, string | Uint8Array> = {},
) {
  const home = tempFolder();
  const workspace = join(home, 'projects', '商店 a');
  mkdirSync(workspace, { recursive: true });
  for (const [path, content] of Object.entries(files)) writeDated(join(workspace, path), content, START_MS - MINUTE_MS);
  const [root = ''] = adapter.locate({ home, variables: {}, platform: process.platform });
  const store: Store = { source: adapter.info.source, root, pathMap: [], options: {} };

  const list = () => adapter.list(store, Date.now());

  async function scan(nativeId: string, previous?: IndexedSession): Promise<IndexedSession> {
    const entry = (await list()).sessions.find((session) => session.nativeId === nativeId);
    if (!entry) throw new Error(`${nativeId} is not listed`);
    return throughJson({ entry, scan: await adapter.scan(store, throughJson(entry), previous?.scan) });
  }

  async function changes(session: IndexedSession, turn: ScannedTurn | undefined, wants = (_path: string) => true) {
    if (!turn) throw new Error('no such turn');
    const reader = await adapter.open(store, session.entry);
    const found: RecordedChange[] = [];
    try {
      for await (const change of reader.changes(turn, wants)) found.push(change);
    } finally {
      await reader.close();
    }
    return found;
  }

  async function gaps({ entry, scan }: IndexedSession, turnIndex: number) {
    const reader = await adapter.open(store, entry);
    try {
      return (await reader.gaps?.(scan.turns[turnIndex] as ScannedTurn)) ?? [];
    } finally {
      await reader.close();
    }
  }

  /** Before and after text of each changed file, by path in the workspace. Null is absent, undefined unknown. */
  async function texts(session: IndexedSession, turnIndex: number) {
    const pairs = (await changes(session, session.scan.turns[turnIndex])).map(
      ({ path, before, after }) =>
        [path.slice(workspace.length + 1).replaceAll('\\', '/'), [textOf(before), textOf(after)]] as const,
    );
    return Object.fromEntries(pairs.filter(([, [before, after]]) => before === undefined || before !== after));
  }

  const startSession = (title: string, atMs = START_MS) =>
    builder.startSession(home, { uuid: randomUUID(), title, workspace, atMs });

  return { home, workspace, store, list, scan, changes, gaps, texts, startSession };
}

export type StoreHome = ReturnType<typeof storeHome>;
