import { dirname, join } from 'node:path';
import type { MidTurn, SessionEntry, Store } from '../../store.ts';
import { lastWriteMs } from '../../support/file-stamps.ts';
import { isRecent } from '../../support/recent.ts';
import type { Place } from '../layout.ts';
import { subagentLogsIn } from '../transcript/subagents.ts';
import { lastStepOf } from './log-ending.ts';
import { isBelieved, openMarkers, readMarkers } from './markers.ts';
import { neighboursOf } from './neighbours.ts';

/** `shell` is idle with a command in the background, such as a dev server. */
const AT_REST = new Set(['idle', 'shell']);

/** A session's transcript, and then its subagents'. */
export function logsOf(root: string, sessionId: string, { transcript }: Place): string[] {
  if (!transcript) return [];
  const project = join(root, dirname(transcript));
  return [join(root, transcript), ...subagentLogsIn(project, sessionId).map((log) => join(project, log))];
}

/** The log that shows a turn under way. What came before the session was last at rest was cut short, and is over. */
export function logInMidTurn(logs: string[], nowMs: number, markedRestMs = 0): string | undefined {
  const [transcript] = logs;
  const fresh = logs.filter((log) => isRecent(lastWriteMs([log]), nowMs));
  if (!transcript || fresh.length === 0) return undefined;
  const own = lastStepOf(transcript);
  const restMs = Math.max(markedRestMs, own && !own.isMidTurn ? own.atMs : 0);
  // While a subagent works, the transcript that waits for it is not written to.
  return [transcript, ...fresh].find((log) => {
    const step = lastStepOf(log);
    return step?.isMidTurn && step.atMs > restMs;
  });
}

export function midTurnOf(store: Store, { nativeId, place }: SessionEntry<Place>, nowMs: number): MidTurn | null {
  const logs = logsOf(store.root, nativeId, place);
  const otherRoots = neighboursOf(store).map(({ root }) => root);
  const all = readMarkers(store.root, otherRoots);
  const markers = openMarkers(all, nativeId, lastWriteMs(logs), nowMs);
  // Whoever resumed it would have left a marker too.
  if (markers.length === 0 && all.killed.has(nativeId)) return null;
  const speaking = markers.filter((marker) => isBelieved(marker) && marker.status);
  const busy = speaking.find(({ status = '' }) => !AT_REST.has(status));
  if (busy) return { by: 'marker', file: busy.file, pid: busy.pid };
  const file = logInMidTurn(logs, nowMs, Math.max(0, ...speaking.map(({ writtenAtMs }) => writtenAtMs)));
  return file ? { by: 'log', file } : null;
}
