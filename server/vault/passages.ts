import { eq, sql } from 'drizzle-orm';
import { z } from 'zod';
import type { StateDb } from '../db/state-db.ts';
import { upsertInto } from '../db/upsert.ts';
import { savedPassages } from './tables.ts';

const SavedFiles = z.array(
  z.object({ name: z.string(), contentId: z.string(), mtimeMs: z.number(), mode: z.number().optional() }),
);

/** One turn's part of a conversation, by the content ids of its rows and of the agent's files that they name. */
export interface SavedPassage {
  checkpointId: string;
  /** The checkpoint whose passage comes just before. */
  follows: string | null;
  turnId: string;
  contentId: string;
  files: z.infer<typeof SavedFiles>;
}

/** The conversations of pinned turns. A pin holds its own passage and all that lead up to it. */
export class Passages {
  private readonly findOne;
  private readonly put;

  constructor(private readonly state: StateDb) {
    this.findOne = state
      .select()
      .from(savedPassages)
      .where(eq(savedPassages.checkpointId, sql.placeholder('id')))
      .prepare();
    this.put = upsertInto(state, savedPassages, [savedPassages.checkpointId]);
  }

  find(checkpointId: string): SavedPassage | undefined {
    const row = this.findOne.get({ id: checkpointId });
    return row && { ...row, files: SavedFiles.safeParse(row.files).data ?? [] };
  }

  /** Oldest first. Empty unless the vault has all of them. */
  upTo(checkpointId: string): SavedPassage[] {
    const chain = new Map<string, SavedPassage>();
    for (let id: string | null = checkpointId; id !== null; ) {
      const passage = this.find(id);
      if (!passage || chain.has(id)) return [];
      chain.set(id, passage);
      id = passage.follows;
    }
    return [...chain.values()].reverse();
  }

  /** Call it once the objects are durable. A file that the agent has dropped since an earlier copy stays. */
  save(passages: SavedPassage[]): void {
    this.state.transaction(() => {
      for (const passage of passages) {
        const files = [...(this.find(passage.checkpointId)?.files ?? []), ...passage.files];
        this.put({ ...passage, files: [...new Map(files.map((file) => [file.name, file])).values()] });
      }
    });
  }

  /** `claim` gives the content ids on the way to a checkpoint that no earlier claim has taken. */
  claims(): { claim(checkpointId: string): string[]; unclaimed(): string[] } {
    const left = new Map(
      this.state
        .select()
        .from(savedPassages)
        .all()
        .map((row) => [row.checkpointId, row]),
    );
    function claim(checkpointId: string): string[] {
      const contentIds: string[] = [];
      for (let row = left.get(checkpointId); row; row = left.get(row.follows ?? '')) {
        left.delete(row.checkpointId);
        contentIds.push(row.contentId, ...(SavedFiles.safeParse(row.files).data ?? []).map((file) => file.contentId));
      }
      return contentIds;
    }
    return { claim, unclaimed: () => [...left.keys()] };
  }

  remove(checkpointIds: string[]): void {
    for (const id of checkpointIds) this.state.delete(savedPassages).where(eq(savedPassages.checkpointId, id)).run();
  }
}
