import type { FileChange } from '../../../../shared/model.ts';
import { kindOf } from '../../ui/diff/change-facts.ts';

export const COUNTED_KINDS = ['added', 'modified', 'deleted', 'unknown'] as const;
export type KindCounts = Record<(typeof COUNTED_KINDS)[number], number>;

interface Row {
  key: string;
  name: string;
  depth: number;
  /** The keys of the folders that it is in. */
  within: string[];
}

export type TreeRow = (Row & { file: FileChange; counts?: never }) | (Row & { file?: never; counts: KindCounts });

/** A file that one side never recorded is neither added nor deleted. */
export function countedKindOf(file: FileChange): keyof KindCounts {
  if (file.before.state === 'unknown' || file.after.state === 'unknown') return 'unknown';
  const kind = kindOf(file);
  return kind === 'renamed' ? 'added' : kind;
}

export function countKinds(files: FileChange[]): KindCounts {
  const counts = { added: 0, modified: 0, deleted: 0, unknown: 0 };
  for (const file of files) counts[countedKindOf(file)]++;
  return counts;
}

interface Entry {
  file: FileChange;
  /** What is left of its path. */
  segments: string[];
}

function rowsOf(entries: Entry[], within: string[]): TreeRow[] {
  const depth = within.length;
  const folders = new Map<string, Entry[]>();
  const files: TreeRow[] = [];
  for (const {
    file,
    segments: [name = '', ...segments],
  } of entries) {
    if (segments.length === 0) files.push({ key: file.path, name, depth, within, file });
    else
      folders
        .set(name, folders.get(name) ?? [])
        .get(name)
        ?.push({ file, segments });
  }
  const folderRows = [...folders].flatMap(([first, inside]) => {
    const names = [first];
    // A folder that holds only one folder shares its row.
    while (inside.every(({ segments }) => segments.length > 1 && segments[0] === inside[0]?.segments[0])) {
      names.push(inside.map(({ segments }) => segments.shift())[0] ?? '');
    }
    const name = names.join('/') || '/';
    const key = `${within.at(-1) ?? '\0'}${name}/`;
    const counts = countKinds(inside.map(({ file }) => file));
    return [{ key, name, depth, within, counts }, ...rowsOf(inside, [...within, key])];
  });
  return [...folderRows, ...files];
}

/** Every folder and file in the order that they are drawn: folders first, and what is outside the workspace last. */
export function treeRows(files: FileChange[]): TreeRow[] {
  const entries = files.map((file) => ({ file, segments: file.displayPath.split('/') }));
  const isOutside = ({ file }: Entry) => file.displayPath === file.path;
  return [entries.filter((entry) => !isOutside(entry)), entries.filter(isOutside)].flatMap((group) =>
    rowsOf(group, []),
  );
}
