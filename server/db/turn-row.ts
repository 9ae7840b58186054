import { LIMITS } from '../../shared/limits.ts';
import type { CheckpointStatus } from '../../shared/model.ts';
import { checkpointIdOf, digestOf, storeIdOf } from '../domain/ids.ts';
import { mapPath } from '../domain/recorded-path.ts';
import { searchTextOf } from '../domain/search-terms.ts';
import type { ScannedTurn, Store } from '../stores/store.ts';

/** The two columns that together hold a scanned turn. */
export interface StoredTurn {
  prompt: string;
  turn: string;
}

/** A turn with all the hashing and serialising done, so that the thread that owns the index only inserts. */
export interface TurnRow extends StoredTurn {
  id: string;
  nativeId: string;
  digest: number;
  lineage: number | null;
  startedAtMs: number;
  status: CheckpointStatus;
  flagged: boolean;
  cleaned: boolean;
  remnant: boolean;
  snapshotted: boolean;
  standIn: boolean;
  inherited: boolean;
  commandCount: number;
  changeNumber: number;
  localPaths: string[];
  /** `localPaths` as JSON, where a mapping or snapshots make them differ from those in `turn`. */
  paths: string | null;
  searchText: string;
}

/** SQLite text cannot hold a lone surrogate. */
export const storableText = (text: string, maxChars: number): string => Buffer.from(text.slice(0, maxChars)).toString();

export function turnRowsOf(store: Store, sessionId: string, turns: readonly ScannedTurn[]): TurnRow[] {
  const storeId = storeIdOf(store);
  const mapping = JSON.stringify(store.pathMap);
  // An agent can repeat a row; the last reading of a turn stands, in the place of the first.
  const distinct = new Map(turns.map((turn) => [turn.nativeId, turn]));
  let changeNumber = 0;
  return [...distinct.values()].map(({ prompt: wholePrompt, ...rest }) => {
    const prompt = storableText(wholePrompt, LIMITS.promptChars);
    const commands = rest.commands.map((command) => command.slice(0, LIMITS.commandChars));
    const turn = JSON.stringify({ ...rest, commands });
    const snapshotted = (rest.span?.snapshots.length ?? 0) > 1;
    const localPaths = [
      ...new Set([...rest.paths, ...(rest.span?.paths ?? [])].map((path) => mapPath(store.pathMap, path))),
    ];
    if (localPaths.length > 0) changeNumber++;
    return {
      id: checkpointIdOf(sessionId, rest.nativeId),
      nativeId: rest.nativeId,
      digest: digestOf(mapping + changeNumber + prompt + turn),
      lineage: rest.lineage === undefined ? null : digestOf(storeId + rest.lineage),
      startedAtMs: Math.round(rest.startedAtMs) || 0,
      status: rest.status ?? 'active',
      flagged: rest.pinned ?? false,
      cleaned: Boolean(rest.cleaned) && !snapshotted,
      snapshotted,
      remnant: rest.remnant ?? false,
      standIn: rest.standIn ?? false,
      inherited: rest.inherited ?? false,
      commandCount: commands.length,
      changeNumber,
      localPaths,
      paths: store.pathMap.length > 0 || snapshotted ? JSON.stringify(localPaths) : null,
      searchText: searchTextOf([prompt, ...localPaths, ...commands]),
      prompt,
      turn,
    };
  });
}

export function scannedTurnOf(stored: StoredTurn): ScannedTurn {
  return { ...JSON.parse(stored.turn), prompt: stored.prompt };
}
