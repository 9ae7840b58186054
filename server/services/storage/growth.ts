import { sql } from 'drizzle-orm';
import type { AgentUsage, StorageDay } from '../../../shared/api/storage.ts';
import type { StateDb } from '../../db/state-db.ts';
import { storageHistory } from '../../db/state-schema.ts';
import { localDayOf } from '../../domain/local-day.ts';
import { isOutOfSpace } from '../../domain/system-error.ts';

interface Measurement {
  atMs: number;
  agents: { summary: AgentUsage; bytesByHour: Iterable<[number, number]> }[];
  vaultBytes: number;
  trashBytes: number;
}

/** How far back the files' own dates fill in for measurements that were never taken. */
const ESTIMATED_DAYS = 30;

function estimatedDays({ atMs, agents }: Measurement, firstMeasured: string): StorageDay[] {
  const days: StorageDay[] = [];
  for (let ago = ESTIMATED_DAYS; ago > 0; ago--) {
    const end = new Date(atMs);
    end.setHours(24 * (1 - ago), 0, 0, 0);
    const day = localDayOf(end.getTime() - 1);
    if (day >= firstMeasured) break;
    const bytes: Record<string, number> = {};
    for (const { summary, bytesByHour } of agents) {
      for (const [hour, sizeBytes] of bytesByHour) {
        if (hour < end.getTime()) bytes[summary.name] = (bytes[summary.name] ?? 0) + sizeBytes;
      }
    }
    if (Object.keys(bytes).length > 0) days.push({ day, bytes, estimated: true });
  }
  return days;
}

/** How the figures went, day by day. */
export class Growth {
  constructor(private readonly state: StateDb) {}

  record({ atMs, agents, vaultBytes, trashBytes }: Measurement): void {
    const bytes: Record<string, number> = { vault: vaultBytes, trash: trashBytes };
    for (const { summary } of agents) bytes[summary.name] = (bytes[summary.name] ?? 0) + summary.totalBytes;
    try {
      this.state
        .insert(storageHistory)
        .values({ day: localDayOf(atMs), bytes })
        .onConflictDoUpdate({ target: storageHistory.day, set: { bytes }, setWhere: sql`bytes != excluded.bytes` })
        .run();
    } catch (error) {
      // A full disk is when the totals are needed most.
      if (!isOutOfSpace(error)) throw error;
    }
  }

  /** Oldest first. */
  days(measurement: Measurement | undefined): StorageDay[] {
    const measured = this.state.select().from(storageHistory).orderBy(storageHistory.day).all();
    const [first] = measured;
    const estimated = measurement && first ? estimatedDays(measurement, first.day) : [];
    return [...estimated, ...measured.map((row) => ({ ...row, estimated: false }))];
  }
}
