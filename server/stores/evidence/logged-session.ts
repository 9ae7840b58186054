import type { RecordedSide, SessionReader, Store } from '../store.ts';
import { Evidence, NEIGHBOURS } from './evidence.ts';
import type { TurnLog } from './turn-log.ts';

/** A session whose log is all that its adapter has to hand over. */
export interface LoggedSession {
  /** By native id. */
  turns: Map<string, TurnLog>;
  /** The turns of other sessions in the workspace that are worth a look. */
  near?(turn: TurnLog): TurnLog[];
}

const UNREADABLE: RecordedSide = { state: 'unknown', reason: 'unreadable' };

export function readerOf(store: Store, { turns, near }: LoggedSession): SessionReader {
  const evidence = new Evidence(store, {
    around(turn) {
      const line = [...turns.values(), ...(near?.(turn) ?? [])].sort((a, b) => a.startedAtMs - b.startedAtMs);
      const index = line.indexOf(turn);
      return {
        earlier: line.slice(Math.max(index - NEIGHBOURS, 0), index).reverse(),
        later: line.slice(index + 1, index + 1 + NEIGHBOURS),
      };
    },
    isEditedElsewhere: (path, fromMs, toMs) =>
      [...turns.values()]
        .filter(({ startedAtMs, endedAtMs }) => startedAtMs <= toMs && endedAtMs >= fromMs)
        .flatMap((turn) => near?.(turn) ?? [])
        .some((other) => other.paths.includes(path) && other.startedAtMs <= toMs && other.endedAtMs >= fromMs),
  });
  return {
    async *changes({ nativeId, paths }, wants) {
      const turn = turns.get(nativeId);
      if (turn) yield* evidence.changes(turn, wants);
      else for (const path of paths.filter(wants)) yield { path, before: UNREADABLE, after: UNREADABLE };
    },
    async gaps({ nativeId }) {
      const turn = turns.get(nativeId);
      return turn ? evidence.gaps(turn) : [{ reason: 'record-missing' }];
    },
    close: () => evidence.close(),
  };
}
