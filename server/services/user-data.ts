import { eq } from 'drizzle-orm';
import { union } from 'drizzle-orm/sqlite-core';
import type { StateDb } from '../db/state-db.ts';
import { attemptNotes, localTitles, sparedTurns, standings } from '../db/state-schema.ts';
import { upsertInto } from '../db/upsert.ts';
import type { Standing } from '../stores/parts.ts';

/** What the user has said of sessions and turns, pins aside. */
export class UserData {
  private readonly putStanding;

  constructor(private readonly state: StateDb) {
    this.putStanding = upsertInto(state, standings, [standings.checkpointId]);
  }

  /** Those with a title or a status. */
  sessionIds(): string[] {
    const withStatus = this.state.select({ id: standings.sessionId }).from(standings);
    const withTitle = this.state.select({ id: localTitles.sessionId }).from(localTitles);
    return union(withStatus, withTitle)
      .all()
      .map((row) => row.id);
  }

  titleOf(sessionId: string): string | undefined {
    return this.state.select().from(localTitles).where(eq(localTitles.sessionId, sessionId)).get()?.title;
  }

  /** An empty one brings back the agent's. */
  setTitle(sessionId: string, title: string): void {
    const replacing = { target: localTitles.sessionId, set: { title } };
    if (title === '') this.state.delete(localTitles).where(eq(localTitles.sessionId, sessionId)).run();
    else this.state.insert(localTitles).values({ sessionId, title }).onConflictDoUpdate(replacing).run();
  }

  noteOn(checkpointId: string): string {
    return this.state.select().from(attemptNotes).where(eq(attemptNotes.checkpointId, checkpointId)).get()?.note ?? '';
  }

  setNote(checkpointId: string, note: string): void {
    const replacing = { target: attemptNotes.checkpointId, set: { note } };
    if (note === '') this.state.delete(attemptNotes).where(eq(attemptNotes.checkpointId, checkpointId)).run();
    else this.state.insert(attemptNotes).values({ checkpointId, note }).onConflictDoUpdate(replacing).run();
  }

  standingsIn(sessionId: string): { checkpointId: string; standing: Standing }[] {
    return this.state.select().from(standings).where(eq(standings.sessionId, sessionId)).all();
  }

  setStanding(checkpointId: string, sessionId: string, standing: Standing): void {
    this.putStanding({ checkpointId, sessionId, standing });
  }

  /** The turns that the user has taken back from retention. */
  sparedIds(): Set<string> {
    return new Set(
      this.state
        .select()
        .from(sparedTurns)
        .all()
        .map((row) => row.checkpointId),
    );
  }

  setSpared(checkpointIds: string[], spared: boolean): void {
    for (const checkpointId of checkpointIds) {
      if (spared) this.state.insert(sparedTurns).values({ checkpointId }).onConflictDoNothing().run();
      else this.state.delete(sparedTurns).where(eq(sparedTurns.checkpointId, checkpointId)).run();
    }
  }
}
