import { type AgentUsage, NO_WORKSPACE, SessionUsage } from '../../../shared/api/storage.ts';
import type { Holding } from '../../workers/measuring/folder-usage.ts';
import type { Sessions } from '../history/sessions.ts';
import type { Measurement } from './meter.ts';

/** A holding, with its owners as the index knows them. */
export interface Entry {
  agent: AgentUsage;
  holding: Holding;
  owners: SessionUsage[];
  /** The one session that holds it, if no other does. */
  holder?: SessionUsage;
  workspace: string | null;
}

/** A measurement joined with the sessions. */
export interface Ledger {
  entries: Entry[];
  accounts: Map<string, SessionUsage>;
}

export function ledgerOf(sessions: Sessions, measurement: Measurement | undefined): Ledger {
  const ledger: Ledger = { entries: [], accounts: new Map() };
  for (const { summary: agent, holdings } of measurement?.agents ?? []) {
    // Several sources can have recorded one conversation, whose log then counts for one of them.
    const byNativeId = new Map<string, SessionUsage[]>();
    const isOurs = agent.sources.length === 0;
    for (const session of isOurs
      ? sessions.inStores().filter(({ isKept }) => isKept)
      : sessions.inStores({ root: agent.root })) {
      const { id, nativeId } = session;
      const place = { agent: agent.id, workspace: session.workspaceId ?? NO_WORKSPACE, session: id };
      const account =
        ledger.accounts.get(id) ??
        SessionUsage.parse({ ...session, place, ownBytes: 0, checkpointBytes: 0, sharedBytes: 0 });
      ledger.accounts.set(id, account);
      byNativeId.set(nativeId, [...(byNativeId.get(nativeId) ?? []), account]);
    }
    for (const holding of holdings) {
      const owners = holding.owners.flatMap((owner) => {
        const recorded = byNativeId.get(owner) ?? [];
        return recorded.find((account) => account.source === holding.source) ?? recorded[0] ?? [];
      });
      ledger.entries.push(post(agent, holding, owners));
    }
  }
  return ledger;
}

function post(agent: AgentUsage, holding: Holding, owners: SessionUsage[]): Entry {
  const [first] = owners;
  const holder = holding.owners.length === 1 && !holding.linkedElsewhere ? first : undefined;
  if (holder) {
    holder.ownBytes += holding.sizeBytes;
    if (holding.category === 'checkpoints') holder.checkpointBytes += holding.sizeBytes;
  } else for (const owner of owners) owner.sharedBytes += holding.sizeBytes;
  const inOneWorkspace = first && owners.every((owner) => owner.workspace === first.workspace);
  return { agent, holding, owners, holder, workspace: (inOneWorkspace ? first.workspace : holding.workspace) ?? null };
}
