import type { Checkpoint, Mark } from '../../../../shared/model.ts';
import { matchesFilter, type StatusFilter } from './status-filter.ts';

type Content =
  | { kind: 'turn'; turn: Checkpoint }
  /** Stands for a run of turns that changed no file. Once opened, they follow it. */
  | { kind: 'fold'; turns: Checkpoint[]; open: boolean }
  | { kind: 'mark'; mark: Mark }
  /** Where an abandoned attempt, which begins with `turn`, leaves the turn before it. */
  | { kind: 'branch'; turn: Checkpoint; parent: Checkpoint | undefined }
  /** The turns below came from the session that this one was forked from. */
  | { kind: 'inherited' };

export type TimelineRow = Content & { key: string; onBranch: boolean };

export interface TimelineView {
  filter?: StatusFilter;
  selectedId?: string;
  /** What the user chose for each fold, by its key. */
  folds: Readonly<Record<string, boolean>>;
}

const turnRow = (turn: Checkpoint): TimelineRow => ({ kind: 'turn', turn, key: turn.id, onBranch: turn.abandoned });

/** The turn that a session opens on: its newest change that no rewind took back. */
export function newestChange(turns: Checkpoint[]): Checkpoint | undefined {
  return (
    turns.findLast((turn) => turn.fileCount > 0 && !turn.abandoned) ??
    turns.findLast((turn) => turn.fileCount > 0) ??
    turns.at(-1)
  );
}

function unfoldedRows(turns: Checkpoint[]): TimelineRow[] {
  const byId = new Map<string | null, Checkpoint>(turns.map((turn) => [turn.id, turn]));
  const rows: TimelineRow[] = [];
  for (const [index, turn] of turns.entries()) {
    const { id, abandoned } = turn;
    const previous = turns[index - 1];
    if (abandoned && !(previous?.abandoned && previous.id === turn.parentId)) {
      rows.push({ kind: 'branch', turn, parent: byId.get(turn.parentId), key: `branch:${id}`, onBranch: false });
    }
    rows.push(turnRow(turn));
    for (const [position, mark] of turn.marks.entries()) {
      rows.push({ kind: 'mark', mark, key: `mark:${id}:${position}`, onBranch: abandoned });
    }
    if (turn.inherited && !turns[index + 1]?.inherited) {
      rows.push({ kind: 'inherited', key: `inherited:${id}`, onBranch: false });
    }
  }
  return rows;
}

/** Rows from the newest turn down, for turns given oldest first. */
export function timelineRows(turns: Checkpoint[], { filter, selectedId, folds }: TimelineView): TimelineRow[] {
  if (filter) {
    const matching = turns.filter((turn) => matchesFilter(turn, filter));
    return matching.map((turn) => ({ ...turnRow(turn), onBranch: false })).reverse();
  }
  // The newest turn always shows, so that one is seen to arrive.
  const isQuiet = (turn: Checkpoint) =>
    turn.fileCount === 0 && !turn.pinned && turn.status !== 'open' && turn !== turns.at(-1);

  const rows: TimelineRow[] = [];
  let run: Checkpoint[] = [];
  function endRun(): void {
    const [oldest, second] = run;
    if (!oldest) return;
    const key = `fold:${oldest.id}`;
    const open = folds[key] ?? run.some(({ id }) => id === selectedId);
    if (open || !second) for (const turn of run) rows.push(turnRow(turn));
    if (second) rows.push({ kind: 'fold', turns: run, open, key, onBranch: oldest.abandoned });
    run = [];
  }
  for (const row of unfoldedRows(turns)) {
    const quiet = row.kind === 'turn' && isQuiet(row.turn);
    if (!quiet || run[0]?.abandoned !== row.onBranch) endRun();
    if (quiet) run.push(row.turn);
    else rows.push(row);
  }
  endRun();
  return rows.reverse();
}
