import { expect, test } from 'vitest';
import { newestChange, timelineRows } from './timeline-rows.ts';

const turnsOf = (...changes) =>
  changes.map((change, index) => ({
    id: String(index + 1),
    number: index + 1,
    parentId: index === 0 ? null : String(index),
    status: 'active',
    fileCount: 1,
    abandoned: false,
    marks: [],
    ...change,
  }));

function describeRow(row) {
  if (row.kind === 'turn') return `#${row.turn.number}`;
  if (row.kind === 'fold') return `fold ${row.turns.map(({ number }) => number)}`;
  return row.kind === 'branch' ? `from ${row.parent?.number ?? 'start'}` : row.kind;
}

const drawn = (turns, view = {}) =>
  timelineRows(turns, { folds: {}, ...view }).map((row) => `${row.onBranch ? '| ' : ''}${describeRow(row)}`);

const empty = { fileCount: 0 };
const abandoned = { abandoned: true };

test('a run of empty turns is folded, and a lone one is not', () => {
  expect(drawn(turnsOf({}, empty, empty, {}, empty, {}))).toEqual(['#6', '#5', '#4', 'fold 2,3', '#1']);
});

test('the newest turn, a pinned one and an open one are never folded', () => {
  const turns = turnsOf(empty, { ...empty, pinned: true }, empty, { ...empty, status: 'open' }, empty, empty);
  expect(drawn(turns)).toEqual(['#6', '#5', '#4', '#3', '#2', '#1']);
});

test('a fold opens for the selected turn, unless the user has closed it', () => {
  const turns = turnsOf(empty, empty, {});
  expect(drawn(turns, { selectedId: '1' })).toEqual(['#3', 'fold 1,2', '#2', '#1']);
  expect(drawn(turns, { selectedId: '1', folds: { 'fold:1': false } })).toEqual(['#3', 'fold 1,2']);
});

test('a mark stays visible between empty turns', () => {
  const turns = turnsOf(empty, { ...empty, marks: [{ kind: 'compaction' }] }, empty, empty, {});
  expect(drawn(turns)).toEqual(['#5', 'fold 3,4', 'mark', 'fold 1,2']);
});

test('each abandoned attempt is a branch from the turn that the rewind went back to', () => {
  const turns = turnsOf({}, abandoned, abandoned, { ...abandoned, parentId: '1' }, { parentId: '1' });
  expect(drawn(turns)).toEqual(['#5', '| #4', 'from 1', '| #3', '| #2', 'from 1', '#1']);
  expect(drawn(turnsOf(abandoned, { parentId: null }))).toEqual(['#2', '| #1', 'from start']);
});

test('a fold does not reach from a branch into the conversation', () => {
  const lost = { ...empty, ...abandoned };
  const turns = turnsOf(lost, lost, { ...empty, parentId: null }, empty, {});
  expect(drawn(turns)).toEqual(['#5', 'fold 3,4', '| fold 1,2', 'from start']);
});

test('inherited turns are set off from the fork’s own', () => {
  expect(drawn(turnsOf({ inherited: true }, { inherited: true }, {}))).toEqual(['#3', 'inherited', '#2', '#1']);
});

test('a filter lists only matching turns, under their own numbers', () => {
  const turns = turnsOf({ status: 'kept' }, { pinned: true }, { status: 'kept', ...abandoned });
  expect(drawn(turns, { filter: 'kept' })).toEqual(['#3', '#1']);
  expect(drawn(turns, { filter: 'pinned' })).toEqual(['#2']);
});

test('a session opens on its newest change that still stands', () => {
  expect(newestChange(turnsOf({}, abandoned, empty)).number).toBe(1);
  expect(newestChange(turnsOf(abandoned, empty)).number).toBe(1);
  expect(newestChange(turnsOf(empty, empty)).number).toBe(2);
});
