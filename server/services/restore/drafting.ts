import { posix } from 'node:path';
import { quote } from 'shell-quote';
import type { Blocker } from '../../../shared/api/plans.ts';
import { type RangeEffect, RestoreBlocker, type RestoreFile, type TurnLink } from '../../../shared/api/restore.ts';
import { RewindowError } from '../../../shared/errors.ts';
import type { Side } from '../../../shared/model.ts';
import { REINSTALL_AFTER } from '../../domain/effects/rules.ts';
import { fileWords, refusalWords } from '../../domain/restore/words.ts';
import type { Standing } from '../../stores/parts.ts';
import { adapterFor } from '../../stores/registry.ts';
import type { Core } from '../core.ts';
import type { Draft, FileEdit } from '../operations/draft.ts';
import type { ReviewedFile } from './review.ts';
import { linkTo, type Timeline, type Turn } from './timeline.ts';
import { type Refusal, refuseWhileRunning } from './workspace-checks.ts';

/** What a planner has worked out. */
export interface Findings {
  timeline: Timeline;
  folder: string | null;
  files: ReviewedFile[];
  refusals: Refusal[];
  standings?: { turn: Turn; standing: Standing }[];
  /** The turns whose commands the restore goes past. */
  range?: Turn[];
  /** The turns that it takes content from. */
  sources?: Turn[];
  /** False where a running turn does not matter, because nothing in the workspace is written. */
  inWorkspace: boolean;
}

const isWritten = ({ action }: RestoreFile): boolean => action !== 'skip' && action !== 'unchanged';

const aboutTurn = (turn: TurnLink | undefined, ownSessionId: string) =>
  turn && {
    sessionId: turn.sessionId,
    checkpointId: turn.checkpointId,
    title: turn.sessionId === ownSessionId ? turn.prompt : turn.sessionTitle,
  };

function blockersOf({ timeline: { session }, refusals, files }: Findings): Blocker[] {
  const whole = refusals.map(({ code, turn, note }) => ({
    code,
    ...aboutTurn(turn, session.id),
    note,
    message: [refusalWords(code, turn), note?.en].filter(Boolean).join(' '),
  }));
  const perFile = files.flatMap(({ file, blocker }) => {
    if (!blocker) return [];
    const message = `${file.displayPath}: ${fileWords(file)}.`;
    return { code: blocker, path: file.path, ...aboutTurn(file.conflict?.turn, session.id), message };
  });
  const rank = (code: RestoreBlocker): number => RestoreBlocker.options.indexOf(code);
  return [...whole, ...perFile].sort((a, b) => rank(a.code) - rank(b.code));
}

function editsOf(files: ReviewedFile[]): FileEdit[] {
  const versionOf = (side: Side) => (side.state === 'present' ? side : null);
  return files
    .filter(({ file, obstructed }) => file.action !== 'skip' && !obstructed)
    .map(({ file: { path, action, before, after }, within }) => ({
      path,
      within,
      from: versionOf(before),
      to: versionOf(action === 'unchanged' ? before : after),
    }));
}

async function effectsIn(core: Core, range: Turn[]): Promise<RangeEffect[]> {
  const activities = range.map(({ commands, outsideTools, files }) => ({ commands, outsideTools, files }));
  const effects = await core.pool.tasks('restore').effectsOfTurns(activities);
  return range.flatMap(({ id, number }, position) =>
    (effects[position] ?? []).map((effect) => ({ ...effect, checkpointId: id, turnNumber: number })),
  );
}

function reinstallAfter({ displayPath }: RestoreFile): string[] {
  const command = REINSTALL_AFTER.get(posix.basename(displayPath));
  const folder = posix.dirname(displayPath);
  if (!command) return [];
  return [folder === '.' ? command : `${quote(['cd', folder.replace(/^-/, './-')])} && ${command}`];
}

/** A turn's later side may be known only from the workspace, so the last turn on a file is saved before that is written. */
function turnsToSave({ timeline, sources = [] }: Findings, written: RestoreFile[]): string[] {
  const lastOnPath = new Map(timeline.turns.flatMap((turn) => turn.paths.map((path) => [path, turn])));
  const turns = [...sources, ...written.flatMap(({ path }) => lastOnPath.get(path) ?? [])];
  return [...new Set(turns.filter(({ paths }) => paths.length > 0).map(({ id }) => id))];
}

export async function draftOf(core: Core, findings: Findings): Promise<Draft> {
  const { timeline, folder, refusals, inWorkspace, standings = [], range = [] } = findings;
  const { session, subject, turns } = timeline;
  const files = findings.files.map(({ file }) => file);
  const written = files.filter(isWritten);
  const effects = await effectsIn(core, range);
  const reinstalls = inWorkspace ? written.filter(({ action }) => action !== 'delete').flatMap(reinstallAfter) : [];

  async function recheck(): Promise<void> {
    const paths = written.map(({ path }) => path);
    await refuseWhileRunning(core, session, paths);
    if (standings.length > 0 && core.checkpoints.rowsOf(session.id, turns.length).some((row) => row.fileCount > 0)) {
      throw new RewindowError('plan_stale', 'The session has changed more files since the preview. Preview again.');
    }
  }

  return {
    subject: {
      title: session.title,
      sessionId: session.id,
      checkpointId: subject.id,
      turnNumber: subject.number,
      workspace: folder ?? undefined,
    },
    work: {
      type: 'edit',
      files: editsOf(findings.files),
      standings: standings.map(({ turn, standing }) => ({ checkpointId: turn.id, standing })),
      ...(inWorkspace && { saveTurns: turnsToSave(findings, written), recheck }),
    },
    skipped: files.flatMap(({ path, skipReason }) => (skipReason ? { path, reason: skipReason } : [])),
    blockers: blockersOf(findings),
    preview: {
      restore: {
        turn: linkTo(subject),
        folder,
        files,
        turnNumbers: standings.map(({ turn }) => turn.number),
        refusals,
        effects,
        nextSteps: [...new Set([...reinstalls, ...effects.flatMap(({ nextStep }) => nextStep ?? [])])],
        onlyPins: range.length > 0 && turns.some(({ row }) => row.vaultOnly),
        rewindHint: adapterFor(session.source).info.rewindHint,
      },
    },
  };
}

/** Where nothing can be done and some content is unknown, the plan says so rather than succeeding at nothing. */
export function nothingKnown(files: ReviewedFile[]): Refusal[] {
  const isIdle = files.every(({ file }) => file.action === 'skip' && !file.blocked);
  const isUnknown = files.some(({ file }) => file.skipReason === 'unknown-content');
  return isIdle && isUnknown ? [{ code: 'unknown-content' }] : [];
}
