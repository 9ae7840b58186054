import { fileKey } from '../../../../shared/file-key.ts';
import { LIMITS } from '../../../../shared/limits.ts';
import type { FileChange, LineCounts, PresentSide, Side } from '../../../../shared/model.ts';

export type ChangeKind = 'added' | 'deleted' | 'renamed' | 'modified' | 'unknown';

export function kindOf({ before, after, renamedFrom }: FileChange): ChangeKind {
  if (renamedFrom) return 'renamed';
  if (after.state === 'absent') return 'deleted';
  if (before.state === 'absent') return 'added';
  return before.state === 'unknown' || after.state === 'unknown' ? 'unknown' : 'modified';
}

/** The file with this `fileKey`, or else the first that has lines to show. */
export function fileToShow<File extends FileChange>(files: File[], key?: string): File | undefined {
  const chosen = key === undefined ? undefined : files.find(({ path }) => fileKey(path) === key);
  return chosen ?? files.find(({ lines, sensitive }) => lines && !sensitive) ?? files[0];
}

export function presentSides({ before, after }: FileChange): PresentSide[] {
  return [before, after].filter((side) => side.state === 'present');
}

export type Presentation = 'nothing' | 'image' | 'too-large' | 'binary' | 'text';

export function presentationOf(change: FileChange): Presentation {
  const sides = presentSides(change);
  if (sides.length === 0) return 'nothing';
  if (sides.every(({ format }) => format.kind === 'image')) return 'image';
  if (sides.some(({ sizeBytes }) => sizeBytes > LIMITS.diffBytes)) return 'too-large';
  return sides.every(({ format }) => format.kind === 'text') ? 'text' : 'binary';
}

/** The less certain of the two sides, or undefined when both are exact. */
export function weakestSide({ before, after }: FileChange): Side | undefined {
  const sides = [before, after];
  return (
    sides.find((side) => side.state === 'unknown') ??
    sides.find((side) => side.state !== 'unknown' && side.certainty === 'inferred')
  );
}

export interface HiddenChange {
  what: 'lineEnding' | 'bom' | 'mode';
  from: string | null;
  to: string | null;
}

/** Differences that Monaco does not draw. */
export function hiddenChanges({ before, after }: FileChange): HiddenChange[] {
  if (before.state !== 'present' || after.state !== 'present') return [];
  const compare = (what: HiddenChange['what'], read: (side: PresentSide) => string | null) => ({
    what,
    from: read(before),
    to: read(after),
  });
  return [
    compare('lineEnding', (side) => side.format.lineEnding),
    compare('bom', (side) => side.format.bom),
    compare('mode', (side) => (side.mode === null ? null : (side.mode & 0o7777).toString(8))),
    // Having no BOM is a fact. Having no mode or line ending only means that there is nothing to compare.
  ].filter(({ what, from, to }) => from !== to && (what === 'bom' || (from !== null && to !== null)));
}

export function totalLines(files: FileChange[]): LineCounts {
  const sum = (key: keyof LineCounts) => files.reduce((total, { lines }) => total + (lines?.[key] ?? 0), 0);
  return { added: sum('added'), deleted: sum('deleted') };
}
