import { undone } from '../../domain/restore/chain.ts';
import { movesBack, unclaimedMoves } from '../../domain/restore/moves.ts';
import type { Intent } from './intent.ts';
import { knownGaps } from './left-behind.ts';
import type { Timeline } from './timeline.ts';

/** Takes back every turn of a widened timeline from its subject on, or after it. */
export function intendWorkspace({ session, turns, subject }: Timeline, action: 'rewind' | 'revert'): Intent {
  const range = turns.slice(turns.indexOf(subject) + Number(action === 'revert'));
  const moved = range.filter(({ status, files }) => status !== 'undone' && files.size > 0);
  const moves = movesBack({ moved, settled: [] }, { start: undefined, history: turns, strict: false });
  return {
    folder: session.workspace,
    moves: [...moves, ...unclaimedMoves(range, moves, false)],
    refusals: [],
    standings: moved.filter(({ status }) => status !== 'open').map((turn) => ({ turn, standing: undone(turn) })),
    ...{ range, passed: range, gaps: knownGaps(range), sources: range, known: turns, inWorkspace: true },
  };
}
