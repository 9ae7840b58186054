import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LIMITS } from '../../../shared/limits.ts';
import { mergeChanges } from './merge.ts';

const bytes = (text) => (text === null ? null : Buffer.from(text, 'latin1'));
const merge = (current, from, to) => mergeChanges(bytes(current), [{ from: bytes(from), to: bytes(to) }]);

test('keeps every byte of any encoding and line ending', () => {
  const body = fc.uint8Array({ min: 11, maxLength: 6 }).map((each) => Buffer.from(each).toString('latin1'));
  const line = fc.tuple(body, fc.constantFrom('\n', '\r\n')).map((parts) => parts.join(''));
  fc.assert(
    fc.property(line, line, line, body, (first, ours, middle, unended) => {
      const file = (top, end) => `\xef\xbb\xbf${top}<${middle}>${end}`;
      expect(merge(file(`!${ours}`, 'old'), file(`?${first}`, 'old'), file(`?${first}`, unended))).toEqual(
        bytes(file(`!${ours}`, unended)),
      );
    }),
    { seed: 4 },
  );
});

test.each([
  ['changes to one line', 'a\nmine\nc\n', 'a\nb\nc\n', 'a\nold\nc\n'],
  ['a deletion of a file that has changed', 'a\nb\n', 'a\n', null],
  ['binary files', '\0\nb\nC\n', '\0\nb\nc\n', '\0A\nb\nc\n'],
  ['a file over the limit', `${'\n'.repeat(LIMITS.mergeLines)}x\n`, 'a\n\n\n', 'b\n\n\n'],
])('offers nothing for %s', (_, current, from, to) => {
  expect(merge(current, from, to)).toBeUndefined();
});
