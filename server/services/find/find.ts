import type { Core } from '../core.ts';
import type { Operations } from '../operations/operations.ts';

export class Find {
  constructor(
    readonly core: Core,
    readonly operations: Operations,
  ) {}
}
