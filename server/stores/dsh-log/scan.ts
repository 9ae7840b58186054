import type { SessionLog } from '../dsh/session-log.ts';
import type { LogPlace } from '../dsh/sessions.ts';
import { describeSession, readTranscript, scanTurns } from '../dsh/transcript.ts';
import type { Scan, SessionEntry, Store } from '../store.ts';

/** The reader reads the log afresh. The next turn often shows what this one left, so its end calls for a new answer. */
export interface LogLocator {
  nextEndedAtMs: number | null;
}

export async function scanLog(
  store: Store,
  entry: SessionEntry<LogPlace>,
  previous?: Scan<SessionLog[], LogLocator>,
): Promise<Scan<SessionLog[], LogLocator>> {
  const transcript = await readTranscript(entry.place, previous?.cursor);
  const turns = await scanTurns<LogLocator>(entry.nativeId, transcript, [], (number, logged) => {
    const next = transcript.turns.get(number + 1);
    return {
      paths: [...new Set([...(logged?.writes.map(({ path }) => path) ?? []), ...(logged?.subagentPaths ?? [])])],
      locator: { nextEndedAtMs: next?.ending ? next.endedAtMs : null },
    };
  });
  const { problems, logs } = transcript;
  const isSession = turns.length > 0 || problems.length > 0;
  const session = isSession ? describeSession(store, entry, transcript, turns, undefined) : null;
  return { session, turns, problems, cursor: logs };
}
