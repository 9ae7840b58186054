import { readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import { DAY_MS } from '../../../../shared/expiry.ts';
import { codeOf } from '../../../domain/system-error.ts';
import { listFolder, readJson, readText } from '../../support/disk.ts';
import { lastWriteMs } from '../../support/file-stamps.ts';
import { processStartMs } from '../../support/process-start.ts';

/** The oldest version that is known to leave a marker while it runs. */
export const MARKS_SINCE = '2.1.90';
/** A marker that cannot be tied to its process is dropped after this much silence. */
const UNPROVEN_MS = 3 * DAY_MS;
const START_SLACK_MS = 60_000;

const MarkerFile = z.object({
  pid: z.int().positive(),
  sessionId: z.string(),
  startedAt: z.number().optional().catch(undefined),
  procStart: z.coerce.string().optional(),
  pidDomain: z.string().optional(),
  status: z.string().optional(),
});
type MarkerFile = z.infer<typeof MarkerFile>;

/** `proven`: its writer lives. `unproven`: some process has that id. `unseen`: it ran in a container or elsewhere. */
type Writer = 'proven' | 'unproven' | 'unseen';

export interface Marker {
  file: string;
  pid: number;
  status: string | undefined;
  writtenAtMs: number;
  writer: Writer;
}

export interface Markers {
  bySession: Map<string, Marker[]>;
  /** The sessions of which a killed process has left its marker. */
  killed: Set<string>;
  /** False where the agent writes no markers, or one could not be read. A recent write then counts as running. */
  isComplete: boolean;
}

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

const starts = new LRUCache<string, { atMs: number | undefined }>({ max: 1000, ttl: 10 * 60_000 });

/** Whether the process that has the id now is the one that wrote the marker. Undefined where that cannot be told. */
function isSameProcess({ pid, procStart, startedAt }: MarkerFile): boolean | undefined {
  if (process.platform === 'linux') {
    const stat = readText(`/proc/${pid}/stat`);
    if (!procStart || stat.state !== 'ok') return undefined;
    // The start time is field 22. Field 2 is the name, which may hold spaces.
    return stat.value.slice(stat.value.lastIndexOf(')') + 2).split(' ')[19] === procStart;
  }
  if (startedAt === undefined) return undefined;
  const key = `${pid} ${startedAt}`;
  if (!starts.has(key)) starts.set(key, { atMs: processStartMs(pid) });
  const atMs = starts.get(key)?.atMs;
  return atMs === undefined ? undefined : atMs <= startedAt + START_SLACK_MS;
}

/** Undefined once it is gone. A marker outlives a killed process, and its process id may since have gone to another. */
function writerOf(marker: MarkerFile): Writer | undefined {
  if (marker.pidDomain && !isOwnDomain(marker.pidDomain)) return 'unseen';
  try {
    process.kill(marker.pid, 0);
  } catch (error) {
    if (codeOf(error) !== 'EPERM') return undefined;
  }
  const isSame = isSameProcess(marker);
  if (isSame === undefined) return 'unproven';
  return isSame ? 'proven' : undefined;
}

/** The markers of a config folder, and of those that share its sessions. */
export function readMarkers(root: string, otherRoots: string[]): Markers {
  const markers: Markers = { bySession: new Map(), killed: new Set(), isComplete: true };
  for (const each of [root, ...otherRoots]) {
    const folder = join(each, 'sessions');
    const listed = listFolder(folder);
    if (each === root && listed.state !== 'ok') markers.isComplete = false;
    for (const entry of listed.state === 'ok' ? listed.value : []) {
      if (!entry.isFile() || !entry.name.endsWith('.json')) continue;
      const file = join(folder, entry.name);
      const read = readJson(file, MarkerFile);
      if (read.state === 'failed') markers.isComplete = false;
      const writer = read.state === 'ok' && writerOf(read.value);
      if (read.state === 'ok' && !writer) markers.killed.add(read.value.sessionId);
      if (!writer) continue;
      const { sessionId, pid, status } = read.value;
      const marker = { file, pid, status, writer, writtenAtMs: lastWriteMs([file]) };
      markers.bySession.set(sessionId, [...(markers.bySession.get(sessionId) ?? []), marker]);
    }
  }
  return markers;
}

/** The markers of processes that may still have a session open. `activeAtMs` is the session's last write. */
export function openMarkers({ bySession }: Markers, sessionId: string, activeAtMs: number, nowMs: number): Marker[] {
  return (bySession.get(sessionId) ?? []).filter(
    ({ writer, writtenAtMs }) => writer === 'proven' || nowMs - Math.max(writtenAtMs, activeAtMs) < UNPROVEN_MS,
  );
}

/** Nothing here shows whether a process in a container has died, so its word does not count. */
export const isBelieved = ({ writer }: Marker): boolean => writer !== 'unseen';
