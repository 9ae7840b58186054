const view = (bytes: Uint8Array) => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.byteLength);

export function hasCrlf(bytes: Uint8Array): boolean {
  return view(bytes).includes('\r\n');
}

/** Text whose lines all end in LF, as a CRLF file's would after folding. */
export function mayBeFolded(bytes: Uint8Array): boolean {
  return bytes.includes(10) && !bytes.includes(0) && !hasCrlf(bytes);
}

/** Latin-1 maps each byte to one character, so every other byte survives. */
export function withCrlf(bytes: Uint8Array): Buffer {
  return Buffer.from(view(bytes).toString('latin1').replace(/\r?\n/g, '\r\n'), 'latin1');
}
