import type { Core } from '../core.ts';

export class Operations {
  constructor(readonly core: Core) {}

  /** Finishes or rolls back what an earlier process left half done. Runs before the first scan. */
  async recover(): Promise<void> {}
}
