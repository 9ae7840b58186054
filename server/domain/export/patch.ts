import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import { deflateSync } from 'node:zlib';
import { formatPatch, OMIT_HEADERS, type StructuredPatch, structuredPatch } from 'diff';
import { asBuffer } from '../content-format.ts';
import { type ExportedFile, type FileBytes, gitModeOf, gitQuoted } from './exported-file.ts';

const DIFF_TIMEOUT_MS = 2000;
const BASE85 = '0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz!#$%&()*+-;<=>?@^_`{|}~';
const BYTES_PER_LINE = 52;
const CONTROL_CHARACTER = /[^\P{Cc}\t\n\f\r]/u;

function blobId(file: FileBytes | null | undefined): string {
  if (!file) return '0'.repeat(40);
  return createHash('sha1').update(`blob ${file.bytes.length}\0`).update(file.bytes).digest('hex');
}

function literalHunk(bytes: Buffer): string {
  const deflated = deflateSync(bytes);
  const lines = [`literal ${bytes.length}`];
  for (let start = 0; start < deflated.length; start += BYTES_PER_LINE) {
    const length = Math.min(BYTES_PER_LINE, deflated.length - start);
    const padded = Buffer.concat([deflated.subarray(start, start + length)], Math.ceil(length / 4) * 4);
    // A line starts with its length as a letter: A to Z, then a to z.
    const letters = [BASE85.charCodeAt(9 + length)];
    for (let offset = 0; offset < padded.length; offset += 4) {
      const word = padded.readUInt32BE(offset);
      for (let place = 85 ** 4; place >= 1; place /= 85) letters.push(BASE85.charCodeAt(Math.floor(word / place) % 85));
    }
    lines.push(String.fromCharCode(...letters));
  }
  return `${lines.join('\n')}\n\n`;
}

const diffOf = (before: string, after: string): StructuredPatch | undefined =>
  structuredPatch('', '', before, after, undefined, undefined, { context: 3, timeout: DIFF_TIMEOUT_MS });

/** Every line removed and every line added: always right, and quick however the two differ. */
function replacementHunk(before: string, after: string): string {
  const [removed, added] = (['-', '+'] as const).map((sign) => {
    const text = sign === '-' ? before : after;
    const lines = text.split(/(?<=\n)/).filter(Boolean);
    const ending = text === '' || text.endsWith('\n') ? '' : '\n\\ No newline at end of file\n';
    return {
      range: `${sign}${Math.min(1, lines.length)},${lines.length}`,
      body: lines.map((line) => sign + line).join('') + ending,
    };
  });
  return `@@ ${removed?.range} ${added?.range} @@\n${removed?.body}${added?.body}`;
}

/** Undefined for bytes that a text patch cannot hold safely. A patch is then always UTF-8, with no terminal escapes. */
function textHunks(before: Buffer, after: Buffer): string | undefined {
  if (![before, after].every((bytes) => isUtf8(bytes) && !bytes.includes(0))) return undefined;
  const [beforeText, afterText] = [before.toString(), after.toString()];
  const diff = beforeText && afterText ? diffOf(beforeText, afterText) : undefined;
  const hunks = diff ? formatPatch(diff, OMIT_HEADERS) : replacementHunk(beforeText, afterText);
  return CONTROL_CHARACTER.test(hunks) ? undefined : hunks;
}

function modeLines({ before, after }: ExportedFile): string[] {
  const [from, to] = [before, after].map((side) => side && gitModeOf(side));
  if (!before) return [`new file mode ${to}`];
  if (!after) return [`deleted file mode ${from}`];
  return before.mode === null || after.mode === null || from === to ? [] : [`old mode ${from}`, `new mode ${to}`];
}

function filePatch(file: ExportedFile): string {
  const { path, before, after } = file;
  // Git has no way to say that a file became a link but to delete it and add it again.
  if (before && after && !before.link !== !after.link)
    return filePatch({ ...file, after: null }) + filePatch({ ...file, before: null });
  const [oldName, newName] = [gitQuoted(`a/${path}`), gitQuoted(`b/${path}`)];
  const [oldId, newId] = [blobId(before), blobId(after)];
  const modes = modeLines(file);
  const header = [`diff --git ${oldName} ${newName}`, ...modes].join('\n');
  // Git knows only the executable bit, so another change of mode leaves nothing to say.
  if (oldId === newId) return modes.length > 0 ? `${header}\n` : '';
  const start = `${header}\nindex ${oldId}..${newId}${before?.link && after ? ` ${gitModeOf(after)}` : ''}\n`;
  const [oldBytes, newBytes] = [before, after].map((side) => asBuffer(side?.bytes ?? new Uint8Array())) as [
    Buffer,
    Buffer,
  ];
  if (oldBytes.length + newBytes.length === 0) return start;
  const hunks = textHunks(oldBytes, newBytes);
  if (hunks === undefined) return `${start}GIT binary patch\n${literalHunk(newBytes)}${literalHunk(oldBytes)}`;
  return `${start}--- ${before ? oldName : '/dev/null'}\n+++ ${after ? newName : '/dev/null'}\n${hunks}`;
}

/** Both sides of every file must be known. `git apply` skips the notes at the top. */
export function patchOf(files: ExportedFile[], notes: string[]): Uint8Array {
  const parts = [...notes.map((note) => `# ${note}\n`), ...files.map(filePatch)];
  return Buffer.concat(parts.map((part) => Buffer.from(part)));
}
