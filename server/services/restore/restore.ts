import { ChainAction, type HalfDoneRestore, type RestoreRequest } from '../../../shared/api/restore.ts';
import { checkpointIdOf } from '../../domain/ids.ts';
import { mapPath } from '../../domain/recorded-path.ts';
import type { Core } from '../core.ts';
import type { Draft } from '../operations/draft.ts';
import type { Operations } from '../operations/operations.ts';
import { planChain } from './chain-planner.ts';
import { draftOf, type Findings } from './drafting.ts';
import { Review } from './review.ts';
import { loadTimeline, type Timeline } from './timeline.ts';
import { planCopy, planFiles } from './version-planner.ts';
import { refuseWhileRunning } from './workspace-checks.ts';

const IN_WORKSPACE = [...ChainAction.options, 'restore-files'] as const;

/** Plans every kind of restore. `Operations` applies them. */
export class Restore {
  private readonly review: Review;

  constructor(
    private readonly core: Core,
    operations: Operations,
  ) {
    this.review = new Review(core);
    operations.register([...IN_WORKSPACE, 'save-copy'], (request) => this.plan(request));
    operations.beforeUndo(async ({ kind, subject: { sessionId = '', workspace = null }, steps }) => {
      const paths = steps.flatMap(({ path }) => path ?? []);
      if (paths.length === 0 || !IN_WORKSPACE.some((each) => each === kind)) return;
      await refuseWhileRunning(core, { id: sessionId, workspace }, paths);
    });
  }

  async interrupted(sessionId: string): Promise<HalfDoneRestore | null> {
    const { sessions, checkpoints, pool } = this.core;
    const store = sessions.storeOf(sessions.row(sessionId));
    const found = store && (await pool.tasks('restore').interruptedRestore(store));
    if (!store || !found) return null;
    const ids = new Set(found.turnIds.map((nativeId) => checkpointIdOf(sessionId, nativeId)));
    return {
      file: found.file,
      paths: found.paths.map((path) => mapPath(store.pathMap, path)),
      turnNumbers: checkpoints.rowsOf(sessionId).flatMap(({ id, number }) => (ids.has(id) ? number : [])),
      howToResolve: found.howToResolve,
    };
  }

  private async plan(request: RestoreRequest): Promise<Draft> {
    // Any store may have recorded a turn in this workspace since the watcher last looked.
    await this.core.indexer.refresh();
    const timeline = await loadTimeline(this.core, request.checkpointId);
    return draftOf(this.core, await this.findings(timeline, request));
  }

  private findings(timeline: Timeline, request: RestoreRequest): Promise<Findings> {
    const { core, review } = this;
    if (request.kind === 'restore-files') return planFiles(core, review, timeline, request);
    if (request.kind === 'save-copy') return planCopy(core, review, timeline, request);
    return planChain(core, review, timeline, request);
  }
}
