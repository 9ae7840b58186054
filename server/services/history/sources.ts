import type { FileChange } from '../../../shared/model.ts';
import type { Reading } from '../../domain/readings.ts';
import type { KnownSession, Turn } from '../../domain/turn.ts';
import type { SavedCopy, Vault } from '../../vault/vault.ts';
import type { WorkerPool } from '../../workers/pool.ts';
import type { Found, Wanted } from '../../workers/tasks/contents.ts';

import { breathing } from '../breathing.ts';

/** Somewhere that knows what turns changed. It gives paths as they were recorded. */
export interface SideSource {
  /** For each turn, what it has on it. `weaker` is what the sources after it have. It may stop once `budgetMs` is used up. */
  read(session: KnownSession, turns: Turn[], given: { weaker: Reading[][]; budgetMs?: number }): Promise<Reading[][]>;
  /** The bytes of sides that it gave. Left out by the vault, whose objects are read by their ids. */
  fetch?(session: KnownSession, turns: Turn[], wanted: Wanted): Promise<Found>;
}

export function storeSource(pool: WorkerPool): SideSource {
  const tasks = () => pool.tasks('contents');
  const scansOf = (turns: Turn[]) => turns.filter((turn) => turn.inStore).map((turn) => turn.scan);
  return {
    async read({ store, entry }, turns, { budgetMs }) {
      const scans = scansOf(turns);
      if (!store || entry === null || scans.length === 0) return turns.map(() => []);
      const readings = await tasks().readTurns({ store, entryJson: entry }, scans, budgetMs);
      const byScan = new Map(readings.map((reading, position) => [scans[position], reading]));
      const unreached = turns.findIndex((turn) => turn.inStore && !byScan.has(turn.scan));
      return turns.slice(0, unreached < 0 ? undefined : unreached).map(({ scan }) => [byScan.get(scan) ?? []].flat());
    },
    async fetch({ store, entry }, turns, wanted) {
      return store && entry !== null
        ? tasks().fetchFromTurns({ store, entryJson: entry }, scansOf(turns), wanted)
        : new Map();
    },
  };
}

function readingOf({ heading, changes, isPin }: SavedCopy, turn: Turn): Reading {
  // A copy taken while the turn was still going is out of date, not surer.
  const wentOn = heading.turn.endedAtMs > 0 && heading.turn.endedAtMs < turn.endedAtMs;
  const files = changes.files.map(({ after, ...file }): FileChange => {
    const early =
      wentOn &&
      after.state !== 'unknown' &&
      ({ ...after, certainty: 'inferred', reason: 'last-known-content' } as const);
    return { ...file, after: early || after, displayPath: file.path, sensitive: false };
  });
  if (!isPin || wentOn) return { files };
  const covered = new Set(heading.turn.paths.map(turn.session.localPath));
  const assumed = turn.inStore
    ? undefined
    : turn.commands.map((command) => ({ reason: 'unknown-command' as const, command }));
  return { files, gaps: changes.gaps ?? assumed, covers: (path) => covered.has(path) };
}

export function vaultSource(vault: Vault): SideSource {
  return {
    async read(_, turns) {
      const readings: Reading[][] = [];
      for await (const turn of breathing(turns))
        readings.push(vault.copiesOf(turn.id).map((copy) => readingOf(copy, turn)));
      return readings;
    },
  };
}
