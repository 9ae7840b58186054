import type { Page, PageQuery } from '../../../shared/api/endpoint.ts';
import {
  type Breakdown,
  type BreakdownQuery,
  type Reclaimable,
  type SessionUsage,
  type SessionUsageQuery,
  type StorageDay,
  StorageSettings,
  type StorageSummary,
} from '../../../shared/api/storage.ts';
import { localDayOf } from '../../domain/local-day.ts';
import type { Core } from '../core.ts';
import type { Operations } from '../operations/operations.ts';
import { pagedArray } from '../paging.ts';
import type { Setting } from '../settings.ts';
import { breakdownOf } from './breakdown.ts';
import { growthOf, recordDay } from './growth.ts';
import { type Ledger, ledgerOf } from './ledger.ts';
import { type Measurement, Meter, sumOf } from './meter.ts';
import { QUIET_MS, supports } from './selection.ts';

const SETTINGS: Setting<StorageSettings> = {
  key: 'storage',
  schema: StorageSettings,
  fallback: { warnAboveBytes: null },
};

/** Checkpoint data that only sessions which could be cleaned hold, beyond what the deleted ones hold alone. */
function optionalBytesOf({ entries }: Ledger, nowMs: number): number {
  const mayGo = (session: SessionUsage) =>
    !session.running &&
    session.pinnedCount === 0 &&
    nowMs - session.updatedAtMs >= QUIET_MS &&
    supports(session, 'sessionCleanup');
  const optional = entries.filter(
    ({ holding, owners }) =>
      holding.category === 'checkpoints' &&
      !holding.linkedElsewhere &&
      owners.some(({ state }) => state !== 'deleted') &&
      owners.every(mayGo),
  );
  return sumOf(optional, ({ holding }) => holding.sizeBytes);
}

/** Where the bytes are. Answers come from the last measurement. */
export class Usage {
  readonly meter: Meter;
  private joined: Ledger | undefined;
  private optionalBytes = 0;

  constructor(
    private readonly core: Core,
    operations: Operations,
  ) {
    this.meter = new Meter(core, operations, (measurement) => this.publish(measurement));
    core.events.subscribe(({ topic }) => {
      if (topic === 'history') this.joined = undefined;
    });
  }

  get ledger(): Ledger {
    this.joined ??= ledgerOf(this.core.index, this.meter.last);
    return this.joined;
  }

  async summary(): Promise<StorageSummary> {
    await this.meter.caughtUp();
    const { atMs = null, agents = [], vaultBytes = 0, trashBytes = 0 } = this.meter.last ?? {};
    return {
      ...this.core.settings.get(SETTINGS),
      measuredAtMs: atMs,
      totalBytes: sumOf(agents, ({ summary }) => summary.totalBytes) + vaultBytes + trashBytes,
      reclaimableBytes: sumOf(this.reclaims(), (reclaim) => reclaim.freedBytes),
      optionalBytes: this.optionalBytes,
      vaultBytes,
      trashBytes,
      agents: agents.map(({ summary }) => summary),
    };
  }

  saveSettings(settings: StorageSettings): StorageSettings {
    this.core.settings.set(SETTINGS, settings);
    return settings;
  }

  breakdown(query: BreakdownQuery): Promise<Breakdown> {
    return breakdownOf(this.core, { measurement: this.meter.last, ledger: this.ledger }, query);
  }

  growth(query: PageQuery): Page<StorageDay> {
    return pagedArray(query, growthOf(this.core.state, this.meter.last));
  }

  sessions(query: SessionUsageQuery): Page<SessionUsage> {
    const { agent, workspace, day, sort, order } = query;
    const accounts = [...this.ledger.accounts.values()].filter(
      ({ place, updatedAtMs }) =>
        (!agent || place.agent === agent) &&
        (!workspace || place.workspace === workspace) &&
        (!day || localDayOf(updatedAtMs) === day),
    );
    const compare = (a: SessionUsage, b: SessionUsage) =>
      sort === 'title' ? a.title.localeCompare(b.title) : a[sort] - b[sort];
    accounts.sort((a, b) => (order === 'asc' ? compare(a, b) : compare(b, a)) || b.updatedAtMs - a.updatedAtMs);
    return pagedArray(query, accounts);
  }

  async reclaimable(query: PageQuery): Promise<Reclaimable> {
    await this.meter.caughtUp();
    const reclaims = this.reclaims();
    const { accounts } = this.ledger;
    let jointBytes = 0;
    const deleted = reclaims.flatMap(({ sessions }) =>
      [...sessions].flatMap(([id, planned]) => {
        const account = accounts.get(id);
        if (!account) return [];
        const freedBytes = Math.max(0, Math.min(planned.freedBytes, account.ownBytes));
        jointBytes += planned.freedBytes - freedBytes;
        return { ...account, freedBytes, keptBecause: [...planned.keptBecause] };
      }),
    );
    deleted.sort((a, b) => b.freedBytes - a.freedBytes || b.updatedAtMs - a.updatedAtMs);
    const unreferenced = reclaims
      .flatMap((reclaim) => reclaim.unreferenced)
      .sort((a, b) => b.freedBytes - a.freedBytes);
    return { ...pagedArray(query, deleted), sessionCount: deleted.length, jointBytes, unreferenced };
  }

  private reclaims() {
    return this.meter.last?.agents.flatMap((agent) => agent.reclaims) ?? [];
  }

  private publish(measurement: Measurement): void {
    this.joined = undefined;
    this.optionalBytes = optionalBytesOf(this.ledger, measurement.atMs);
    recordDay(this.core.state, measurement);
    this.core.events.emit({ topic: 'storage' });
  }
}
