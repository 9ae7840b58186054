import { createHash } from 'node:crypto';
import { closeSync, openSync, readSync, type Stats } from 'node:fs';

export type ByteRange = [offset: number, length: number];

/** How far an append-only log has been read, and enough to tell whether it is still the same log. */
export interface Bookmark {
  offset: number;
  inode: number;
  size: number;
  modifiedAtMs: number;
  /** A hash of the bytes just before `offset`. */
  proof: string;
}

const PROOF_BYTES = 1024;

export function readRange(file: string, [offset, length]: ByteRange): Buffer {
  const descriptor = openSync(file, 'r');
  try {
    const buffer = Buffer.allocUnsafe(length);
    return buffer.subarray(0, readSync(descriptor, buffer, 0, length, offset));
  } finally {
    closeSync(descriptor);
  }
}

export function readBefore(file: string, offset: number, length: number): Buffer {
  return readRange(file, [Math.max(0, offset - length), Math.min(offset, length)]);
}

function proofAt(file: string, offset: number): string {
  return createHash('sha256')
    .update(readBefore(file, offset, PROOF_BYTES))
    .digest('base64url')
    .slice(0, 12);
}

export function bookmarkAt(file: string, stat: Stats, offset: number): Bookmark {
  return { offset, inode: stat.ino, size: stat.size, modifiedAtMs: stat.mtimeMs, proof: proofAt(file, offset) };
}

export function isUntouched(bookmark: Bookmark, stat: Stats): boolean {
  return stat.ino === bookmark.inode && stat.size === bookmark.size && stat.mtimeMs === bookmark.modifiedAtMs;
}

export function hasOnlyGrown(file: string, bookmark: Bookmark, stat: Stats): boolean {
  return stat.ino === bookmark.inode && stat.size > bookmark.size && proofAt(file, bookmark.offset) === bookmark.proof;
}
