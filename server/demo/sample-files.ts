import { crc32, deflateSync } from 'node:zlib';

function pngChunk(type: string, data: Buffer): Buffer {
  const body = Buffer.concat([Buffer.from(type), data]);
  const chunk = Buffer.alloc(body.length + 8);
  chunk.writeUInt32BE(data.length);
  body.copy(chunk, 4);
  chunk.writeUInt32BE(crc32(body), body.length + 4);
  return chunk;
}

/** A ring on a clear ground, to stand for a logo. */
export function ringPng(rgb: [number, number, number], thickness: number): Uint8Array {
  const size = 128;
  const rows = Array.from({ length: size }, (_, y) =>
    Array.from({ length: size }, (_, x) => {
      const fromRing = Math.abs(Math.hypot(x - size / 2, y - size / 2) - size / 3);
      return [...rgb, 255 * Math.min(1, Math.max(0, thickness - fromRing))];
    }).flat(),
  );
  return Buffer.concat([
    Buffer.from('89504e470d0a1a0a', 'hex'),
    pngChunk('IHDR', Buffer.from([0, 0, 0, size, 0, 0, 0, size, 8, 6, 0, 0, 0])),
    pngChunk('IDAT', deflateSync(Buffer.from(rows.flatMap((row) => [0, ...row])))),
    pngChunk('IEND', Buffer.alloc(0)),
  ]);
}

/** Bulky generated data, so that the storage charts have something to show. */
export function ordersCsv(rowCount: number, variant: number): string {
  const cities = ['上海', '北京', '深圳', '成都', '杭州', '武汉'];
  const rows = Array.from({ length: rowCount }, (_, row) => {
    const mixed = Math.imul(row + 1, 2_654_435_761 + variant * 2) >>> 0;
    const day = String((mixed % 28) + 1).padStart(2, '0');
    return `A${100_000 + row},2026-09-${day},${cities[mixed % cities.length]},${(mixed % 90_000) / 100}\n`;
  });
  return `order_id,date,city,amount\n${rows.join('')}`;
}
