import { readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { codeOf } from '../../domain/system-error.ts';
import type { SessionEntry, Store } from '../store.ts';
import { readBefore } from '../support/byte-range.ts';
import { listFolder, readJson, readText, statFile } from '../support/disk.ts';
import { fieldsOf, parseJson } from '../support/json-fields.ts';
import { factOf } from './facts.ts';
import type { Place } from './layout.ts';

/** The oldest version that is known to leave a marker while it runs. */
export const MARKS_SINCE = '2.1.90';
const RECENT_WRITE_MS = 10 * 60_000;
const ENDING_BYTES = 1 << 20;

const Marker = z.object({
  pid: z.int().positive(),
  sessionId: z.string(),
  procStart: z.coerce.string().optional(),
  pidDomain: z.string().optional(),
  status: z.string().optional(),
});
type Marker = z.infer<typeof Marker>;

export interface Markers {
  bySession: Map<string, Marker>;
  /** False where the agent writes no markers, or one could not be read. A recent write then counts as running. */
  isComplete: boolean;
}

/** A time far in the future comes from a wrong clock, and does not keep a session running until then. */
export const isRecent = (atMs: number | undefined, nowMs: number): boolean =>
  atMs !== undefined && Math.abs(nowMs - atMs) < RECENT_WRITE_MS;

/** Whether process ids in that domain are the ones that this process sees. */
function isOwnDomain(domain: string): boolean {
  if (process.platform !== 'linux') return !domain.startsWith('linux:');
  const machineId = readText('/etc/machine-id');
  const machine = machineId.state === 'ok' ? machineId.value.trim() : '';
  try {
    return domain.startsWith(`linux:${machine}`) && domain.endsWith(readlinkSync('/proc/self/ns/pid'));
  } catch {
    return false;
  }
}

/** A marker outlives a killed process, and its process id may since have gone to another. */
function isAlive({ pid, procStart, pidDomain }: Marker): boolean {
  if (pidDomain && !isOwnDomain(pidDomain)) return true;
  try {
    process.kill(pid, 0);
  } catch (error) {
    if (codeOf(error) !== 'EPERM') return false;
  }
  const stat = readText(`/proc/${pid}/stat`);
  if (!procStart || stat.state !== 'ok') return true;
  // The start time is field 22. Field 2 is the name, which may hold spaces.
  return stat.value.slice(stat.value.lastIndexOf(')') + 2).split(' ')[19] === procStart;
}

export function readMarkers(root: string): Markers {
  const folder = join(root, 'sessions');
  const listed = listFolder(folder);
  const markers: Markers = { bySession: new Map(), isComplete: listed.state === 'ok' };
  for (const entry of listed.state === 'ok' ? listed.value : []) {
    if (!entry.isFile() || !entry.name.endsWith('.json')) continue;
    const marker = readJson(join(folder, entry.name), Marker);
    if (marker.state === 'failed') markers.isComplete = false;
    if (marker.state !== 'ok' || !isAlive(marker.value)) continue;
    // Of two processes in one session, the busy one counts.
    const { sessionId } = marker.value;
    if (markers.bySession.get(sessionId)?.status !== 'busy') markers.bySession.set(sessionId, marker.value);
  }
  return markers;
}

function endsMidTurn(file: string): boolean {
  const stat = statFile(file);
  if (stat.state !== 'ok' || !stat.value.isFile()) return false;
  for (const line of readBefore(file, stat.value.size, ENDING_BYTES).toString().split('\n').reverse()) {
    const row = fieldsOf(parseJson(line.trim()));
    const fact = factOf(row, [0, 0]);
    if (row.subtype === 'turn_duration' || fact?.type === 'interrupted') return false;
    if (fact?.type === 'prompt') return fact.role !== 'command';
    if (fact?.type === 'result') return true;
    if (fact?.type === 'reply') {
      const { content, stop_reason } = fieldsOf(row.message);
      return stop_reason === 'tool_use' || (Array.isArray(content) && fieldsOf(content.at(-1)).type !== 'text');
    }
  }
  return stat.value.size > ENDING_BYTES;
}

export function isMidTurn(store: Store, { nativeId, place }: SessionEntry<Place>): boolean {
  const status = readMarkers(store.root).bySession.get(nativeId)?.status;
  if (status) return status !== 'idle';
  return place.transcript !== undefined && endsMidTurn(join(store.root, place.transcript));
}
