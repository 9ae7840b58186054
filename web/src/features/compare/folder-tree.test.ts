import { expect, test } from 'vitest';
import { treeRows } from './folder-tree.ts';

const change = (displayPath, before, after) => ({
  path: `/w/${displayPath}`,
  displayPath,
  before: { state: before },
  after: { state: after },
});

test('folders come first, share a row where they hold nothing else, and count what is in them', () => {
  const rows = treeRows([
    change('README.md', 'present', 'present'),
    change('src/app/a.ts', 'absent', 'present'),
    change('src/app/ui/b.ts', 'present', 'absent'),
    change('src/app/ui/c.ts', 'unknown', 'absent'),
  ]);
  expect(rows.map(({ name, depth }) => '  '.repeat(depth) + name)).toEqual([
    'src/app',
    '  ui',
    '    b.ts',
    '    c.ts',
    '  a.ts',
    'README.md',
  ]);
  expect(rows[0].counts).toEqual({ added: 1, modified: 0, deleted: 1, unknown: 1 });
});
