import type { ContentFormat } from '../../shared/model.ts';

const BOMS = [
  ['utf-8', 'efbbbf'],
  ['utf-16le', 'fffe'],
  ['utf-16be', 'feff'],
] as const;

// PNG, JPEG, GIF, WebP, AVIF and ICO: what every browser draws. SVG is text, and is never rendered.
const IMAGE_START = /^(?:89504e47|ffd8ff|474946383[79]61|52494646.{8}57454250|.{8}6674797061766966|00000100)/;

/** Git looks this far for a NUL byte before it calls a file text. */
const SNIFF_BYTES = 8000;

export function asBuffer(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

export function formatOf(bytes: Uint8Array): ContentFormat {
  const buffer = asBuffer(bytes);
  const start = buffer.toString('hex', 0, 12);
  if (IMAGE_START.test(start)) return { kind: 'image', lineEnding: null, bom: null };
  const bom = BOMS.find(([, mark]) => start.startsWith(mark))?.[0] ?? null;
  const wide = bom === 'utf-16le' || bom === 'utf-16be';
  if (!wide && buffer.subarray(0, SNIFF_BYTES).includes(0)) return { kind: 'binary', lineEnding: null, bom: null };
  // Bytes are searched as they are, since a copy as text would double the memory of a large file.
  return {
    kind: 'text',
    lineEnding: lineEndingOf(wide ? Buffer.from(new TextDecoder(bom).decode(buffer)) : buffer),
    bom,
  };
}

function lineEndingOf(text: Buffer): ContentFormat['lineEnding'] {
  const [cr, lf] = [13, 10];
  if (!text.includes(cr) || !text.includes('\r\n')) return text.includes(lf) ? 'lf' : null;
  for (let at = text.indexOf(lf); at >= 0; at = text.indexOf(lf, at + 1)) if (text[at - 1] !== cr) return 'mixed';
  return 'crlf';
}
