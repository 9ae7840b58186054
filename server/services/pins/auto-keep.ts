import { eq, inArray } from 'drizzle-orm';
import { KeepRules } from '../../../shared/api/pins.ts';
import type { ServerEvent } from '../../../shared/api/status.ts';
import { sessions } from '../../db/index-schema.ts';
import { declinedPins, pins, savedTurns } from '../../db/state-schema.ts';
import type { Core } from '../core.ts';
import type { Operations } from '../operations/operations.ts';
import type { Setting } from '../settings.ts';
import { splitByEncryption } from './copying.ts';

export const KEEP_RULES: Setting<KeepRules> = { key: 'keep-rules', schema: KeepRules, fallback: { workspaces: [] } };

/** An agent at work changes its session every few seconds, and one copy per burst is enough. */
const SETTLE_MS = 2000;

/**
 * Pins what appears in the chosen workspaces, and copies again any pinned turn that its agent has added to.
 * It writes only to the data folder: no agent's flag, and nothing that an agent had encrypted.
 */
export class AutoKeep {
  private changed: Set<string> | 'all' = 'all';
  private timer: NodeJS.Timeout | undefined;
  private stopped = false;

  constructor(
    private readonly core: Core,
    private readonly operations: Operations,
  ) {}

  /** Returns the function that stops it. */
  start(): () => void {
    const unsubscribe = this.core.events.subscribe((event) => this.notice(event));
    this.schedule();
    return () => {
      this.stopped = true;
      unsubscribe();
      clearTimeout(this.timer);
    };
  }

  private notice(event: ServerEvent): void {
    if (event.topic !== 'history' && event.topic !== 'settings') return;
    const sessionIds = event.topic === 'history' ? event.sessionIds : undefined;
    if (!sessionIds) this.changed = 'all';
    else if (this.changed !== 'all') for (const id of sessionIds) this.changed.add(id);
    this.schedule();
  }

  private schedule(): void {
    if (this.stopped) return;
    this.timer ??= setTimeout(async () => {
      if (!this.core.indexer.indexing) await this.catchUp().catch(this.core.events.reportFailure);
      this.timer = undefined;
      if (this.changed === 'all' || this.changed.size > 0) this.schedule();
    }, SETTLE_MS).unref();
  }

  private async catchUp(): Promise<void> {
    const { index, state, settings, events } = this.core;
    const { changed } = this;
    this.changed = new Set();
    const chosen = inArray(sessions.workspace, settings.get(KEEP_RULES).workspaces);
    const kept = index.select({ id: sessions.id }).from(sessions).where(chosen).all();
    const withPins = state.selectDistinct({ id: pins.sessionId }).from(pins).all();
    for (const id of new Set([...kept, ...withPins].map((session) => session.id))) {
      if (this.stopped) return;
      if (changed !== 'all' && !changed.has(id)) continue;
      await this.operations.exclusively(() => this.keep(id)).catch(events.reportFailure);
    }
  }

  private async keep(sessionId: string): Promise<void> {
    const { index, state, settings, checkpoints, resolver, indexer, events, now } = this.core;
    const session = index.select().from(sessions).where(eq(sessions.id, sessionId)).get();
    if (!session?.visible || session.entry === null) return;
    const { checkpointId, digest } = savedTurns;
    const own = eq(savedTurns.sessionId, sessionId);
    const saved = state.select({ checkpointId, digest }).from(savedTurns).where(own).all();
    const digests = new Map(saved.map((turn) => [turn.checkpointId, turn.digest]));
    const rows = checkpoints.rowsOf(sessionId).filter((row) => !row.vaultOnly);
    const grown = rows.filter((row) => row.copied && digests.get(row.id) !== row.digest);
    const isChosen = settings.get(KEEP_RULES).workspaces.includes(session.workspace ?? '');
    const wanted = rows.filter((row) => isChosen && !row.copied && !this.wasUnpinned(row.id));
    const { plain } = await splitByEncryption(
      this.core,
      wanted.map((row) => ({ row, session })),
    );
    if (grown.length + plain.length === 0) return;
    await resolver.saveTurns(session, [...grown, ...plain.map(({ row }) => row)]);
    state.transaction(() => {
      for (const { row } of plain) {
        state.insert(pins).values({ checkpointId: row.id, sessionId, createdAtMs: now() }).onConflictDoNothing().run();
      }
    });
    indexer.applyUserData([sessionId]);
    events.emit({ topic: 'operations' });
  }

  private wasUnpinned(checkpointId: string): boolean {
    const own = eq(declinedPins.checkpointId, checkpointId);
    return this.core.state.select().from(declinedPins).where(own).get() !== undefined;
  }
}
