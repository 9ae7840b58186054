import { join } from 'node:path';
import { type IndexDb, openIndexDb } from '../db/index-db.ts';
import { openStateDb, type StateDb } from '../db/state-db.ts';
import type { Machine } from '../stores/store.ts';
import type { WorkerPool } from '../workers/pool.ts';
import { Events } from './events.ts';
import { Checkpoints } from './history/checkpoints.ts';
import { Contents } from './history/contents.ts';
import { IdleResolver } from './history/idle-resolver.ts';
import { Resolver } from './history/resolver.ts';
import { Sessions } from './history/sessions.ts';
import { IndexWriter } from './indexing/index-writer.ts';
import { Indexer } from './indexing/indexer.ts';
import { StoreRoots } from './indexing/store-roots.ts';
import { Settings } from './settings.ts';

export interface CoreOptions {
  /** A folder that this process has claimed. */
  dataDir: string;
  machines: Machine[];
  pool: WorkerPool;
  demo: boolean;
  now(): number;
  reportFailure(error: unknown): void;
}

/** The databases, the index and the reading of history: what every other service stands on. */
export interface Core extends Omit<CoreOptions, 'machines' | 'reportFailure'> {
  vaultDir: string;
  index: IndexDb;
  state: StateDb;
  events: Events;
  settings: Settings;
  roots: StoreRoots;
  indexer: Indexer;
  sessions: Sessions;
  checkpoints: Checkpoints;
  contents: Contents;
  resolver: Resolver;
  idleResolver: IdleResolver;
}

export function createCore({ dataDir, machines, pool, demo, now, reportFailure }: CoreOptions): Core {
  const vaultDir = join(dataDir, 'vault');
  const state = openStateDb(dataDir);
  const index = openIndexDb(dataDir);
  const events = new Events(reportFailure);
  const settings = new Settings(state, events);
  const roots = new StoreRoots(machines, settings);
  const writer = new IndexWriter(index, state, roots);
  const indexer = new Indexer({ index, writer, roots, pool, events, now });
  const sessions = new Sessions(index, writer, roots);
  const contents = new Contents(index, sessions, pool, vaultDir);
  const resolver = new Resolver({ index, state, writer, sessions, contents, pool, events, vaultDir, now });
  const checkpoints = new Checkpoints(index, sessions, resolver, pool);
  const idleResolver = new IdleResolver(index, indexer, resolver, events);
  return {
    dataDir,
    vaultDir,
    demo,
    now,
    pool,
    index,
    state,
    events,
    settings,
    roots,
    indexer,
    sessions,
    checkpoints,
    contents,
    resolver,
    idleResolver,
  };
}
