import { describe, expect, it } from 'vitest';
import type { FileChange, Side } from '../../../shared/model.ts';
import { diverge } from './points.ts';
import { type Turn, TurnTree } from './turn-tree.ts';

const format = { kind: 'text', lineEnding: null, bom: null } as const;

/** `-` is absent, `?` unknown, and any other letter a content. */
function sideOf(letter = '?'): Side {
  if (letter === '?') return { state: 'unknown', reason: 'backup-missing' };
  if (letter === '-') return { state: 'absent', certainty: 'exact' };
  return { state: 'present', contentId: letter, certainty: 'exact', sizeBytes: 1, mode: null, format };
}

/** A turn is written as `p:ab q:-c`: file p went from a to b, and q was created. */
function treeOf(...scripts: (string | [string, Partial<Turn>])[]) {
  const turns = scripts.map((script, index): Turn => {
    const [changes, rest] = typeof script === 'string' ? [script, {}] : script;
    const files = [...changes.matchAll(/(\w):(.)(.)/g)].map(([, path = '', before, after]): [string, FileChange] => [
      path,
      { path, displayPath: path, before: sideOf(before), after: sideOf(after), lines: null, sensitive: false },
    ]);
    const id = String(index + 1);
    return {
      id,
      parentId: index ? String(index) : null,
      abandoned: false,
      identity: id,
      files: new Map(files),
      ...rest,
    };
  });
  return new TurnTree(turns);
}

const branches = (tree: TurnTree<Turn>) =>
  tree.turns.flatMap((turn) => {
    const { cause, parent } = tree.branchingOf(turn);
    return cause ? [`${turn.id} follows ${parent?.id ?? 'the start'}: ${cause}`] : [];
  });

/** An inferred side is followed by `~`. */
function compare(tree: TurnTree<Turn>, from: string, to: string, toTree = tree) {
  const moment = (within: TurnTree<Turn>, point: string) => ({
    tree: within,
    turn: within.turns[Number.parseInt(point, 10) - 1] as Turn,
    side: point.endsWith('before') ? ('before' as const) : ('after' as const),
  });
  const letter = (side: Side) =>
    side.state === 'unknown' ? '?' : (side.state === 'absent' ? '-' : side.contentId) + (side.reason ? '~' : '');
  return diverge(moment(tree, from), moment(toTree, to), true)
    .pairs.map(({ path, before, after }) => `${path}:${letter(before.side)}${letter(after.side)}`)
    .sort()
    .join(' ');
}

describe('branch points', () => {
  it('tells whether the files went back with the conversation', () => {
    expect(branches(treeOf('p:ab', 'p:bc', ['p:bd', { parentId: '1' }]))).toEqual(['3 follows 1: rewind']);
    expect(branches(treeOf('p:ab', 'p:bc', ['p:cd', { parentId: '1' }]))).toEqual(['3 follows 1: conversation-rewind']);
  });

  it('takes a missing parent for a rewind only where a turn was abandoned', () => {
    expect(branches(treeOf(['p:ab', { abandoned: true }], ['q:-a', { parentId: null }]))).toEqual([
      '2 follows the start: rewind',
    ]);
    expect(branches(treeOf('p:ab', ['q:-a', { parentId: null }]))).toEqual([]);
  });

  it('recognises a rewind of the files alone', () => {
    expect(branches(treeOf('p:ab', 'p:bc q:-a', 'p:cd', '', 'p:be'))).toEqual(['5 follows 1: code-rewind']);
    expect(branches(treeOf('p:ab', 'p:ac', 'p:ad'))).toEqual([
      '2 follows the start: code-rewind',
      '3 follows the start: code-rewind',
    ]);
  });

  it('places that rewind before the turns whose work is still there', () => {
    expect(branches(treeOf('p:ab', 'q:ab', 'p:ac q:bc'))).toEqual(['2 follows the start: code-rewind']);
  });

  it('takes a revert as one even where the next turn touches other files', () => {
    const undone = { revertBatch: 'x' };
    expect(branches(treeOf('p:ab', ['p:bc', undone], ['q:-a', undone], 'r:-a'))).toEqual(['4 follows 1: code-rewind']);
  });

  it.each([
    ['a hand edit', ['p:ab', 'p:cd']],
    ['a turn that itself changes a file back', ['p:ab', 'p:ba', 'p:ab']],
    ['one file of a turn put back', ['p:ab q:ab', 'p:ac q:bc']],
    ['unknown sides', ['p:?b', 'p:?c']],
  ])('sees none in %s', (_, scripts) => {
    expect(branches(treeOf(...scripts))).toEqual([]);
  });
});

describe('two points', () => {
  const straight = treeOf('p:ab', 'q:-a', 'p:bc r:a-', 'q:ab');

  it('labels a side that only another turn recorded, unless the records around it agree', () => {
    expect(compare(straight, '1 before', '4 after')).toBe('p:ac~ q:-~b r:a~-~');
    expect(compare(straight, '2 after', '3 after')).toBe('p:bc r:a~-');
    expect(compare(straight, '3 after', '2 after')).toBe('p:cb r:-a~');
  });

  it('shows an edit between two turns, and does not blame it on a turn', () => {
    const edited = treeOf('p:ab', 'q:-a', 'p:cd');
    expect(compare(edited, '2 after', '3 before')).toBe('p:b~c');
    expect(compare(edited, '2 before', '2 after')).toBe('q:-a');
    expect(compare(edited, '2 before', '3 after')).toBe('p:c~d q:-a~');
  });

  it('leaves the files of one attempt out of the other', () => {
    const rewound = treeOf('p:ab', 'p:bc q:-a', ['p:bd r:-a', { parentId: '1' }]);
    expect(compare(rewound, '2 after', '3 after')).toBe('p:cd q:a-~ r:-~a');
    expect(compare(rewound, '1 before', '3 after')).toBe('p:ad r:-~a');
  });

  it('keeps them where only the conversation was rewound', () => {
    const kept = treeOf('p:ab', 'p:bc q:-a', ['p:cd', { parentId: '1' }]);
    expect(compare(kept, '1 before', '3 after')).toBe('p:ad q:-~a~');
  });

  it('calls a file unknown in a session that never recorded it', () => {
    const other = treeOf(['p:cz s:-a', { identity: 'other' }]);
    expect(compare(straight, '2 after', '1 after', other)).toBe('p:bz q:a? s:?a');
  });
});
