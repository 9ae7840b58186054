import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import type { ContinueRequest, Hindrance } from '../../../shared/api/continuing.ts';
import type { Blocker } from '../../../shared/api/plans.ts';
import { RewindowError } from '../../../shared/errors.ts';
import { scannedTurnOf } from '../../db/turn-row.ts';
import { type NoteFacts, noteForModel } from '../../domain/note-for-model.ts';
import { isNativePath } from '../../domain/recorded-path.ts';
import { hindranceWords } from '../../domain/restore/words.ts';
import { resumeIn } from '../../domain/resume-command.ts';
import { type ResolvedTurn, recordedWorkspaceOf, type Turn } from '../../domain/turn.ts';
import type { NewSessionTarget } from '../../stores/parts.ts';
import { adapterFor } from '../../stores/registry.ts';
import type { SessionDraft } from '../../workers/tasks/continuing.ts';
import { isReachable } from '../compare/workspace-sides.ts';
import { effectsOfTurns } from '../history/checkpoints.ts';
import type { Conversations } from '../history/conversations.ts';
import type { Projects } from '../history/projects.ts';
import { linkTo } from '../history/views.ts';
import type { Draft, Edit } from '../operations/draft.ts';
import { changedPaths } from '../restore/drafting.ts';
import type { RestoreParts } from '../restore/intent.ts';
import type { Restore } from '../restore/restore.ts';
import { checkedFolder } from '../restore/version-planner.ts';
import { draftFolder } from './new-folder.ts';

interface ContinuingParts extends RestoreParts {
  restore: Restore;
  conversations: Conversations;
  projects: Projects;
}

type Ending = Pick<Turn, 'session' | 'nativeId' | 'id'>;

const NAMED_DOUBTS = 20;

/** Plans a new session that goes on from a checkpoint: alone, with a restore, or in a new folder. */
export class Continuing {
  constructor(private readonly parts: ContinuingParts) {}

  /** A workspace that is gone is none, since a new folder can take its place. */
  async hindranceOf(checkpointId: string): Promise<Hindrance | null> {
    const turn = this.parts.history.turns.get(checkpointId);
    const draft = await this.draftSession(turn, turn, this.targetOf(turn, 'after', turn.session.workspace ?? '', ''));
    return 'hindrance' in draft ? draft.hindrance : null;
  }

  async plan(request: ContinueRequest): Promise<Draft> {
    const { history, indexer, restore, conversations, pool } = this.parts;
    const { side, bestEffort } = request;
    if (request.files && request.folder !== undefined)
      throw new RewindowError('bad_request', 'A new folder gets the files already. Ask for one or the other.');
    await indexer.refresh();
    const turn = history.turns.get(request.checkpointId);
    const { session } = turn;
    const workspace = session.workspace ?? '';
    const restored = request.files ? await restore.planMoment(request) : undefined;
    const folder =
      request.folder !== undefined && isNativePath(workspace)
        ? await draftFolder(this.parts, { turn, side, workspace }, checkedFolder(this.parts, request.folder, session))
        : undefined;
    const cwd = folder?.cwd ?? workspace;

    const later = await this.turnsAfter(turn, side);
    const doubts = folder?.preview.doubts ?? restored?.subject?.doubts ?? [];
    const facts: NoteFacts = {
      isNewSession: true,
      moved: folder && { from: workspace, to: cwd },
      restored: restored?.preview?.restore && changedPaths(restored.preview.restore.files),
      ahead: restored || folder ? [] : [...new Set(later.filter(({ status }) => status !== 'undone').flatMap(pathsOf))],
      unsure: doubts,
      effects: (await effectsOfTurns(pool, later)).flat(),
      laterTurns: request.summary ? later.map((each) => ({ prompt: each.prompt, paths: pathsOf(each) })) : [],
    };
    const note = request.note?.trim() ?? noteForModel(facts);
    const target = this.targetOf(turn, side, cwd, note);
    const ending = side === 'after' ? turn : parentOf(turn);
    const made = await this.draftSession(turn, ending, target);
    const isGone = !folder && !isReachable(workspace);
    const hindrance: Hindrance | null =
      'hindrance' in made ? made.hindrance : isGone ? { code: 'workspace-gone' } : null;
    const draft = 'hindrance' in made ? undefined : made;
    const resume = draft ? { ...resumeIn(cwd, draft.commands), hint: draft.hint } : null;

    const isGuess = folder !== undefined && doubts.length + folder.preview.gaps.length > 0;
    const blockers: Blocker[] = [...(restored?.blockers ?? [])];
    if (hindrance)
      blockers.unshift({ code: 'cannot-continue', note: hindrance.note, message: hindranceWords(hindrance) });
    if (isGuess && !bestEffort)
      blockers.push({
        code: 'best-effort',
        message: 'Some files would be a guess. Say "bestEffort": true to go ahead.',
      });
    const work: Edit = folder?.work ?? restored?.work ?? { type: 'edit' };
    const prepare = (end: Ending) => () => pool.tasks('continuing').prepareSession(conversations.upTo(end), target);
    return {
      subject: {
        ...{
          title: session.title,
          sessionId: session.id,
          checkpointId: turn.id,
          turnNumber: turn.number,
          workspace: cwd,
        },
        ...(doubts.length > 0 && { doubts: doubts.slice(0, NAMED_DOUBTS) }),
        ...(resume && { continued: { resume, nativeId: draft?.nativeId, isInNewFolder: folder !== undefined } }),
      },
      work: { ...work, session: ending && draft?.path ? { path: draft.path, prepare: prepare(ending) } : undefined },
      partial: isGuess || restored?.partial,
      skipped: restored?.skipped,
      blockers,
      preview: {
        ...restored?.preview,
        continuation: {
          ...{ turn: linkTo(turn), turnCount: draft?.turnCount ?? 0, resume, hindrance, note },
          folder: folder?.preview ?? null,
        },
      },
    };
  }

  /** Without an ending, the conversation had not begun, and the agent simply starts. */
  private async draftSession(
    { session }: Turn,
    ending: Ending | undefined,
    target: NewSessionTarget,
  ): Promise<SessionDraft | { hindrance: Hindrance }> {
    const { continuing } = adapterFor(session.source);
    if (!continuing) return { hindrance: { code: 'no-route' } };
    if (!isNativePath(target.folder)) return { hindrance: { code: 'foreign-path' } };
    if (!ending) return { commands: [continuing.start], turnCount: 0 };
    return this.parts.pool.tasks('continuing').draftSession(this.parts.conversations.upTo(ending), target);
  }

  private targetOf({ session, number }: Turn, side: ContinueRequest['side'], folder: string, note: string) {
    const { dataDir, now } = this.parts;
    const title = `${session.title.replace(/ \((?:from|before) #\d+\)$/, '')} (${side === 'after' ? 'from' : 'before'} #${number})`;
    return {
      ...{ uuid: randomUUID(), root: session.root, importFolder: join(dataDir, 'continued'), nowMs: now() },
      ...{ workspace: recordedWorkspaceOf(session) ?? folder, folder, title: title.trim(), note },
    } satisfies NewSessionTarget;
  }

  /** The turns that the new session leaves out, and that came after the point where it goes on. */
  private async turnsAfter(turn: Turn, side: ContinueRequest['side']): Promise<ResolvedTurn[]> {
    const { turns, resolver } = this.parts.history;
    return resolver.cached(
      turns.of(turn.session).filter(({ number }) => number >= turn.number + Number(side === 'after')),
    );
  }
}

const pathsOf = ({ files }: ResolvedTurn): string[] => [...files.values()].map(({ displayPath }) => displayPath);

/** A pin keeps its parent's passage although that turn may no longer be listed. */
function parentOf({ session, parentId: id, scan }: Turn): Ending | undefined {
  const nativeId = scannedTurnOf(scan).parentId;
  return id === null || nativeId === null ? undefined : { session, id, nativeId };
}
