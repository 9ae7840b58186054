import { decompress, init } from '@bokuweb/zstd-wasm';

export const FRAME_MAGIC = Buffer.from([0x28, 0xb5, 0x2f, 0xfd]);
const SKIPPABLE_MAGIC = 0x184d2a50;
const MAX_BLOCK_BYTES = 128 * 1024;
const BLOCK = { raw: 0, repeated: 1, compressed: 2, reserved: 3 };
const OUTPUT_FULL = /code -70$/;

export interface Frame {
  end: number;
  /** It decodes to no more than this. */
  mostBytes: number;
  /** The header states the size, and the decoder allocates that much whatever it is told. */
  sized: boolean;
  skippable: boolean;
}

// Node's types lack it.
declare const WebAssembly: { Memory: new (pages: { initial: number }) => unknown };

let loading: Promise<void> | undefined;

async function load(): Promise<void> {
  // The library waits for ever where WebAssembly gets no address space, as under `ulimit -v`. This throws instead.
  new WebAssembly.Memory({ initial: 1 });
  await init();
}

export function loadZstd(): Promise<void> {
  loading ??= load();
  return loading;
}

/** Finds the end of the frame at `start` from its headers alone, as RFC 8878 section 3.1 lays them out. */
export function measureFrame(bytes: Buffer, start: number): Frame | 'cut' | 'invalid' {
  if (start + 8 > bytes.length) return 'cut';
  const magic = bytes.readUInt32LE(start);
  if (magic >>> 4 === SKIPPABLE_MAGIC >>> 4) {
    const end = start + 8 + bytes.readUInt32LE(start + 4);
    return end > bytes.length ? 'cut' : { end, mostBytes: 0, sized: true, skippable: true };
  }
  const descriptor = bytes.readUInt8(start + 4);
  if (magic !== FRAME_MAGIC.readUInt32LE(0) || descriptor & 0x08) return 'invalid';
  const singleSegment = (descriptor & 0x20) !== 0;
  const sizeFieldBytes = descriptor >> 6 === 0 ? Number(singleSegment) : 1 << (descriptor >> 6);
  const sizeField = start + 5 + Number(!singleSegment) + ((1 << (descriptor & 3)) >> 1);
  let end = sizeField + sizeFieldBytes;
  let mostBytes = 0;
  for (let last = false; !last; ) {
    if (end + 3 > bytes.length) return 'cut';
    const header = bytes.readUIntLE(end, 3);
    const [type, size] = [(header >> 1) & 3, header >> 3];
    if (type === BLOCK.reserved || size > MAX_BLOCK_BYTES) return 'invalid';
    last = (header & 1) === 1;
    end += 3 + (type === BLOCK.repeated ? 1 : size);
    mostBytes += type === BLOCK.compressed ? MAX_BLOCK_BYTES : size;
  }
  if (descriptor & 0x04) end += 4;
  if (end > bytes.length) return 'cut';
  if (sizeFieldBytes === 0) return { end, mostBytes, sized: false, skippable: false };
  const stated =
    sizeFieldBytes === 8
      ? Number(bytes.readBigUInt64LE(sizeField))
      : bytes.readUIntLE(sizeField, sizeFieldBytes) + (sizeFieldBytes === 2 ? 256 : 0);
  return stated > mostBytes ? 'invalid' : { end, mostBytes: stated, sized: true, skippable: false };
}

/** Decodes one measured frame. `loadZstd` must have finished. */
export function decodeFrame(
  bytes: Buffer,
  start: number,
  frame: Frame,
  limitBytes: number,
): Buffer | 'too-large' | 'damaged' {
  if (frame.skippable) return Buffer.alloc(0);
  if (frame.sized && frame.mostBytes > limitBytes) return 'too-large';
  try {
    const defaultHeapSize = Math.min(frame.mostBytes, limitBytes);
    const plain = decompress(bytes.subarray(start, frame.end), { defaultHeapSize });
    return Buffer.from(plain.buffer, plain.byteOffset, plain.byteLength);
  } catch (error) {
    return frame.mostBytes > limitBytes && OUTPUT_FULL.test(String(error)) ? 'too-large' : 'damaged';
  }
}

/** One frame of raw blocks. The compressor would have to be loaded first, which a synchronous caller cannot wait for. */
export function storedFrame(plain: Buffer): Buffer {
  // No size and no checksum, and a window of one block.
  const parts: Buffer[] = [FRAME_MAGIC, Buffer.of(0, (Math.log2(MAX_BLOCK_BYTES) - 10) << 3)];
  for (let start = 0, last = false; !last; start += MAX_BLOCK_BYTES) {
    const block = plain.subarray(start, start + MAX_BLOCK_BYTES);
    const header = Buffer.alloc(3);
    last = start + block.length === plain.length;
    header.writeUIntLE((block.length << 3) | Number(last), 0, 3);
    parts.push(header, block);
  }
  return Buffer.concat(parts);
}
