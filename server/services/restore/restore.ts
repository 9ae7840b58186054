import type { Core } from '../core.ts';
import type { Operations } from '../operations/operations.ts';

export class Restore {
  constructor(
    readonly core: Core,
    readonly operations: Operations,
  ) {}
}
