import { sql } from 'drizzle-orm';
import { checkpoints, sessions } from '../../db/index-schema.ts';

// Estimates of when the agent drops a turn. They are SQL, so that they can be asked of every turn at once.

const isOurs = sql`${checkpoints.vaultOnly} or ${checkpoints.snapshotted}`;
const byAge = sql`${checkpoints.startedAtMs} + ${sessions.turnAgeMs}`;
const laterTurns = sql`iif(${sessions.countsOnlyChanges},
  max(0, ${sessions.changedCount} - ${checkpoints.changeNumber}), ${sessions.lastNumber} - ${checkpoints.number})`;

/** A turn that the store calls cleaned can often still be read from its log, which goes with the session. */
export const expiresAtMs = sql<number | null>`iif(${isOurs}, null, iif(${checkpoints.cleaned},
  ${sessions.expiresAtMs}, coalesce(min(${sessions.expiresAtMs}, ${byAge}), ${sessions.expiresAtMs}, ${byAge})))`;

/** The agent's own pin flag shields a turn from its count limit. */
export const expiresInTurns = sql<number | null>`iif(
  ${isOurs} or ${checkpoints.cleaned} or ${checkpoints.flagged},
  null, max(0, ${sessions.keepsLast} - ${laterTurns}))`;
