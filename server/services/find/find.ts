import type { Core } from '../core.ts';
import type { Operations } from '../operations/operations.ts';
import { Search } from './search.ts';

export class Find {
  readonly search: Search;

  constructor(
    core: Core,
    readonly operations: Operations,
  ) {
    this.search = new Search(core);
  }
}
