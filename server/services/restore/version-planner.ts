import { join } from 'node:path';
import type { RestoreRequest } from '../../../shared/api/restore.ts';
import { RewindowError } from '../../../shared/errors.ts';
import type { Side } from '../../../shared/model.ts';
import { relativeInside } from '../../domain/recorded-path.ts';
import { ancestorsOf } from '../../domain/restore/chain.ts';
import { movesTo, statesOf } from '../../domain/restore/moves.ts';
import type { Core } from '../core.ts';
import { type Findings, nothingKnown } from './drafting.ts';
import { namedPaths, type Review } from './review.ts';
import { loadTimeline, readAgain, type Timeline, type Turn } from './timeline.ts';
import { type Refusal, workspaceRefusal } from './workspace-checks.ts';

// Restores that take versions of files and leave every turn's status alone.

type Request<Kind> = RestoreRequest & { kind: Kind };

/** In a copy, files from outside the workspace go below this folder, under their full path. */
const OUTSIDE_FOLDER = '_outside';

function only(states: Map<string, Side>, names: string[] | undefined, { session }: Timeline): Map<string, Side> {
  const wanted = names && namedPaths(names, session.workspace, states);
  return new Map([...states].filter(([path]) => wanted?.has(path) ?? true));
}

const noChanges = (moves: unknown[]): Refusal[] => (moves.length === 0 ? [{ code: 'no-changes' }] : []);

/** An attempt may lie in a fork, so its turns can be of another session. */
async function turnsNamed(core: Core, timelines: Timeline[], ids: string[]): Promise<Turn[]> {
  const find = (id: string) => timelines.flatMap(({ turns }) => turns.find((turn) => turn.id === id) ?? []);
  for (const id of ids) if (find(id).length === 0) timelines.push(await loadTimeline(core, id));
  const turns = ids.flatMap(find);
  for (const timeline of timelines) {
    const own = turns.filter((turn) => turn.session === timeline.session);
    await readAgain(core, timeline, own);
  }
  return turns;
}

export async function planFiles(
  core: Core,
  review: Review,
  timeline: Timeline,
  request: Request<'restore-files'>,
): Promise<Findings> {
  const { session, subject, turns } = timeline;
  const { side, attempt } = request;
  const timelines = [timeline];
  const wanted = attempt ? await turnsNamed(core, timelines, attempt.checkpointIds) : [subject];
  const dropped = attempt ? await turnsNamed(core, timelines, attempt.otherIds) : [];
  const states = new Map([...statesOf(dropped, 'before'), ...statesOf(wanted, side)]);
  const history = timelines.flatMap((each) => each.turns);
  const moves = movesTo(only(states, request.paths, timeline), history, subject.startedAtMs);
  const folder = session.workspace;
  const sources = [...wanted, ...dropped];
  const files = await review.of({ subject, folder, moves, sources, choices: request, strict: false });
  const paths = moves.map(({ path }) => path);
  const elsewhere = await workspaceRefusal(core, session, paths);
  const since = turns.filter((turn) => turn.number > subject.number || (side === 'before' && turn === subject));
  return {
    timeline,
    folder,
    files,
    refusals: elsewhere ? [elsewhere] : [...noChanges(moves), ...nothingKnown(files)],
    range: attempt ? dropped : since,
    sources,
    inWorkspace: true,
  };
}

function checkedFolder(core: Core, typed: string, { session }: Timeline): string {
  const folder = core.roots.localPath(typed.trim());
  if (session.workspace !== null && relativeInside(session.workspace, folder) === '') {
    throw new RewindowError(
      'bad_request',
      'That is the workspace itself. Choose another folder, or restore the files.',
    );
  }
  const stores = [...core.roots.all().values()].map(({ root }) => root);
  const taken = [core.dataDir, ...stores].find((root) => relativeInside(root, folder) !== null);
  if (taken) throw new RewindowError('bad_request', `${taken} holds checkpoint data. Choose a folder outside it.`);
  return folder;
}

function placeIn(folder: string, workspace: string | null, path: string): string {
  const inside = workspace !== null && relativeInside(workspace, path);
  if (inside) return join(folder, inside);
  const segments = path.split(/[\\/:]/).filter((segment) => segment !== '..');
  return join(folder, OUTSIDE_FOLDER, ...segments);
}

export async function planCopy(
  core: Core,
  review: Review,
  timeline: Timeline,
  request: Request<'save-copy'>,
): Promise<Findings> {
  const { session, subject, turns } = timeline;
  const folder = checkedFolder(core, request.folder, timeline);
  const earlier = request.wholeSession ? ancestorsOf(subject, turns).filter(({ status }) => status !== 'undone') : [];
  await readAgain(core, timeline, earlier);
  const states = new Map([...statesOf(earlier, 'after'), ...statesOf([subject], request.side)]);
  const copies = [...only(states, request.paths, timeline)]
    // A copy only adds files: it never deletes one.
    .filter(([, side]) => side.state !== 'absent')
    .map(([path, side]) => [placeIn(folder, session.workspace, path), side] as const);
  const moves = movesTo(new Map(copies), [], subject.startedAtMs);
  const sources = [...earlier, subject];
  const files = await review.of({ subject, folder, moves, sources, choices: request, strict: false, isCopy: true });
  return { timeline, folder, files, refusals: [...noChanges(moves), ...nothingKnown(files)], inWorkspace: false };
}
