import { expect, test } from 'vitest';
import { fileKey } from './file-key.ts';
import { Id } from './model.ts';

test('similar paths get different keys, each a valid id', () => {
  const keys = Array.from({ length: 100_000 }, (_, index) => fileKey(`/项目/src/${index % 317}/file-${index}.ts`));
  expect(new Set(keys).size).toBe(keys.length);
  expect(keys.every((key) => key.length === 14 && Id.safeParse(key).success)).toBe(true);
});
