import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { realPathOf } from '../files/obstacle.ts';
import type { RemovalGroup, RemovalPlan, RemovalRequest, RemovalTarget } from '../stores/parts.ts';
import type { Listing, Scan, SessionEntry, Span, Store } from '../stores/store.ts';
import type { StoreAdapter } from '../stores/store-adapter.ts';
import { StampedCache } from '../stores/support/file-stamps.ts';
import { aboutFile, type KeptSession, keptFolder, logRoot, readRecord, type SnapshotName } from './layout.ts';
import { namesIn, spansIn, timelinesIn } from './timeline.ts';

const OUR_DATA = { en: 'Snapshots, and Rewindow’s copy of the conversation', zh: '快照，以及 Rewindow 保存的对话副本' };

const dropped = new StampedCache<{ state: 'ok'; root?: string; entry?: SessionEntry }>();

const ownedBy =
  ({ source }: Store, nativeId: string) =>
  (name: SnapshotName): boolean =>
    name.source === source && name.sessionId === nativeId;

/** Where a session's conversation is to be read. */
function homeOf(store: Store, { nativeId, kept }: Pick<SessionEntry, 'nativeId' | 'kept'>): Store {
  if (kept !== 'only' || !store.protectedDir) return store;
  return { ...store, root: logRoot(keptFolder(store.protectedDir, store.source, nativeId)), otherRoots: undefined };
}

/** For each session, something that changes with the snapshots that its turns may use. */
function snapshotStamps(dir: string, source: string): Map<string, string> {
  const stamps = new Map<string, string>();
  for (const { names } of timelinesIn(dir)) {
    const ranges = new Map<string, [first: number, last: number]>();
    for (const [at, name] of names.entries())
      if (name.source === source) ranges.set(name.sessionId, [ranges.get(name.sessionId)?.[0] ?? at, at]);
    for (const [id, [first, last]] of ranges) {
      stamps.set(
        id,
        [stamps.get(id), last - first, ...[first - 1, last, last + 1].map((at) => names[at]?.atMs)].join(),
      );
    }
  }
  return stamps;
}

async function keptEntry(
  adapter: StoreAdapter,
  store: Store,
  folder: string,
  nativeId: string,
): Promise<SessionEntry | undefined> {
  const known = dropped.get(aboutFile(folder), () => ({
    state: 'ok',
    root: readRecord<KeptSession>(aboutFile(folder))?.root,
  }));
  if (!known.root || (known.root !== store.root && realPathOf(known.root) !== realPathOf(store.root))) return undefined;
  known.entry ??= (await adapter.list(homeOf(store, { nativeId, kept: 'only' }), Infinity)).sessions.find(
    (entry) => entry.nativeId === nativeId && entry.state !== 'deleted',
  );
  return (
    known.entry && {
      ...known.entry,
      state: 'archived',
      running: false,
      expiry: {},
      kept: 'only',
      indispensable: undefined,
    }
  );
}

async function list(adapter: StoreAdapter, store: Store, nowMs: number): Promise<Listing> {
  const { protectedDir: dir, source } = store;
  const listing = await adapter.list(store, nowMs);
  const keptIds = dir ? namesIn(keptFolder(dir, source)) : [];
  if (!dir || keptIds.length === 0) return listing;
  const stamps = snapshotStamps(dir, source);
  const sessions = new Map(listing.sessions.map((entry) => [entry.nativeId, entry]));
  for (const nativeId of keptIds) {
    const own = sessions.get(nativeId);
    const entry: SessionEntry | undefined =
      own && own.state !== 'deleted'
        ? { ...own, kept: 'too' }
        : await keptEntry(adapter, store, keptFolder(dir, source, nativeId), nativeId);
    if (entry)
      sessions.set(nativeId, { ...entry, fingerprint: [entry.fingerprint, entry.kept, stamps.get(nativeId)].join() });
  }
  const watch = [...timelinesIn(dir).map(({ store }) => store.snapshots), ...listing.watch];
  return { ...listing, found: listing.found || sessions.size > 0, sessions: [...sessions.values()], watch };
}

async function scan(adapter: StoreAdapter, store: Store, entry: SessionEntry, previous?: Scan): Promise<Scan> {
  const earlier = previous && { ...previous, turns: previous.turns.map(({ span: _, ...turn }) => turn) };
  const scanned = await adapter.scan(homeOf(store, entry), entry, entry.kept === 'only' ? undefined : earlier);
  if (!entry.kept || !store.protectedDir) return scanned;
  const isOwn = ownedBy(store, entry.nativeId);
  const byWorkspace = timelinesIn(store.protectedDir)
    .filter(({ names }) => names.some(isOwn))
    .map((timeline) => spansIn(timeline, isOwn, scanned.turns));
  const turns = scanned.turns.map((turn, at) => {
    const spans = byWorkspace.flatMap((each): Span | [] => each[at] ?? []);
    const span = spans.find(({ isCleanStart }) => isCleanStart) ?? spans[0];
    return span ? { ...turn, span } : turn;
  });
  return { ...scanned, turns };
}

/** The snapshots that only the leaving turns use and, where the whole session goes, the conversation. */
function ourGroup(
  store: Store,
  dir: string,
  { entry: { nativeId }, scan: { turns }, turnIds }: RemovalTarget,
): RemovalGroup[] {
  const leaving = new Set(turnIds === 'all' ? turns.map((turn) => turn.nativeId) : turnIds);
  const usedBy = (goes: boolean) =>
    new Set(turns.flatMap((turn) => (leaving.has(turn.nativeId) === goes && turn.span?.snapshots) || []));
  const [wanted, needed] = [usedBy(true), usedBy(false)];
  const paths = timelinesIn(dir).flatMap(({ store: { snapshots }, names }) =>
    names
      .filter(ownedBy(store, nativeId))
      .flatMap(({ name }) =>
        (turnIds === 'all' || wanted.has(name)) && !needed.has(name) ? join(snapshots, name) : [],
      ),
  );
  const folder = keptFolder(dir, store.source, nativeId);
  if (turnIds === 'all' && existsSync(folder)) paths.push(folder);
  return paths.length > 0
    ? [{ sessionId: nativeId, label: OUR_DATA, steps: paths.map((path) => ({ type: 'trash', path })) }]
    : [];
}

async function planRemoval(adapter: StoreAdapter, store: Store, request: RemovalRequest): Promise<RemovalPlan> {
  const targets = request.targets.filter(({ entry, onlyOurs }) => entry.kept !== 'only' && !onlyOurs);
  const plan = (await adapter.clean?.planRemoval(store, { ...request, targets })) ?? { groups: [], kept: [] };
  const { protectedDir: dir } = store;
  const busy = new Set(plan.kept.flatMap(({ sessionId, reason }) => (reason === 'running' ? sessionId : [])));
  const ours = request.targets.flatMap((target) =>
    dir && target.entry.kept && !busy.has(target.entry.nativeId) ? ourGroup(store, dir, target) : [],
  );
  return { ...plan, groups: [...plan.groups, ...ours] };
}

/** Adds what the hooks have recorded to an adapter: snapshots of its turns, and the sessions that its agent has dropped. */
export function withKeptSessions(adapter: StoreAdapter): StoreAdapter {
  const { hooks, usage, continuing } = adapter;
  if (!hooks) return adapter;
  return {
    ...adapter,
    list: (store, nowMs) => list(adapter, store, nowMs),
    scan: (store, entry, previous) => scan(adapter, store, entry, previous),
    open: (store, entry) => adapter.open(homeOf(store, entry), entry),
    midTurn: async (store, entry, nowMs) => (entry.kept === 'only' ? null : adapter.midTurn(store, entry, nowMs)),
    usage: usage && {
      ...usage,
      backupsByFile: async (store, session) =>
        session.entry.kept === 'only' ? [] : usage.backupsByFile(store, session),
    },
    continuing: continuing && {
      ...continuing,
      read: (store, entry, turns) => continuing.read(homeOf(store, entry), entry, turns),
    },
    clean: { ...adapter.clean, planRemoval: (store, request) => planRemoval(adapter, store, request) },
  };
}
