import { join } from 'node:path';
import type { Refusal, RestoreRequest } from '../../../shared/api/restore.ts';
import { badInput } from '../../../shared/errors.ts';
import type { Side } from '../../../shared/model.ts';
import { relativeInside } from '../../domain/recorded-path.ts';
import { ancestorsOf, undone } from '../../domain/restore/chain.ts';
import { movesTo, statesOf } from '../../domain/restore/moves.ts';
import type { KnownSession, ResolvedTurn } from '../../domain/turn.ts';
import type { Split } from '../compare/attempts.ts';
import { intendChain } from './chain-planner.ts';
import type { Intent, RestoreParts } from './intent.ts';
import { knownGaps } from './left-behind.ts';
import { namedPaths } from './review.ts';
import type { Timeline } from './timeline.ts';

// Restores that take versions of files, rather than going along the chain of turns.

type Request<Kind> = RestoreRequest & { kind: Kind };
type Choice = Pick<Request<'restore-files'>, 'paths' | 'side'>;

/** In a copy, files from outside the workspace go below this folder, under their full path. */
const OUTSIDE_FOLDER = '_outside';

/** A change that may be the user's comes along only by name. */
function chosen(states: Map<string, Side>, { paths, side }: Choice, { session, subject }: Timeline) {
  if (!paths) return states;
  const all = new Map([...states, ...subject.unclaimed.map((file) => [file.path, file[side]] as const)]);
  const wanted = namedPaths(paths, session.workspace, all);
  return new Map([...all].filter(([path]) => wanted.has(path)));
}

const noChanges = (moves: unknown[]): Refusal[] => (moves.length === 0 ? [{ code: 'no-changes' }] : []);

/** Brings one attempt back, and takes back all else that followed the same turn. */
async function intendAttempt(
  { history }: RestoreParts,
  timeline: Timeline,
  request: Choice,
  { kept, dropped }: Split,
): Promise<Intent> {
  const sources = [...kept, ...dropped];
  await history.resolver.readAgain(sources);
  const states = new Map([...statesOf(dropped, 'before'), ...statesOf(kept, 'after')]);
  const known = [...timeline.turns, ...sources].sort((a, b) => a.startedAtMs - b.startedAtMs);
  const moves = movesTo(chosen(states, request, timeline), known, (dropped[0] ?? timeline.subject).startedAtMs);
  const changed = (turns: ResolvedTurn[], isUndone: boolean) =>
    request.paths
      ? []
      : turns.filter(({ files, status }) => files.size > 0 && status !== 'open' && (status === 'undone') === isUndone);
  return {
    folder: timeline.session.workspace,
    moves,
    refusals: noChanges(moves),
    standings: [
      ...changed(dropped, false).map((turn) => ({ turn, standing: undone(turn) })),
      ...changed(kept, true).map((turn) => ({ turn, standing: { status: turn.undoneFrom ?? 'active' } })),
    ],
    range: dropped,
    passed: dropped,
    gaps: knownGaps(sources),
    sources,
    known,
    inWorkspace: true,
  };
}

/** Along the session's own chain, unless a fork has worked here since or the way there has been undone. */
export async function intendMoment(parts: RestoreParts, timeline: Timeline, side: Choice['side']): Promise<Intent> {
  const split = await parts.attempts.around(timeline.subject, side);
  const isStraight =
    split.kept.every(({ status }) => status !== 'undone') &&
    split.dropped.every(({ sessionId, files }) => sessionId === timeline.session.id || files.size === 0);
  if (isStraight) return intendChain(parts, timeline, side === 'after' ? 'revert' : 'rewind');
  return { ...(await intendAttempt(parts, timeline, { side }, split)), refusals: [] };
}

export async function intendFiles(
  parts: RestoreParts,
  timeline: Timeline,
  request: Request<'restore-files'>,
): Promise<Intent> {
  const { session, subject, turns } = timeline;
  const { side, attempt, paths } = request;
  if (attempt) return intendAttempt(parts, timeline, request, await parts.attempts.choose(attempt.checkpointIds));
  const moves = movesTo(chosen(statesOf([subject], side), request, timeline), turns, subject.startedAtMs);
  const since = turns.filter((turn) => turn.number > subject.number || (side === 'before' && turn === subject));
  // Commands and gaps belong to turns, and say nothing of one file.
  const ofTurns = !paths && { range: since, passed: side === 'before' ? [subject] : [], gaps: knownGaps([subject]) };
  return {
    folder: session.workspace,
    moves,
    refusals: noChanges(moves),
    ...ofTurns,
    sources: [subject],
    known: turns,
    inWorkspace: true,
  };
}

export function checkedFolder({ roots, dataDir }: RestoreParts, typed: string, session: KnownSession): string {
  const folder = roots.localPath(typed.trim());
  if (session.workspace !== null && relativeInside(session.workspace, folder) === '') {
    throw badInput('is-workspace', folder);
  }
  const stores = [...roots.all().values()].map(({ root }) => root);
  const taken = [dataDir, ...stores].find((root) => relativeInside(root, folder) !== null);
  if (taken) throw badInput('holds-checkpoints', taken);
  return folder;
}

function placeIn(folder: string, workspace: string | null, path: string): string {
  const inside = workspace !== null && relativeInside(workspace, path);
  if (inside) return join(folder, inside);
  const segments = path.split(/[\\/:]/).filter((segment) => segment !== '..');
  return join(folder, OUTSIDE_FOLDER, ...segments);
}

export async function intendCopy(
  parts: RestoreParts,
  timeline: Timeline,
  request: Request<'save-copy'>,
): Promise<Intent> {
  const { session, subject, turns } = timeline;
  const folder = checkedFolder(parts, request.folder, session);
  const earlier = request.wholeSession ? ancestorsOf(subject, turns).filter(({ status }) => status !== 'undone') : [];
  await parts.history.resolver.readAgain(earlier);
  const states = new Map([...statesOf(earlier, 'after'), ...statesOf([subject], request.side)]);
  const copies = [...chosen(states, request, timeline)]
    // A copy only adds files: it never deletes one.
    .filter(([, side]) => side.state !== 'absent')
    .map(([path, side]) => [placeIn(folder, session.workspace, path), side] as const);
  const moves = movesTo(new Map(copies), [], subject.startedAtMs);
  return { folder, moves, refusals: noChanges(moves), sources: [...earlier, subject], inWorkspace: false };
}
