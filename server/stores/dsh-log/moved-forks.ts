import type { LogPlace } from '../dsh/sessions.ts';
import type { ScannedTurn, SessionEntry } from '../store.ts';
import type { StoreAdapter } from '../store-adapter.ts';
import { openLog } from './reader.ts';
import { scanLog } from './scan.ts';

const ranElsewhere = ({ inherited, startedAtMs }: ScannedTurn, { place }: SessionEntry<LogPlace>): boolean =>
  inherited === true && startedAtMs <= (place.movedAtMs ?? -Infinity);

/** A plugin's records name the folder that a turn ran in. So a copy in a new folder replays those turns from its log. */
export function replayingMovedForks<Place extends LogPlace, Cursor, Locator>({
  scan,
  open,
}: Pick<StoreAdapter<Place, Cursor, Locator>, 'scan' | 'open'>): Pick<
  StoreAdapter<Place, Cursor, Locator>,
  'scan' | 'open'
> {
  return {
    async scan(store, entry, previous) {
      const scanned = await scan(store, entry, previous);
      if (entry.place.movedAtMs === undefined) return scanned;
      const logged = new Map((await scanLog(store, entry)).turns.map((turn) => [turn.nativeId, turn]));
      const turns = scanned.turns.map((turn) => {
        const replayed = ranElsewhere(turn, entry) && logged.get(turn.nativeId);
        return replayed ? { ...replayed, locator: turn.locator } : turn;
      });
      return { ...scanned, turns };
    },
    async open(store, entry) {
      const own = await open(store, entry);
      if (entry.place.movedAtMs === undefined) return own;
      const log = await openLog(store, entry);
      const readerOf = (turn: ScannedTurn) => (ranElsewhere(turn, entry) ? log : own);
      return {
        changes: (turn, wants) => readerOf(turn).changes(turn, wants),
        gaps: async (turn) => (await readerOf(turn).gaps?.(turn)) ?? [],
        async close() {
          await Promise.all([own.close(), log.close()]);
        },
      };
    },
  };
}
