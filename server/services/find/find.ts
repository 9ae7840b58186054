import type { Core } from '../core.ts';
import type { Operations } from '../operations/operations.ts';
import { AttemptFinder } from './attempts.ts';
import { BranchPlanner } from './branch-planner.ts';
import { Comparisons } from './comparisons.ts';
import { Downloads } from './downloads.ts';
import { FileHistories } from './file-histories.ts';
import { Search } from './search.ts';

/** Finding a version, comparing it with another, and taking it away as a patch, a zip or a branch. */
export class Find {
  readonly search: Search;
  readonly files: FileHistories;
  readonly comparisons: Comparisons;
  readonly attempts: AttemptFinder;
  readonly downloads: Downloads;

  constructor(core: Core, operations: Operations) {
    this.search = new Search(core);
    this.files = new FileHistories(core);
    this.comparisons = new Comparisons(core);
    this.attempts = new AttemptFinder(core);
    this.downloads = new Downloads(core, this.comparisons);
    const branches = new BranchPlanner(core, this.comparisons);
    operations.register(['save-branch'], (request) => branches.plan(request));
  }
}
