import type { Core } from '../core.ts';
import type { Operations } from '../operations/operations.ts';

export class Storage {
  constructor(
    readonly core: Core,
    readonly operations: Operations,
  ) {}

  /** Starts what runs by itself while a server is up. Returns the function that stops it. */
  startAutomation(): () => void {
    return () => {};
  }
}
