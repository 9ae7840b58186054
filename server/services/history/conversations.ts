import { bySession, type KnownSession, type Turn } from '../../domain/turn.ts';
import { adapterFor } from '../../stores/registry.ts';
import type { Vault } from '../../vault/vault.ts';
import type { WorkerPool } from '../../workers/pool.ts';
import type { Conversation, LiveConversation } from '../../workers/tasks/continuing.ts';
import type { Turns } from './turns.ts';

/** What was said up to a turn: from its agent's store, or else from a pin. */
export class Conversations {
  constructor(
    private readonly turns: Turns,
    private readonly vault: Vault,
    private readonly pool: WorkerPool,
  ) {}

  upTo({ session, nativeId: turnId, id }: Pick<Turn, 'session' | 'nativeId' | 'id'>): Conversation {
    const { passages, place } = this.vault;
    return { source: session.source, turnId, live: this.live(session), saved: passages.upTo(id), vault: place };
  }

  /** Whether the vault lacks a conversation that it could have. */
  isUnkept({ id, session }: Turn): boolean {
    return adapterFor(session.source).continuing !== undefined && !this.vault.passages.find(id);
  }

  /** Copies to the vault all that continuing from these turns needs. */
  async keep(turns: Turn[]): Promise<void> {
    for (const [session, own] of bySession(turns)) {
      const live = adapterFor(session.source).continuing && this.live(session);
      if (!live) continue;
      const turnIds = own.map(({ nativeId }) => nativeId);
      const tasks = this.pool.tasks('continuing');
      this.vault.passages.save(await tasks.keepPassages(live, session.id, turnIds, this.vault.place));
    }
  }

  private live(session: KnownSession): LiveConversation | undefined {
    const { store, entry } = session;
    if (!store || entry === null) return undefined;
    return {
      store,
      entryJson: entry,
      turns: this.turns.of(session).flatMap((turn) => (turn.inStore ? turn.scan : [])),
    };
  }
}
