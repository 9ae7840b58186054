import { isUtf8 } from 'node:buffer';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { snapshotFolder, tempFolder } from '../../testing/folders.ts';
import { git, putFile } from '../../testing/git-user.ts';
import { hasModes, takesAnyName } from '../../testing/system.ts';
import { type ExportedFile, noteLines } from './exported-file.ts';
import { patchOf } from './patch.ts';

const file = (content: string | Uint8Array, mode = 0o644) => ({ bytes: Buffer.from(content), mode });
const textOf = (files: ExportedFile[], notes: string[] = []) => Buffer.from(patchOf(files, notes)).toString();

function folderOf(files: ExportedFile[], name: 'before' | 'after') {
  const folder = tempFolder();
  for (const { path, [name]: side } of files) if (side) putFile(folder, path, side.bytes, side.mode ?? 0o644);
  return folder;
}

function expectRoundTrip(files: ExportedFile[], notes: string[] = []) {
  const patch = patchOf(files, notes);
  const folder = folderOf(files, 'before');
  const before = snapshotFolder(folder);
  git(folder, ['apply', '--whitespace=nowarn'], patch);
  expect(snapshotFolder(folder)).toEqual(snapshotFolder(folderOf(files, 'after')));
  expect(isUtf8(patch)).toBe(true);
  return { patch, folder, before };
}

describe('a patch that git applies', () => {
  it('gives the after bytes for random contents, names and modes', () => {
    const piece = fc.constantFrom(
      'a',
      'b',
      ' ',
      '\n',
      '\n',
      '\r\n',
      '\r',
      '\t',
      '税',
      '\ufeff',
      '\u2028',
      '-- ',
      '@@',
      '\\',
    );
    const text = fc.array(piece, { maxLength: 60, size: 'max' }).map((pieces) => pieces.join(''));
    const content = fc.oneof(text, text, text, fc.uint8Array({ maxLength: 200, size: 'max' }));
    const mode = fc.constantFrom(0o644, hasModes ? 0o755 : 0o644);
    const side = fc.option(fc.tuple(content, mode).map(([bytes, bits]) => file(bytes, bits)));
    const edited = fc
      .tuple(fc.array(text, { minLength: 3, maxLength: 8 }), text, fc.nat(7))
      .map(([parts, part, at]) => [file(parts.join('')), file(parts.with(at % parts.length, part).join(''))]);
    const letter = fc.constantFrom(
      'x',
      ' y',
      '税',
      '#',
      "'",
      ' b/b',
      ...(takesAnyName ? ['"', '\\z', '\t', '\n', ' '] : []),
    );
    const change = fc.tuple(
      fc.array(letter, { maxLength: 4 }),
      fc.oneof(
        fc.tuple(side, side).filter((sides) => sides.some(Boolean)),
        edited,
      ),
    );
    fc.assert(
      fc.property(fc.array(change, { minLength: 15, maxLength: 15 }), (changes) => {
        const files = changes.map(([name, [before, after]], index) => ({
          path: `f${index}${name.join('')}`,
          before,
          after,
        }));
        expectRoundTrip([{ path: 'always', before: null, after: file('1') }, ...files]);
      }),
      { seed: 20261225, numRuns: 60 },
    );
  });

  it('holds new, deleted, empty, binary and converted files, and applies in reverse', () => {
    const { patch, folder, before } = expectRoundTrip([
      { path: 'new empty', before: null, after: file('') },
      { path: 'gone empty', before: file(''), after: null },
      { path: 'emptied', before: file('a\n'), after: file('') },
      { path: 'crlf.bat', before: file('a\r\nb\r\n'), after: file('a\r\nc\r\nb') },
      { path: 'to-lf', before: file('a\r\n'), after: file('a\n') },
      { path: '文档/说明.txt', before: file(new Uint8Array([0xcb, 0xb0, 10])), after: file('税\n') },
      { path: 'logo.png', before: null, after: file(new Uint8Array(999).map((_, index) => (index * index) % 251)) },
    ]);
    git(folder, ['apply', '--reverse'], patch);
    expect(snapshotFolder(folder)).toEqual(before);
  });

  it('puts a folder in the place of a file', () => {
    expectRoundTrip([
      { path: 'lib', before: file('x\n'), after: null },
      { path: 'lib/index.js', before: null, after: file('x\n') },
    ]);
  });

  it('shows a small edit as a small hunk', () => {
    const lines = Array.from({ length: 50 }, (_, index) => `${index}\n`);
    const patch = textOf([{ path: 'a', before: file(lines.join('')), after: file(lines.with(20, 'new\n').join('')) }]);
    expect(patch).toContain('--- a/a\n+++ b/a\n@@ -18,7 +18,7 @@\n 17\n 18\n 19\n-20\n+new\n 21\n');
  });

  it('says nothing of a mode that git does not keep, or that a store did not', () => {
    expect(textOf([{ path: 'a', before: file('x', 0o600), after: file('x') }])).toBe('');
    expect(textOf([{ path: 'a', before: { ...file('x'), mode: null }, after: file('y', 0o755) }])).not.toContain(
      'mode',
    );
  });

  it('lets neither a name in its notes nor a file act on git or a terminal', () => {
    const path = 'a\ndiff --git a/evil b/evil\nnew file mode 100644\n\u001b[2J';
    const notes = noteLines({ leftOut: [{ path, reason: 'secret' }], inferred: [] });
    const { patch } = expectRoundTrip([{ path: 'colours', before: null, after: file('\u001b[31mred\n') }], notes);
    expect(patch.includes(0x1b)).toBe(false);
  });
});
