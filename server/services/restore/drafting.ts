import { posix } from 'node:path';
import { quote } from 'shell-quote';
import type { Blocker } from '../../../shared/api/plans.ts';
import {
  type RangeEffect,
  RestoreBlocker,
  type RestoreFile,
  type RestorePreview,
  type TurnLink,
} from '../../../shared/api/restore.ts';
import { RewindowError } from '../../../shared/errors.ts';
import type { Side } from '../../../shared/model.ts';
import { REINSTALL_AFTER } from '../../domain/effects/rules.ts';
import { noteForModel } from '../../domain/note-for-model.ts';
import { fileWords, refusalWords, verdictWords } from '../../domain/restore/words.ts';
import type { ResolvedTurn } from '../../domain/turn.ts';
import { adapterFor } from '../../stores/registry.ts';
import { effectsOfTurns } from '../history/checkpoints.ts';
import { linkTo } from '../history/views.ts';
import type { Draft, Edit, FileEdit } from '../operations/draft.ts';
import type { Intent, RestoreParts } from './intent.ts';
import type { ReviewedFile } from './review.ts';
import type { Timeline } from './timeline.ts';

/** How many files and commands the log's heading of a partial restore names. */
const NAMED_DOUBTS = 20;

interface Findings {
  timeline: Timeline;
  intent: Intent;
  files: ReviewedFile[];
  bestEffort: boolean;
}

const isWritten = ({ action }: RestoreFile): boolean => action !== 'skip' && action !== 'unchanged';

export const changedPaths = (files: RestoreFile[]): string[] =>
  files
    .filter(isWritten)
    .map(({ displayPath, action }) => (action === 'delete' ? `${displayPath} (removed)` : displayPath));

const aboutTurn = (turn: TurnLink | undefined, ownSessionId: string) =>
  turn && {
    sessionId: turn.sessionId,
    checkpointId: turn.checkpointId,
    title: turn.sessionId === ownSessionId ? turn.prompt : turn.sessionTitle,
  };

function blockersOf({ timeline: { session }, files, bestEffort }: Findings, preview: RestorePreview): Blocker[] {
  const whole = preview.refusals.map((refusal) => ({
    code: refusal.code,
    ...aboutTurn(refusal.turn, session.id),
    note: refusal.note,
    message: refusalWords(refusal),
  }));
  const perFile = files.flatMap(({ file, blocker }) => {
    if (!blocker) return [];
    const message = `${file.displayPath}: ${fileWords(file)}.`;
    return { code: blocker, path: file.path, ...aboutTurn(file.conflict?.turn, session.id), message };
  });
  const message = `${verdictWords(preview)} Say "bestEffort": true to go ahead.`;
  const isAsked = preview.verdict.needsConsent && !bestEffort && whole.length === 0;
  const unsure = isAsked ? [{ code: 'best-effort', message } as const] : [];
  const rank = (code: RestoreBlocker): number => RestoreBlocker.options.indexOf(code);
  return [...whole, ...perFile, ...unsure].sort((a, b) => rank(a.code) - rank(b.code));
}

function verdictOn({ intent: { gaps = [] }, files }: Findings): RestorePreview['verdict'] {
  const counted = files.filter(({ file }) => file.doubtful || file.action !== 'skip');
  const doubtful = counted.filter(({ file }) => file.doubtful);
  // A guess that the user has asked for by name needs no second yes.
  const needsConsent =
    gaps.length > 0 ||
    doubtful.some(({ file, move }) => move.aside !== 'ignored' && !(file.chosen && (move.lastKnown || move.aside)));
  const isWhole = gaps.length + doubtful.length === 0;
  return { fileCount: counted.length, sureCount: counted.length - doubtful.length, gaps, isWhole, needsConsent };
}

function editsOf(files: ReviewedFile[]): FileEdit[] {
  const versionOf = (side: Side) => (side.state === 'present' ? side : null);
  return files
    .filter(({ file, obstructed }) => file.action !== 'skip' && !(obstructed && file.action === 'unchanged'))
    .map(({ file: { path, action, before, after }, within }) => ({
      path,
      within,
      from: versionOf(before),
      to: versionOf(action === 'unchanged' ? before : after),
    }));
}

async function effectsIn({ pool }: RestoreParts, range: ResolvedTurn[]): Promise<RangeEffect[]> {
  const effects = await effectsOfTurns(pool, range);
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
function turnsToSave({ sources, known = [] }: Intent, paths: string[]): ResolvedTurn[] {
  const written = new Set(paths);
  const lastOnPath = new Map(known.flatMap((turn) => [...turn.files.keys()].map((path) => [path, turn])));
  const turns = [...paths.flatMap((path) => lastOnPath.get(path) ?? []), ...sources];
  const touched = turns.filter(({ files }) => [...files.keys()].some((path) => written.has(path)));
  return [...new Map(touched.map((turn) => [turn.id, turn])).values()];
}

export async function draftOf(parts: RestoreParts, findings: Findings): Promise<Draft<Edit>> {
  const { timeline, intent } = findings;
  const { session, subject, turns } = timeline;
  const { folder, sources, inWorkspace, range = [], passed = [] } = intent;
  const files = findings.files.map(({ file }) => file);
  const written = files.filter(isWritten);
  const paths = written.map(({ path }) => path);
  const effects = await effectsIn(parts, range);
  const reinstalls = inWorkspace ? written.filter(({ action }) => action !== 'delete').flatMap(reinstallAfter) : [];
  const changing = findings.files.filter(
    ({ move }) =>
      move.aside !== 'may-be-yours' && move.aside !== 'ignored' && (move.hops.length > 0 || !intent.standings),
  );
  // A turn is not called undone while every one of its files is still as it was.
  const isIdle = changing.length > 0 && changing.every(({ file }) => file.action === 'skip');
  const standings = isIdle ? [] : (intent.standings ?? []);
  const verdict = verdictOn(findings);
  const isHopeless =
    !verdict.isWhole && written.length + standings.length === 0 && !files.some(({ blocked }) => blocked);
  const doubts = [
    ...files.flatMap((file) => (file.doubtful ? file.displayPath : [])),
    ...verdict.gaps.flatMap((gap) => gap.command ?? []),
  ];
  const { continuing, info } = adapterFor(session.source);
  const preview: RestorePreview = {
    turn: linkTo(subject),
    folder,
    files,
    verdict,
    turnNumbers: standings.map(({ turn }) => turn.number),
    refusals: isHopeless && intent.refusals.length === 0 ? [{ code: 'unknown-content' }] : intent.refusals,
    effects,
    nextSteps: [...new Set([...reinstalls, ...effects.flatMap(({ nextStep }) => nextStep ?? [])])],
    onlyPins: range.length > 0 && turns.some(({ inStore }) => !inStore),
    rewindHint: info.rewindHint,
    canContinue: continuing !== undefined,
    note: noteForModel({ isNewSession: false, restored: changedPaths(files), unsure: doubts, effects }),
  };

  async function recheck(): Promise<void> {
    await parts.running.refuse(session, paths);
    const added = standings.length > 0 ? timeline.added() : [];
    if ((await parts.history.resolver.cached(added)).some((turn) => turn.files.size > 0 || turn.incomplete)) {
      throw new RewindowError('plan_stale', 'An agent has changed more files since the preview. Preview again.');
    }
  }

  return {
    subject: {
      title: session.title,
      sessionId: session.id,
      checkpointId: subject.id,
      turnNumber: subject.number,
      workspace: folder ?? undefined,
      ...(!verdict.isWhole && {
        doubts: [...new Set(doubts)].slice(0, NAMED_DOUBTS).map((name) => name.slice(0, 200)),
      }),
    },
    partial: !verdict.isWhole,
    work: {
      type: 'edit',
      files: editsOf(findings.files),
      standings,
      sources,
      ...(inWorkspace && {
        saveTurns: turnsToSave(intent, paths),
        recheck,
        sinceMs: (passed[0] ?? subject).startedAtMs,
      }),
    },
    skipped: files.flatMap(({ path, skipReason }) => (skipReason ? { path, reason: skipReason } : [])),
    blockers: blockersOf(findings, preview),
    preview: { restore: preview },
  };
}
