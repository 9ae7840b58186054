import { randomInt } from 'node:crypto';
import type { ChainAction, Refusal } from '../../../shared/api/restore.ts';
import { type Ruling, rule } from '../../domain/restore/chain.ts';
import { type Move, movesBack, movesForward, unclaimedMoves } from '../../domain/restore/moves.ts';
import type { ResolvedTurn } from '../../domain/turn.ts';
import type { History } from '../history/history.ts';
import { linkTo } from '../history/views.ts';
import { contentLost, type Objections, otherSessionsInTheWay } from './agent-rules.ts';
import type { Intent, RestoreParts } from './intent.ts';
import { droppedTurns, knownGaps } from './left-behind.ts';
import type { Timeline } from './timeline.ts';

/** In the dock's own shape, so that its banner can offer to take the revert back. */
function newBatchId(nowMs: number): string {
  const suffix = randomInt(36 ** 6).toString(36);
  return `rv-${nowMs}-${suffix.padStart(6, '0')}`;
}

/** Where a store gives a fork the prompts that it inherited but not their files: the turn that has them. */
function recordedOriginal(
  { turns, sessions }: History,
  { session, inherited, fileCount, number, prompt }: ResolvedTurn,
): Refusal[] {
  const visited = new Set<string>();
  for (let id = session.forkedFromId; inherited && fileCount === 0 && id !== null && !visited.has(id); ) {
    visited.add(id);
    const [original] = turns.of({ id }, { offset: number - 1, limit: 1 });
    if (original?.prompt !== prompt) break;
    if (original.fileCount > 0 && original.status !== 'undone') return [{ code: 'inherited', turn: linkTo(original) }];
    id = sessions.find(id)?.forkedFromId ?? null;
  }
  return [];
}

/** Every turn that the action goes past, with those that changed no file: their commands count too. */
function rangeOf(action: ChainAction, { turns, subject }: Timeline): ResolvedTurn[] {
  if (action === 'keep') return [];
  if (action === 'undo' || action === 'redo') return [subject];
  return turns.filter((turn) => turn.number > subject.number || (action === 'rewind' && turn === subject));
}

async function movesOf(parts: RestoreParts, timeline: Timeline, action: ChainAction, ruling: Ruling): Promise<Move[]> {
  const { subject, turns: history, rules } = timeline;
  const start = action === 'revert' ? undefined : subject;
  const moves =
    action === 'redo'
      ? ruling.moved.flatMap(movesForward)
      : movesBack(ruling, { start, history, strict: rules.wholeTurns ?? false });
  const inTheWay: Objections = new Map();
  for (const { code, turn, path } of ruling.refusals) {
    if (path && turn) inTheWay.set(path, { code, conflict: { cause: 'later-turn', turn: linkTo(turn) } });
  }
  const lost = rules.wholeTurns ? await contentLost(parts.store, timeline, action, ruling) : undefined;
  const others = rules.yieldsToOtherSessions ? otherSessionsInTheWay(parts.history, timeline, moves) : undefined;
  return moves.map((move) => {
    const loss = lost?.get(move.path);
    const later = inTheWay.get(move.path);
    const objection = loss?.code === 'content-removed' ? loss : (others?.get(move.path) ?? later ?? loss);
    return { ...move, objection, mergeOnly: later !== undefined };
  });
}

/** Keep, undo, redo, revert and rewind. */
export async function intendChain(parts: RestoreParts, timeline: Timeline, action: ChainAction): Promise<Intent> {
  const { history, pool, now } = parts;
  const { session, subject, turns, rules } = timeline;
  const range = rangeOf(action, timeline);
  const batchId = newBatchId(now());
  const { settled } = rule(action, timeline, batchId);
  await history.resolver.readAgain([...settled, ...range].filter((turn) => turn !== subject));
  const ruling = rule(action, timeline, batchId);
  const moves = await movesOf(parts, timeline, action, ruling);
  const interrupted =
    subject.inStore && session.store && (await pool.tasks('restore').interruptedRestore(session.store));
  const goesPast = action === 'revert' || action === 'rewind';
  const passed = action === 'redo' || (action === 'undo' && subject.status === 'undone') ? [] : range;
  return {
    folder: session.workspace,
    moves: [...moves, ...unclaimedMoves(action === 'redo' ? range : passed, moves, action === 'redo')],
    strict: rules.wholeTurns,
    refusals: [
      ...(interrupted ? [{ code: 'interrupted-restore', note: interrupted.howToResolve } as const] : []),
      ...range.flatMap((turn) => recordedOriginal(history, turn)).slice(0, 1),
      ...ruling.refusals.filter(({ path }) => !path).map(({ code, turn }) => ({ code, turn: turn && linkTo(turn) })),
    ],
    standings: ruling.standings,
    range,
    passed,
    gaps: [...knownGaps(passed), ...(goesPast ? droppedTurns(timeline) : [])],
    sources: [...ruling.settled, ...ruling.moved, ...range.filter(({ unclaimed }) => unclaimed.length > 0)],
    known: turns,
    inWorkspace: action !== 'keep',
  };
}
