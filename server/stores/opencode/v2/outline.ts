import { resolveRecorded } from '../../../domain/recorded-path.ts';
import { type Fields, fieldsOf, stringOf } from '../../support/json-fields.ts';

export const ROW_TYPES = new Set(
  `user assistant idle shell synthetic compaction location-switched system skill agent-switched
  model-switched`.split(/\s+/),
);

export interface RowHead {
  id: string;
  type: string;
  createdAtMs: number;
  updatedAtMs: number;
}

export interface Folder {
  cwd: string;
  root: string;
}

/** `subpath` leads from the top of the work tree to the directory. */
export function folderOf(directory: string, subpath: string | null | undefined): Folder {
  const up = (subpath ?? '').split('/').flatMap((name) => (name === '' || name === '.' ? [] : '..'));
  return { cwd: directory, root: up.length > 0 ? resolveRecorded(directory, up.join('/')) : directory };
}

export interface OutlineRow extends RowHead {
  /** The row that opened its turn. Its own id for that row, and for a compaction. */
  openerId: string | undefined;
  folder: Folder;
}

/** The session's row names only its latest folder, and each move the one before it. */
function withFolders(rows: RowHead[], latest: Folder, dataOf: (id: string) => Fields): OutlineRow[] {
  let folder = latest;
  return rows
    .toReversed()
    .map((row) => {
      const previous = row.type === 'location-switched' ? fieldsOf(dataOf(row.id).previous) : {};
      const directory = stringOf(fieldsOf(previous.location).directory);
      if (directory) folder = folderOf(directory, stringOf(previous.subpath));
      return { ...row, folder, openerId: undefined };
    })
    .reverse();
}

/**
 * Rows name no parent. A prompt opens a turn, and so does whatever else wakes an idle session, such as a `!` command or
 * a task that ends in the background: the turn before must not take in what the user changed in between.
 */
export function outlineOf(heads: RowHead[], latest: Folder, dataOf: (id: string) => Fields): OutlineRow[] {
  const rows = withFolders(heads, latest, dataOf);
  let opener: OutlineRow | undefined;
  /** The last opener, step or `idle`. */
  let last: OutlineRow | undefined;
  const open = (row: OutlineRow) => {
    [opener, last] = [row, row];
    row.openerId = row.id;
  };
  // Rows that were copied from version 1 have no `idle` among them.
  const isIdle = () => {
    if (last?.type !== 'assistant') return last?.type !== 'user';
    const { time, finish } = dataOf(last.id);
    return fieldsOf(time).completed !== undefined && finish !== 'tool-calls';
  };
  for (const row of rows) {
    const { type } = row;
    // A `!` command is followed by its output.
    const wakes = type === 'shell' || (type === 'synthetic' && last?.type !== 'shell');
    if (type === 'user' || (wakes && isIdle())) open(row);
    else if (type === 'compaction') row.openerId = dataOf(row.id).status === 'completed' ? row.id : undefined;
    else if (type === 'idle') last = row;
    else if (type === 'shell') row.openerId = opener?.id;
    else if (type === 'assistant') {
      if (last?.type === 'idle') open(last);
      // A session can move in mid-run, and a turn's trees must be of one folder.
      const move = opener && last?.type === 'assistant' && last.folder.root !== row.folder.root;
      if (move) open(rows.slice(0, rows.indexOf(row)).findLast((each) => each.type === 'location-switched') ?? row);
      row.openerId = opener?.id;
      last = row;
    }
  }
  return rows;
}
