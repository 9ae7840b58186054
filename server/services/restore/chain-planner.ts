import { randomInt } from 'node:crypto';
import { and, eq } from 'drizzle-orm';
import type { ChainAction, FileChoices } from '../../../shared/api/restore.ts';
import { checkpoints, sessions } from '../../db/index-schema.ts';
import { type Ruling, rule } from '../../domain/restore/chain.ts';
import { type Move, movesBack, movesForward } from '../../domain/restore/moves.ts';
import type { Core } from '../core.ts';
import { contentLost, type Objections, otherSessionsInTheWay } from './agent-rules.ts';
import { type Findings, nothingKnown } from './drafting.ts';
import type { Review } from './review.ts';
import { linkTo, readAgain, type Timeline, type Turn } from './timeline.ts';
import { type Refusal, workspaceRefusal } from './workspace-checks.ts';

/** In the dock's own shape, so that its banner can offer to take the revert back. */
function newBatchId(nowMs: number): string {
  const suffix = randomInt(36 ** 6).toString(36);
  return `rv-${nowMs}-${suffix.padStart(6, '0')}`;
}

/** Where a store gives a fork the prompts that it inherited but not their files: the turn that has them. */
function recordedOriginal({ index }: Core, { session, row, paths }: Turn): Refusal | undefined {
  const visited = new Set<string>();
  for (let id = session.forkedFromId; row.inherited && paths.length === 0 && id !== null && !visited.has(id); ) {
    visited.add(id);
    const original = index
      .select({ row: checkpoints, session: sessions })
      .from(checkpoints)
      .innerJoin(sessions, eq(sessions.id, checkpoints.sessionId))
      .where(and(eq(sessions.id, id), eq(checkpoints.number, row.number), eq(checkpoints.prompt, row.prompt)))
      .get();
    if (original?.row.fileCount && original.row.status !== 'undone')
      return { code: 'inherited', turn: linkTo(original) };
    id = original?.session.forkedFromId ?? null;
  }
  return undefined;
}

/** Every turn that the action goes past, with those that changed no file: their commands count too. */
function rangeOf(action: ChainAction, { turns, subject }: Timeline): Turn[] {
  if (action === 'keep') return [];
  if (action === 'undo' || action === 'redo') return [subject];
  return turns.filter((turn) => turn.number > subject.number || (action === 'rewind' && turn === subject));
}

async function movesOf(core: Core, timeline: Timeline, action: ChainAction, ruling: Ruling<Turn>): Promise<Move[]> {
  const { subject, turns: history, ruledBy } = timeline;
  await readAgain(core, timeline, [...ruling.settled, ...ruling.moved]);
  const moves =
    action === 'redo'
      ? ruling.moved.flatMap(movesForward)
      : movesBack(ruling, { start: action === 'revert' ? undefined : subject, history, strict: ruledBy !== undefined });
  const laterTurns: Objections = new Map();
  for (const { code, turn, path } of ruling.refusals) {
    if (path && turn) laterTurns.set(path, { code, conflict: { cause: 'later-turn', turn: linkTo(turn) } });
  }
  const lost = ruledBy && (await contentLost(core, ruledBy, timeline, action, ruling));
  const others = ruledBy && otherSessionsInTheWay(core, timeline, moves);
  return moves.map((move) => {
    const loss = lost?.get(move.path);
    const later = laterTurns.get(move.path);
    const objection = loss?.code === 'content-removed' ? loss : (others?.get(move.path) ?? later ?? loss);
    return { ...move, objection, mergeOnly: later !== undefined };
  });
}

/** Keep, undo, redo, revert and rewind. */
export async function planChain(
  core: Core,
  review: Review,
  timeline: Timeline,
  { kind: action, ...choices }: FileChoices & { kind: ChainAction },
): Promise<Findings> {
  const { session, subject, turns, ruledBy } = timeline;
  const folder = session.workspace;
  const ruling = rule(action, subject, turns, newBatchId(core.now()));
  const range = rangeOf(action, timeline);
  const moves = await movesOf(core, timeline, action, ruling);
  const sources = [...ruling.settled, ...ruling.moved];
  const files = await review.of({ subject, folder, moves, sources, choices, strict: ruledBy !== undefined });
  const interrupted = ruledBy && (await core.pool.tasks('restore').interruptedRestore(ruledBy));
  const inWorkspace = action !== 'keep';
  const paths = moves.map(({ path }) => path);
  const elsewhere = inWorkspace ? await workspaceRefusal(core, session, paths) : undefined;
  const original = range.reduce<Refusal | undefined>((found, turn) => found ?? recordedOriginal(core, turn), undefined);
  const changing = files.filter(({ move }) => move.hops.length > 0);
  const refusals: Refusal[] = [
    ...(elsewhere ? [elsewhere] : nothingKnown(changing)),
    ...(interrupted ? [{ code: 'interrupted-restore', note: interrupted.howToResolve } as const] : []),
    ...(original ? [original] : []),
    ...ruling.refusals.filter(({ path }) => !path).map(({ code, turn }) => ({ code, turn: turn && linkTo(turn) })),
  ];
  // A turn is not called undone while every one of its files is still as it was.
  const isIdle = changing.length > 0 && changing.every(({ file }) => file.action === 'skip');
  const standings = isIdle ? [] : ruling.standings;
  return {
    timeline,
    folder,
    files,
    refusals,
    standings,
    range,
    sources,
    inWorkspace,
  };
}
