import type { Page, PageQuery } from '../../../shared/api/endpoint.ts';
import {
  type Breakdown,
  type BreakdownQuery,
  type CopyQuery,
  type Reclaimable,
  type SessionUsage,
  type SessionUsageQuery,
  type StorageDay,
  StorageSettings,
  type StorageSummary,
} from '../../../shared/api/storage.ts';
import type { FileChange } from '../../../shared/model.ts';
import { localDayOf } from '../../domain/local-day.ts';
import { pagedArray } from '../paging.ts';
import type { Setting, Settings } from '../settings.ts';
import { breakdownOf } from './breakdown.ts';
import type { Growth } from './growth.ts';
import { type Ledger, ledgerOf } from './ledger.ts';
import { type Measurement, type Meter, sumOf } from './meter.ts';
import { QUIET_MS, supports } from './selection.ts';
import { type StoredFilesParts, storedCopyOf } from './stored-files.ts';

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

interface UsageParts extends StoredFilesParts {
  meter: Meter;
  growth: Growth;
  settings: Settings;
}

/** Where the bytes are. Answers come from the last measurement. */
export class Usage {
  private joined: { measurement: Measurement | undefined; revision: number; ledger: Ledger } | undefined;
  private readonly optionalBytes = new WeakMap<Measurement, number>();

  constructor(private readonly parts: UsageParts) {}

  get ledger(): Ledger {
    const { history, meter } = this.parts;
    const [measurement, revision] = [meter.last, history.revision()];
    if (!this.joined || this.joined.measurement !== measurement || this.joined.revision !== revision) {
      this.joined = { measurement, revision, ledger: ledgerOf(history.sessions, measurement) };
    }
    return this.joined.ledger;
  }

  /** With what has changed measured again. */
  async freshLedger(): Promise<Ledger> {
    await this.parts.meter.measure('changed');
    return this.ledger;
  }

  async summary(): Promise<StorageSummary> {
    const measurement = await this.parts.meter.current();
    const { atMs = null, agents = [], vaultBytes = 0, trashBytes = 0 } = measurement ?? {};
    if (measurement && !this.optionalBytes.has(measurement))
      this.optionalBytes.set(measurement, optionalBytesOf(this.ledger, measurement.atMs));
    return {
      ...this.parts.settings.get(SETTINGS),
      measuredAtMs: atMs,
      totalBytes: sumOf(agents, ({ summary }) => summary.totalBytes) + vaultBytes + trashBytes,
      reclaimableBytes: sumOf(this.reclaims(), (reclaim) => reclaim.freedBytes),
      optionalBytes: (measurement && this.optionalBytes.get(measurement)) ?? 0,
      vaultBytes,
      trashBytes,
      agents: agents.map(({ summary }) => summary),
    };
  }

  saveSettings(settings: StorageSettings): StorageSettings {
    this.parts.settings.set(SETTINGS, settings);
    return settings;
  }

  async breakdown(query: BreakdownQuery): Promise<Breakdown> {
    return breakdownOf(this.parts, { measurement: await this.parts.meter.current(), ledger: this.ledger }, query);
  }

  storedCopy(query: CopyQuery): Promise<FileChange> {
    return storedCopyOf(this.parts, query);
  }

  async growth(query: PageQuery): Promise<Page<StorageDay>> {
    return pagedArray(query, this.parts.growth.days(await this.parts.meter.current()));
  }

  async sessions(query: SessionUsageQuery): Promise<Page<SessionUsage>> {
    await this.parts.meter.current();
    const { agent, workspace, day, sort, order } = query;
    const accounts = [...this.ledger.accounts.values()].filter(
      ({ place, updatedAtMs }) =>
        (!agent || place.agent === agent) &&
        (!workspace || place.workspace === workspace) &&
        (!day || localDayOf(updatedAtMs) <= day),
    );
    const compare = (a: SessionUsage, b: SessionUsage) =>
      sort === 'title' ? a.title.localeCompare(b.title) : a[sort] - b[sort];
    accounts.sort((a, b) => (order === 'asc' ? compare(a, b) : compare(b, a)) || b.updatedAtMs - a.updatedAtMs);
    return pagedArray(query, accounts);
  }

  async reclaimable(query: PageQuery): Promise<Reclaimable> {
    await this.parts.meter.current();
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
    return this.parts.meter.last?.agents.flatMap((agent) => agent.reclaims) ?? [];
  }
}
