import { stat } from 'node:fs/promises';
import type { TurnPoint } from '../../../shared/api/compare.ts';
import type { FileChoices, HalfDoneRestore, Refusal, RestoreRequest } from '../../../shared/api/restore.ts';
import { RewindowError } from '../../../shared/errors.ts';
import { isNativePath } from '../../domain/recorded-path.ts';
import type { Draft, Edit } from '../operations/draft.ts';
import { intendChain } from './chain-planner.ts';
import { draftOf } from './drafting.ts';
import type { Intent, RestoreParts } from './intent.ts';
import { tracedMoves } from './left-behind.ts';
import { Review } from './review.ts';
import { loadTimeline, type Timeline, widenTimeline } from './timeline.ts';
import { intendCopy, intendFiles, intendMoment } from './version-planner.ts';
import { intendWorkspace } from './workspace-planner.ts';

/** Plans every kind of restore. `Operations` applies them. */
export class Restore {
  private readonly review: Review;

  constructor(private readonly parts: RestoreParts) {
    this.review = new Review(parts.history, parts.pool);
  }

  async plan(request: RestoreRequest): Promise<Draft<Edit>> {
    if (!('workspaceId' in request) || request.workspaceId === undefined)
      return this.draft(request, (timeline) => this.intend(timeline, request));
    const { kind, workspaceId } = request;
    if (kind !== 'rewind' && kind !== 'revert')
      throw new RewindowError('bad_request', 'Only a rewind or a revert can take back a whole workspace.');
    const draft = await this.draft(request, async (timeline) => intendWorkspace(timeline, kind), workspaceId);
    return { ...draft, subject: { ...draft.subject, acrossSessions: true } };
  }

  /** To one side of a turn, from wherever the session and its forks have taken the files since. */
  planMoment(request: FileChoices & TurnPoint): Promise<Draft<Edit>> {
    return this.draft(request, (timeline) => intendMoment(this.parts, timeline, request.side));
  }

  private async draft(
    request: FileChoices & { checkpointId: string },
    intend: (timeline: Timeline) => Promise<Intent>,
    workspaceId?: string,
  ): Promise<Draft<Edit>> {
    // Any store may have recorded a turn in this workspace since the watcher last looked.
    await this.parts.indexer.refresh();
    await this.parts.protection.catchUp(this.parts.history.turns.get(request.checkpointId).session);
    const own = await loadTimeline(this.parts.history, request.checkpointId);
    const timeline = workspaceId === undefined ? own : await widenTimeline(this.parts.history, own, workspaceId);
    const intent = await intend(timeline);
    const refusal = intent.inWorkspace ? await this.workspaceRefusal(timeline, intent) : undefined;
    if (refusal) intent.refusals.unshift(refusal);
    else intent.moves = intent.moves.concat(await tracedMoves(this.parts, timeline, intent.passed ?? [], intent.moves));
    const files = await this.review.of(timeline.subject, intent, request);
    return draftOf(this.parts, { timeline, intent, files, bestEffort: request.bestEffort ?? false });
  }

  async interrupted(sessionId: string): Promise<HalfDoneRestore | null> {
    const { history, pool } = this.parts;
    const session = history.sessions.get(sessionId);
    const found = session.store && (await pool.tasks('restore').interruptedRestore(session.store));
    if (!found) return null;
    const turnNumbers = history.turns
      .of(session)
      .flatMap(({ nativeId, number }) => (found.turnIds.includes(nativeId) ? number : []));
    return {
      file: found.file,
      paths: found.paths.map(session.localPath),
      turnNumbers,
      howToResolve: found.howToResolve,
    };
  }

  private intend(timeline: Timeline, request: RestoreRequest): Promise<Intent> {
    if (request.kind === 'restore-files') return intendFiles(this.parts, timeline, request);
    if (request.kind === 'save-copy') return intendCopy(this.parts, timeline, request);
    return intendChain(this.parts, timeline, request.kind);
  }

  /** Why nothing can be written to a session's workspace just now. */
  private async workspaceRefusal({ session }: Timeline, { moves }: Intent): Promise<Refusal | undefined> {
    const { workspace } = session;
    if (workspace !== null) {
      if (!isNativePath(workspace)) return { code: 'foreign-path' };
      const folder = await stat(workspace).catch(() => undefined);
      if (!folder?.isDirectory()) return { code: 'workspace-gone' };
    }
    return this.parts.running.find(
      session,
      moves.map(({ path }) => path),
    );
  }
}
