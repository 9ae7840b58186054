import { join } from 'node:path';
import { and, eq, ne, notInArray, or, sql } from 'drizzle-orm';
import type { StateDb } from '../db/state-db.ts';
import { upsertInto } from '../db/upsert.ts';
import { contentIdsOf } from '../domain/sides.ts';
import type { WorkerPool } from '../workers/pool.ts';
import { type Hold, unheld, type VaultObject } from './holds.ts';
import type { VaultCheck, VaultPlace } from './objects.ts';
import { Passages } from './passages.ts';
import { SAVED_VERSION, SavedChanges, SavedHeading, type SavedTurn } from './saved-turn.ts';
import { declinedPins, pins, savedPassages, savedTurns } from './tables.ts';

const PIN = '';

export interface PinFields {
  name: string;
  note: string;
  createdAtMs: number;
}

/** What an operation that can still be reversed needs. */
export interface Needs {
  id: string;
  contentIds: string[];
  /** The turns that reversing it would pin again. */
  unpinnedIds: string[];
}

export interface SavedCopy extends Pick<SavedTurn, 'heading' | 'changes'> {
  isPin: boolean;
}

export type PinnedTurn = Pick<SavedTurn, 'checkpointId' | 'digest' | 'heading'>;

const isPinsCopy = and(eq(savedTurns.checkpointId, pins.checkpointId), eq(savedTurns.operationId, PIN));

function prepareStatements(state: StateDb) {
  const id = sql.placeholder('id');
  const { name, note, createdAtMs } = pins;
  return {
    findCopies: state
      .select()
      .from(savedTurns)
      .where(eq(savedTurns.checkpointId, id))
      .orderBy(ne(savedTurns.operationId, PIN), savedTurns.savedAtMs)
      .prepare(),
    putCopy: upsertInto(state, savedTurns, [savedTurns.checkpointId, savedTurns.operationId]),
    findPin: state.select({ name, note, createdAtMs }).from(pins).where(eq(pins.checkpointId, id)).prepare(),
    putPin: upsertInto(state, pins, [pins.checkpointId]),
    dropPin: state.delete(pins).where(eq(pins.checkpointId, id)).prepare(),
    decline: upsertInto(state, declinedPins, [declinedPins.checkpointId]),
    undecline: state.delete(declinedPins).where(eq(declinedPins.checkpointId, id)).prepare(),
  };
}

/** Our saved copies: the objects, the turns that they belong to, and the pins. */
export class Vault {
  readonly place: VaultPlace;
  readonly passages: Passages;
  private readonly statements;

  constructor(
    dataDir: string,
    private readonly state: StateDb,
    private readonly pool: WorkerPool,
    private readonly now: () => number,
  ) {
    this.place = { dir: join(dataDir, 'vault') };
    this.passages = new Passages(state);
    this.statements = prepareStatements(state);
  }

  read(contentId: string): Promise<Uint8Array | null> {
    return this.tasks.readObject(this.place, contentId);
  }

  /** The pin's first, and then those nearest in time to the turn. */
  copiesOf(checkpointId: string): SavedCopy[] {
    return this.statements.findCopies.all({ id: checkpointId }).flatMap((row) => {
      const [heading, changes] = [SavedHeading.safeParse(row.heading).data, SavedChanges.safeParse(row.changes).data];
      const isReadable = row.version === SAVED_VERSION && heading && changes;
      return isReadable ? { heading, changes, isPin: row.operationId === PIN } : [];
    });
  }

  /** Call it once the objects are durable. Without an operation these are pins' copies, and replace earlier ones. */
  save(turns: SavedTurn[], operationId = PIN): void {
    this.state.transaction(() => {
      for (const turn of turns) {
        const [heading, changes] = [SavedHeading.parse(turn.heading), SavedChanges.parse(turn.changes)];
        const contentIds = contentIdsOf(changes.files);
        this.statements.putCopy({
          ...turn,
          heading,
          changes,
          contentIds,
          operationId,
          version: SAVED_VERSION,
          savedAtMs: this.now(),
        });
      }
    });
  }

  pinOf(checkpointId: string): PinFields | null {
    return this.statements.findPin.get({ id: checkpointId }) ?? null;
  }

  /** Null unpins. */
  setPin(checkpointId: string, sessionId: string, fields: PinFields | null): void {
    const { putPin, dropPin, decline, undecline } = this.statements;
    if (fields) {
      putPin({ checkpointId, sessionId, ...fields });
      undecline.run({ id: checkpointId });
    } else {
      dropPin.run({ id: checkpointId });
      decline({ checkpointId });
    }
  }

  unpinnedIds(): Set<string> {
    return new Set(
      this.state
        .select()
        .from(declinedPins)
        .all()
        .map((row) => row.checkpointId),
    );
  }

  /** The one saved last comes last. */
  pinnedIn(sessionId: string): PinnedTurn[] {
    const { checkpointId, digest, heading, savedAtMs } = savedTurns;
    return this.state
      .select({ checkpointId, digest, heading })
      .from(pins)
      .innerJoin(savedTurns, isPinsCopy)
      .where(eq(pins.sessionId, sessionId))
      .orderBy(savedAtMs)
      .all()
      .flatMap((row) => {
        const parsed = SavedHeading.safeParse(row.heading).data;
        return parsed ? { ...row, heading: parsed } : [];
      });
  }

  pinnedSessionIds(): string[] {
    return this.state
      .selectDistinct({ id: pins.sessionId })
      .from(pins)
      .all()
      .map((row) => row.id);
  }

  sessionsLackingPassages(): string[] {
    return this.state
      .selectDistinct({ id: pins.sessionId })
      .from(pins)
      .where(notInArray(pins.checkpointId, this.state.select({ id: savedPassages.checkpointId }).from(savedPassages)))
      .all()
      .map((row) => row.id);
  }

  pinnedRoots(): string[] {
    const headings = this.pinnedSessionIds().flatMap((id) => this.pinnedIn(id).slice(-1));
    return [...new Set(headings.map(({ heading }) => heading.root))];
  }

  /** The pins that have a name or a note. */
  wordedPins(): (PinFields & { checkpointId: string })[] {
    return this.state
      .select()
      .from(pins)
      .where(or(ne(pins.name, ''), ne(pins.note, '')))
      .all();
  }

  holds(operations: Needs[]): Hold[] {
    return this.sort(operations).holds;
  }

  objects(): Promise<VaultObject[]> {
    return this.tasks.listObjects(this.place);
  }

  check(): Promise<VaultCheck> {
    return this.tasks.checkObjects(this.place);
  }

  /** Deletes, for good, what neither a pin nor one of these operations holds. */
  async collect(operations: Needs[]): Promise<void> {
    const { holds, unneeded, unneededPassages } = this.sort(operations);
    this.state.transaction(() => {
      this.passages.remove(unneededPassages);
      for (const { checkpointId, operationId } of unneeded) {
        const own = and(eq(savedTurns.checkpointId, checkpointId), eq(savedTurns.operationId, operationId));
        this.state.delete(savedTurns).where(own).run();
      }
    });
    await this.tasks.removeObjects(unheld(await this.objects(), holds));
  }

  private get tasks() {
    return this.pool.tasks('vault');
  }

  /** Tells the saved turns that something holds from those that nothing does. */
  private sort(operations: Needs[]) {
    const { checkpointId, operationId, contentIds } = savedTurns;
    const rows = this.state
      .select({ checkpointId, operationId, contentIds, pinned: pins.checkpointId })
      .from(savedTurns)
      .leftJoin(pins, isPinsCopy)
      .all();
    const holds = operations.map(({ id, contentIds }): Hold => ({ by: 'operation', id, contentIds }));
    const standing = new Set(operations.map(({ id }) => id));
    const unpinners = new Map(operations.flatMap(({ id, unpinnedIds }) => unpinnedIds.map((turn) => [turn, id])));
    const unneeded: typeof rows = [];
    const { claim, unclaimed } = this.passages.claims();
    const withPassages = (row: (typeof rows)[number]): string[] =>
      row.contentIds.concat(row.operationId === PIN ? claim(row.checkpointId) : []);
    for (const row of rows)
      if (row.pinned) holds.push({ by: 'pin', id: row.checkpointId, contentIds: withPassages(row) });
    for (const row of rows.filter(({ pinned }) => !pinned)) {
      const holder = row.operationId === PIN ? unpinners.get(row.checkpointId) : row.operationId;
      if (holder && standing.has(holder)) holds.push({ by: 'operation', id: holder, contentIds: withPassages(row) });
      else unneeded.push(row);
    }
    return { holds, unneeded, unneededPassages: unclaimed() };
  }
}
