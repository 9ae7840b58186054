import { asBuffer } from '../../domain/content-format.ts';

export function hasCrlf(bytes: Uint8Array): boolean {
  return asBuffer(bytes).includes('\r\n');
}

/** Text whose lines all end in LF, as a CRLF file's would after folding. */
export function mayBeFolded(bytes: Uint8Array): boolean {
  return bytes.includes(10) && !bytes.includes(0) && !hasCrlf(bytes);
}

/** Latin-1 maps each byte to one character, so every other byte survives. */
export function withCrlf(bytes: Uint8Array): Buffer {
  return Buffer.from(asBuffer(bytes).toString('latin1').replace(/\r?\n/g, '\r\n'), 'latin1');
}
