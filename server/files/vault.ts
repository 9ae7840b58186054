import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import writeFileAtomic from 'write-file-atomic';
import { LIMITS } from '../../shared/limits.ts';
import { contentIdOf } from '../domain/ids.ts';

// Content-addressed copies, each a plain gzip file, so that they can be had without Rewindow. For workers only.

export function vaultFile(vaultDir: string, contentId: string): string {
  return join(vaultDir, contentId.slice(0, 2), `${contentId}.gz`);
}

/** Null when the object is missing or no longer has its hash. */
export function readFromVault(vaultDir: string, contentId: string): Uint8Array | null {
  const file = vaultFile(vaultDir, contentId);
  if (!existsSync(file)) return null;
  try {
    const bytes = gunzipSync(readFileSync(file), { maxOutputLength: LIMITS.contentBytes });
    return contentIdOf(bytes) === contentId ? bytes : null;
  } catch {
    return null;
  }
}

/** Returns the content id once the copy is durable. A damaged object is mended on the way. */
export function writeToVault(vaultDir: string, bytes: Uint8Array): string {
  const contentId = contentIdOf(bytes);
  if (readFromVault(vaultDir, contentId)) return contentId;
  const file = vaultFile(vaultDir, contentId);
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  writeFileAtomic.sync(file, gzipSync(bytes), { mode: 0o600 });
  return contentId;
}
