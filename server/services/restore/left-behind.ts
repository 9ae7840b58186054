import type { RangeGap } from '../../../shared/api/restore.ts';
import { isSureGap } from '../../../shared/model.ts';
import { relativeInside } from '../../domain/recorded-path.ts';
import { type Move, statesOf } from '../../domain/restore/moves.ts';
import { gapsIn, type ResolvedTurn } from '../../domain/turn.ts';
import type { WorkerPool } from '../../workers/pool.ts';
import type { Trace } from '../../workers/workspace-traces.ts';
import type { History } from '../history/history.ts';
import { changesIn, turnsNaming } from './other-turns.ts';
import type { Timeline } from './timeline.ts';

// What turns changed without a record of it, and what taking them back would therefore leave as it is.

/** Those that are known to have changed something. A command that only may have is judged by its traces. */
export function knownGaps(passed: ResolvedTurn[]): RangeGap[] {
  return gapsIn(passed).filter(isSureGap);
}

/** Where only pins remain of a session, the turns between and after them are gone. */
export function droppedTurns({ session, turns, subject }: Timeline): RangeGap[] {
  const listed = new Set(turns.map(({ number }) => number));
  const later = Array.from({ length: session.lastNumber - subject.number }, (_, offset) => subject.number + 1 + offset);
  const turnNumber = later.find((number) => !listed.has(number));
  return turnNumber === undefined ? [] : [{ reason: 'record-missing', turnNumber }];
}

/** Whether a turn that stays, of any session, has recorded this very change. */
async function isExplained(history: History, { path, atMs, missing }: Trace): Promise<boolean> {
  const standing = turnsNaming(history, path).filter(({ status }) => status !== 'undone');
  if (!missing) return standing.some(({ startedAtMs, endedAtMs }) => startedAtMs <= atMs && atMs <= endedAtMs + 1);
  const { value: latest } = await changesIn(history, turnsNaming(history, path), path).next();
  return latest ? (latest.turn.status === 'undone' ? latest.file.before : latest.file.after).state === 'absent' : false;
}

/** The workspace as evidence: files that were written, or went missing, while a command of these turns may have run. */
export async function tracedMoves(
  { history, pool }: { history: History; pool: WorkerPool },
  { session: { workspace }, turns }: Timeline,
  passed: ResolvedTurn[],
  known: Move[],
): Promise<Move[]> {
  const spans = passed
    .filter(({ gaps }) => gaps.length > 0)
    .map(({ startedAtMs, endedAtMs }) => ({ startedAtMs, endedAtMs }));
  const [first] = spans;
  if (!first || workspace === null) return [];
  const earlier = turns.filter(
    (turn) => turn.startedAtMs < first.startedAtMs && turn.status !== 'undone' && !turn.abandoned,
  );
  const expected = [...statesOf(earlier, 'after')].flatMap(([path, { state }]) =>
    state === 'present' && relativeInside(workspace, path) ? path : [],
  );
  const covered = new Set(known.map(({ path }) => path));
  const moves: Move[] = [];
  for (const trace of await pool.tasks('restore').tracesIn(workspace, spans, expected)) {
    if (covered.has(trace.path) || (await isExplained(history, trace))) continue;
    const target = { state: 'unknown', reason: 'not-recorded' } as const;
    const times = { targetAtMs: first.startedAtMs, leftAtMs: trace.atMs };
    moves.push({ path: trace.path, target, ...times, left: [], hops: [], aside: 'unrecorded' });
  }
  return moves;
}
