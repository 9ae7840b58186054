import { join } from 'node:path';
import type { Operation } from '../shared/api/plans.ts';
import type { Status } from '../shared/api/status.ts';
import { openIndexDb, revisionOf } from './db/index-db.ts';
import { openStateDb } from './db/state-db.ts';
import { version } from './package-files.ts';
import { protectedDirOf } from './protection/layout.ts';
import { Checkup } from './services/checkup.ts';
import { AttemptFinder } from './services/compare/attempts.ts';
import { Blames } from './services/compare/blames.ts';
import { Comparisons } from './services/compare/comparisons.ts';
import { FileHistories } from './services/compare/file-histories.ts';
import { Reviews } from './services/compare/reviews.ts';
import { Continuing } from './services/continuing/continuing.ts';
import { Events } from './services/events.ts';
import { branchPlanner } from './services/export/branch-planner.ts';
import { Downloads } from './services/export/downloads.ts';
import { ChangeSearch } from './services/history/change-search.ts';
import { Checkpoints } from './services/history/checkpoints.ts';
import { Contents } from './services/history/contents.ts';
import { Conversations } from './services/history/conversations.ts';
import { Health } from './services/history/health.ts';
import type { History } from './services/history/history.ts';
import { IdleResolver } from './services/history/idle-resolver.ts';
import { NamedFiles } from './services/history/named-files.ts';
import { Projects } from './services/history/projects.ts';
import { Resolver } from './services/history/resolver.ts';
import { RunningTurns } from './services/history/running-turns.ts';
import { Search } from './services/history/search.ts';
import { Sessions } from './services/history/sessions.ts';
import { snapshotSource } from './services/history/snapshot-source.ts';
import { storeSource, vaultSource } from './services/history/sources.ts';
import { Turns } from './services/history/turns.ts';
import { Workspaces } from './services/history/workspaces.ts';
import { IndexWriter } from './services/indexing/index-writer.ts';
import { Indexer } from './services/indexing/indexer.ts';
import { StoreRoots } from './services/indexing/store-roots.ts';
import { Log } from './services/log.ts';
import type { Planner, Planners } from './services/operations/draft.ts';
import { Journal } from './services/operations/journal.ts';
import { Operations } from './services/operations/operations.ts';
import { RemovalPreviews } from './services/operations/removal-preview.ts';
import { Pins } from './services/pins/pins.ts';
import { protectionPlanner } from './services/protection/planner.ts';
import { Protection } from './services/protection/protection.ts';
import { Restore } from './services/restore/restore.ts';
import { Settings } from './services/settings.ts';
import { AgentSettings } from './services/storage/agent-settings.ts';
import { cleanupPlanner } from './services/storage/cleanup.ts';
import { Growth } from './services/storage/growth.ts';
import { Meter } from './services/storage/meter.ts';
import { Retention } from './services/storage/retention.ts';
import { Usage } from './services/storage/usage.ts';
import { Upkeep } from './services/upkeep.ts';
import { UserData } from './services/user-data.ts';
import type { Machine } from './stores/store.ts';
import { Custody } from './vault/custody.ts';
import { Vault } from './vault/vault.ts';
import type { WorkerPool } from './workers/pool.ts';

export interface ServiceOptions {
  /** A folder that this process has claimed. */
  dataDir: string;
  machines: Machine[];
  pool: WorkerPool;
  demo: boolean;
  /** Go on following the disk and running the user's automatic rules. */
  keepUp: boolean;
  verbose?: boolean;
  now(): number;
  /** Besides the log. */
  reportFailure(error: unknown): void;
}

export type Services = ReturnType<typeof composeServices>;

/** Each service is made from those above it, so none can depend on one below. */
export function composeServices({
  dataDir,
  machines,
  pool,
  demo,
  keepUp,
  verbose = false,
  now,
  reportFailure,
}: ServiceOptions) {
  const state = openStateDb(dataDir);
  const index = openIndexDb(dataDir);
  const events = new Events();
  const log = new Log(dataDir, verbose, (error) => void mendOrReport(error));
  const settings = new Settings(state, events);
  const userData = new UserData(state);
  const journal = new Journal(state, now);
  const vault = new Vault(dataDir, state, pool, now);
  const custody = new Custody(dataDir, vault, journal, settings);
  const folders = { vault: vault.place, trashDir: join(dataDir, 'trash') };

  const protectedDir = protectedDirOf(dataDir);
  const roots = new StoreRoots(machines, protectedDir, settings, () => vault.pinnedRoots());
  const writer = new IndexWriter(index, roots, userData, vault);
  const indexer = new Indexer({ index, writer, roots, pool, events, now });

  const store = storeSource(pool);
  const sessions = new Sessions(index, writer, roots);
  const turns = new Turns(index, sessions);
  const workspaces = new Workspaces(sessions, turns);
  // A saved copy was taken nearer to the turn, so it stands where the store is no surer.
  const sources = [snapshotSource(protectedDir, turns, pool), vaultSource(vault), store];
  const contents = new Contents({ index, turns, sources, vault, pool });
  const resolver = new Resolver(sources, index, contents, events);
  const history: History = { sessions, turns, workspaces, contents, resolver, revision: () => revisionOf(index) };
  const idleResolver = new IdleResolver(history, indexer, events, log);
  const health = new Health(index, roots, indexer);
  const running = new RunningTurns(history, pool, now);
  const reviews = new Reviews(history, pool);
  const comparisons = new Comparisons(history, reviews);
  const attempts = new AttemptFinder(history, userData, pool);
  const conversations = new Conversations(turns, vault, pool);
  const projects = new Projects(history, protectedDir, pool);

  const previews = new RemovalPreviews(sessions, pool, folders.trashDir, now);
  const selecting = { history, indexer, roots, now };
  const growth = new Growth(state);
  const meter = new Meter({ ...selecting, previews, journal, growth, folders, dataDir, pool, events, log });
  const usage = new Usage({ history, meter, growth, settings, pool });
  const retention = new Retention({ ...selecting, previews, usage, settings, userData });
  const agentSettings = new AgentSettings(roots, indexer, pool);
  const protecting = { ...selecting, dataDir, protectedDir, pool };
  const protection = new Protection({ ...protecting, running, settings });
  const restoring = { ...selecting, store, running, protection, attempts, pool, dataDir };
  const restore = new Restore(restoring);
  const continuing = new Continuing({ ...restoring, restore, conversations, projects });

  const planRestore: Planner<'undo' | 'restore-files' | 'save-copy' | 'keep' | 'redo' | 'revert' | 'rewind'> = (
    request,
  ) => restore.plan(request);
  const planners: Planners = {
    ...{ keep: planRestore, undo: planRestore, redo: planRestore, revert: planRestore, rewind: planRestore },
    ...{ 'restore-files': planRestore, 'save-copy': planRestore },
    continue: (request) => continuing.plan(request),
    'save-branch': branchPlanner({ history, comparisons, pool, now }),
    protect: protectionPlanner(protecting),
    unprotect: protectionPlanner(protecting),
    cleanup: cleanupPlanner(selecting),
    retention: (request) => retention.plan(request),
    'agent-settings': (request) => agentSettings.plan(request),
  };
  const logging = { journal, folders, dataDir, pool, events, log };
  const operations = new Operations({
    ...selecting,
    ...logging,
    planners,
    running,
    previews,
    vault,
    custody,
    userData,
    settings,
  });
  const pins = new Pins({
    history,
    conversations,
    vault,
    operations,
    journal,
    indexer,
    protection,
    settings,
    events,
    now,
  });
  const upkeep = new Upkeep({ indexer, idleResolver, operations, pins, protection, meter, retention, log });
  if (!keepUp) upkeep.stop();

  let starting: Promise<unknown> | undefined;
  let catchingUp = 0;
  let applying: Status['applying'] = null;
  events.subscribe((event) => {
    if (event.topic === 'progress') applying = event.progress;
  });

  async function mendOrReport(error: unknown): Promise<void> {
    events.emit({ topic: 'status' });
    if (!(await indexer.rebuildIfDamaged().catch(() => false))) reportFailure(error);
  }

  /** `indexing` stays true until the storage figures too reflect the disk. */
  async function catchUp(scan: () => Promise<void>, measure: boolean): Promise<void> {
    catchingUp++;
    try {
      await scan();
      if (measure) await meter.measure('all');
    } finally {
      catchingUp--;
      events.emit({ topic: 'status' });
    }
  }

  /** Recovers unfinished operations, which it tells `onRecovered`, and resolves once the index reflects the disk. */
  function start(onRecovered: (operation: Operation) => void = () => {}): Promise<void> {
    log.info('started', { version, node: process.version, platform: process.platform, serving: keepUp });
    const started = catchUp(async () => {
      for (const operation of await operations.recover()) onRecovered(operation);
      await protection.renewHook().catch((error) => log.failure('renewing the hook', error));
      await indexer.start();
    }, keepUp).finally(() => upkeep.start());
    starting = started;
    return started;
  }

  async function rescan({ storage = true } = {}): Promise<void> {
    // Recovery may still be moving files. If start-up failed, a rescan is the way to try again.
    await Promise.allSettled([starting]);
    await catchUp(() => indexer.rescan(), storage);
    upkeep.afterPass();
  }

  function status(): Status {
    return {
      ...health.totals(),
      indexing: indexer.indexing || catchingUp > 0,
      progress: indexer.progress,
      applying: operations.isWriting ? applying : null,
      resolving: idleResolver.job.busy,
      demo,
      version,
      dataDir,
      logFile: log.file,
      failures: log.failures,
      homes: machines.map((machine) => machine.home),
    };
  }

  async function close(): Promise<void> {
    upkeep.stop();
    await Promise.all([log.close(), pool.close()]);
    index.$client.close();
    state.$client.close();
  }

  return {
    ...{
      start,
      rescan,
      status,
      close,
      index,
      state,
      pool,
      events,
      log,
      settings,
      userData,
      roots,
      indexer,
      upkeep,
      now,
    },
    ...{
      history,
      health,
      comparisons,
      attempts,
      restore,
      continuing,
      projects,
      journal,
      custody,
      operations,
      pins,
      protection,
    },
    ...{ meter, usage, retention, agentSettings },
    checkpoints: new Checkpoints(history, idleResolver, pool),
    search: new Search(index, vault),
    changeSearch: new ChangeSearch(history, pool),
    blames: new Blames(history, pool),
    reviews,
    files: new FileHistories(history, new NamedFiles(index)),
    downloads: new Downloads(contents, comparisons, pool),
    checkup: new Checkup({ state, indexer, health, vault, custody, journal, operations, protection }),
  };
}
