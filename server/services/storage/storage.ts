import type { Core } from '../core.ts';
import type { Operations } from '../operations/operations.ts';
import { agentSettingsPlanner } from './agent-settings.ts';
import { cleanupPlanner } from './cleanup.ts';
import { Retention } from './retention.ts';
import { Upkeep } from './upkeep.ts';
import { Usage } from './usage.ts';

/** Measures and plans. `Operations` carries the plans out. */
export class Storage {
  readonly usage: Usage;
  readonly retention: Retention;

  constructor(
    private readonly core: Core,
    operations: Operations,
  ) {
    this.usage = new Usage(core, operations);
    this.retention = new Retention(core, operations, this.usage);
    operations.register(['cleanup'], cleanupPlanner(core));
    operations.register(['retention'], ({ deleteNow }) => this.retention.draft(deleteNow));
    operations.register(['agent-settings'], agentSettingsPlanner(core));
    core.indexer.besideThoroughPass((indexed) => this.usage.meter.measure('all', indexed));
  }

  /** Starts what runs by itself while a server is up. Returns the function that stops it. */
  startAutomation(): () => void {
    const upkeep = new Upkeep(this.core, this.usage.meter, this.retention);
    return () => upkeep.stop();
  }
}
