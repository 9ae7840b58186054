import { randomBytes } from 'node:crypto';
import { rm, stat, statfs, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { isOutOfSpace } from '../domain/system-error.ts';

// A file that holds a little space, so that on a full disk there is still room to journal a cleanup.

const RESERVE_BYTES = 4 * 1024 * 1024;

async function freeBytes(dataDir: string): Promise<number> {
  const { bavail, bsize } = await statfs(dataDir);
  return bavail * bsize;
}

/** It never takes more than half of what is free. */
export async function fillReserve(dataDir: string): Promise<void> {
  const file = join(dataDir, 'reserve');
  const heldBytes = (await stat(file).catch(() => undefined))?.size ?? 0;
  const sizeBytes = Math.min(RESERVE_BYTES, Math.floor((await freeBytes(dataDir)) / 2));
  if (heldBytes >= sizeBytes) return;
  // Random, since a file system that compresses would keep no room for zeros.
  await writeFile(file, Buffer.alloc(sizeBytes, randomBytes(256 * 1024))).catch((error) => {
    if (!isOutOfSpace(error)) throw error;
  });
}

export async function spendReserveIfFull(dataDir: string): Promise<void> {
  if ((await freeBytes(dataDir)) < RESERVE_BYTES) await rm(join(dataDir, 'reserve'), { force: true });
}
