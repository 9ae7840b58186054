import { expect, test } from 'vitest';
import { ErrorCode } from '../../../shared/api/error-body.ts';
import { DeletedReason, InferredReason, UnknownReason } from '../../../shared/reasons.ts';
import { en } from './en.ts';
import { zh } from './zh.ts';

function flatten(words, prefix = '') {
  return Object.entries(words).flatMap(([key, value]) =>
    typeof value === 'string' ? [[prefix + key, value]] : flatten(value, `${prefix}${key}.`),
  );
}

const english = new Map(flatten(en));
const chinese = new Map(flatten(zh));
const placeholders = (text) => [...new Set(text.match(/(?<=\{\{)\w+/g))].sort();

test('every English text has a Chinese one, and no other exists', () => {
  const wanted = [...english.keys()].filter((key) => !key.endsWith('_one'));
  expect([...chinese.keys()].sort()).toEqual(wanted.sort());
});

test('a translation fills in the same values', () => {
  for (const [key, text] of chinese) expect(placeholders(text), key).toEqual(placeholders(english.get(key)));
});

test('no sentence is left empty or in English', () => {
  const untranslated = [...chinese].filter(([, text]) => text === '' || /^[a-z]+( [a-z]+){2,}\.?$/i.test(text));
  expect(untranslated).toEqual([]);
});

test('Chinese is written with Chinese punctuation', () => {
  expect([...chinese].filter(([, text]) => /\p{sc=Han}[,:;?]|[,;]\p{sc=Han}/u.test(text))).toEqual([]);
});

test('every English plural has both forms', () => {
  const stems = (suffix) =>
    [...english.keys()].filter((key) => key.endsWith(suffix)).map((key) => key.replace(suffix, ''));
  expect(stems('_one').sort()).toEqual(stems('_other').sort());
});

test.each([
  ['errors', ErrorCode],
  ['inferredReasons', InferredReason],
  ['unknownReasons', UnknownReason],
  ['deletedReasons', DeletedReason],
])('every code of the server has words under %s', (group, codes) => {
  expect(Object.keys(en.common[group])).toEqual(expect.arrayContaining(codes.options));
});
