export { patchOf } from '../../domain/export/patch.ts';
export { zipOf } from '../../domain/export/zip.ts';
export { inspectBranchSite, writeCommits } from '../../git/branch-writer.ts';
