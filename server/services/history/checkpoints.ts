import type { Page, PageQuery } from '../../../shared/api/endpoint.ts';
import type { CheckpointDetail, CheckpointQuery, ListedCheckpoint } from '../../../shared/api/history.ts';
import type { Effect } from '../../../shared/effects.ts';
import type { Checkpoint } from '../../../shared/model.ts';
import { allFilesOf, originalsOf, type ResolvedTurn } from '../../domain/turn.ts';
import type { WorkerPool } from '../../workers/pool.ts';
import { paged } from '../paging.ts';
import type { History } from './history.ts';
import type { IdleResolver } from './idle-resolver.ts';
import { checkpointOf, listedCheckpointOf } from './views.ts';

/** A timeline waits this long for its line counts. The rest follow from the background. */
const TIMELINE_BUDGET_MS = 60;

export function effectsOfTurns(pool: WorkerPool, turns: ResolvedTurn[]): Promise<Effect[][]> {
  const activities = turns.map(({ commands, outsideTools, files, isSnapshotted, gaps }) => ({
    isWhole: isSnapshotted && gaps.length === 0,
    commands,
    outsideTools,
    files: [...files.values()],
  }));
  return pool.tasks('restore').effectsOfTurns(activities);
}

/** Turns as the API shows them. */
export class Checkpoints {
  constructor(
    private readonly history: History,
    private readonly idleResolver: IdleResolver,
    private readonly pool: WorkerPool,
  ) {}

  async timeline(sessionId: string, query: PageQuery): Promise<Page<Checkpoint>> {
    const { sessions, turns, resolver } = this.history;
    const session = sessions.get(sessionId);
    const page = paged(query, (window) => turns.of(session, window));
    // The newest turns are the ones on screen first.
    const unresolved = page.items.filter((turn) => !turn.lines).reverse();
    const resolved = unresolved.length > 0 ? await resolver.readSession(session, unresolved, TIMELINE_BUDGET_MS) : [];
    if (resolved.length < unresolved.length) this.idleResolver.hurry(sessionId);
    const fresh = new Map(resolved.map((turn) => [turn.id, turn]));
    return { ...page, items: page.items.map((turn) => checkpointOf(fresh.get(turn.id) ?? turn)) };
  }

  async detail(id: string): Promise<CheckpointDetail> {
    const turn = await this.history.resolver.readOne(this.history.turns.get(id));
    const [effects = []] = await effectsOfTurns(this.pool, [turn]);
    return {
      ...checkpointOf(turn),
      files: allFilesOf(turn),
      gaps: turn.gaps,
      effects,
      commands: turn.commands,
      note: turn.note,
    };
  }

  /** Newest first. With a path, only those that changed that file. */
  async inWorkspace(id: string, query: PageQuery & { path?: string }): Promise<Page<ListedCheckpoint>> {
    const { workspaces, turns, resolver } = this.history;
    const path = query.path && workspaces.spell(query.path);
    const page = paged(query, (window) =>
      path === undefined
        ? workspaces.turnsIn(workspaces.pathOf(id), {}, window)
        : originalsOf(turns.naming([path]))
            .reverse()
            .slice(window.offset, window.offset + window.limit),
    );
    const resolved = (await resolver.cached(page.items)).filter(({ files }) => path === undefined || files.has(path));
    return { ...page, items: resolved.map(listedCheckpointOf) };
  }

  list(query: CheckpointQuery): Page<ListedCheckpoint> {
    const page = this.history.turns.list(query);
    return { ...page, items: page.items.map(listedCheckpointOf) };
  }
}
