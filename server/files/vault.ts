import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import writeFileAtomic from 'write-file-atomic';
import { RewindowError } from '../../shared/errors.ts';
import { LIMITS } from '../../shared/limits.ts';
import { contentIdOf } from '../domain/ids.ts';
import type { VaultCheck } from '../domain/vault-finding.ts';
import { flush } from './atomic-write.ts';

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
  const packed = gzipSync(bytes);
  writeFileAtomic.sync(file, packed, { mode: 0o600 });
  // The library does not notice a write that a full disk cuts short.
  if (statSync(file).size !== packed.length) {
    rmSync(file);
    throw new RewindowError('no_space', `The disk that holds ${vaultDir} is full. Free some space and try again.`);
  }
  flush(dirname(file));
  return contentId;
}

/** Every file but the objects of these ids, so also what a crash left half written. */
function filesExcept(vaultDir: string, named: Set<string>): string[] {
  return (existsSync(vaultDir) ? readdirSync(vaultDir, { recursive: true, withFileTypes: true }) : [])
    .filter((entry) => entry.isFile() && !named.has(basename(entry.name, '.gz')))
    .map((entry) => join(entry.parentPath, entry.name));
}

/** Reads every object. */
export function checkVault(vaultDir: string): VaultCheck {
  const check: VaultCheck = { whole: [], damaged: [] };
  for (const file of filesExcept(vaultDir, new Set()).filter((each) => each.endsWith('.gz'))) {
    const contentId = basename(file, '.gz');
    if (readFromVault(vaultDir, contentId)) check.whole.push(contentId);
    else check.damaged.push(file);
  }
  return check;
}

export function measureUnused(vaultDir: string, named: Set<string>): number {
  const sizeOf = (file: string) => statSync(file, { throwIfNoEntry: false })?.size ?? 0;
  return filesExcept(vaultDir, named).reduce((sum, file) => sum + sizeOf(file), 0);
}

export function sweepVault(vaultDir: string, named: Set<string>): void {
  for (const file of filesExcept(vaultDir, named)) rmSync(file, { force: true });
}
