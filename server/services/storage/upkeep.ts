import type { Core } from '../core.ts';
import type { Meter } from './meter.ts';
import type { Retention } from './retention.ts';

/** Logs grow and sessions stop being recent without any listing changing. */
const ROUND_MS = 3_600_000;
/** Long enough for a burst of turns, or of changes to the policy, to end. */
const SETTLE_MS = 2000;
/** The wait before measuring is this many times what measuring took, so a busy agent costs under 1% of a core. */
const REST_FACTOR = 150;
const MAX_REST_MS = 300_000;

/** Keeps the measurement fresh between rescans, and runs retention where the user has made it automatic. */
export class Upkeep {
  private readonly unsubscribe: () => void;
  private measureTimer: NodeJS.Timeout | undefined;
  private roundTimer: NodeJS.Timeout | undefined;
  private scope: 'all' | 'changed' = 'changed';
  private knownPolicy: string | undefined;
  private stopped = false;

  constructor(
    private readonly core: Core,
    private readonly meter: Meter,
    private readonly retention: Retention,
  ) {
    core.indexer.afterPass(({ changed, thorough }) => {
      if (changed && !thorough) this.measureSoon();
    });
    this.unsubscribe = core.events.subscribe(({ topic }) => {
      // The first measurement ends start-up, and so begins the first round.
      if (topic === 'settings' || (topic === 'storage' && this.knownPolicy === undefined)) this.followPolicy();
    });
  }

  stop(): void {
    this.stopped = true;
    this.unsubscribe();
    clearTimeout(this.measureTimer);
    clearTimeout(this.roundTimer);
  }

  private followPolicy(): void {
    const policy = JSON.stringify(this.retention.policy());
    if (policy !== this.knownPolicy) this.scheduleRound(SETTLE_MS);
    this.knownPolicy = policy;
  }

  private measureSoon(scope = this.scope): void {
    this.scope = scope;
    if (this.measureTimer || this.stopped) return;
    this.measureTimer = setTimeout(
      () => {
        const due = this.scope;
        [this.measureTimer, this.scope] = [undefined, 'changed'];
        this.meter.measure(due).catch(this.core.events.reportFailure);
      },
      Math.min(MAX_REST_MS, Math.max(SETTLE_MS, this.meter.costMs * REST_FACTOR)),
    );
  }

  private scheduleRound(afterMs: number): void {
    clearTimeout(this.roundTimer);
    if (this.stopped) return;
    this.roundTimer = setTimeout(() => {
      this.scheduleRound(ROUND_MS);
      if (afterMs === ROUND_MS) this.measureSoon('all');
      if (this.core.indexer.indexing) this.scheduleRound(SETTLE_MS);
      else this.retention.runIfAutomatic().catch(this.core.events.reportFailure);
    }, afterMs);
  }
}
