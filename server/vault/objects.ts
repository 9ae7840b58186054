import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import writeFileAtomic from 'write-file-atomic';
import { RewindowError } from '../../shared/errors.ts';
import { LIMITS } from '../../shared/limits.ts';
import { contentIdOf } from '../domain/ids.ts';
import { flush } from '../files/atomic-write.ts';
import type { VaultObject } from './holds.ts';
import { seal, unseal } from './sealing.ts';

// Content-addressed copies, for workers. Each is a gzip file, so that it can be had without Rewindow.

export interface VaultPlace {
  dir: string;
  /** `sealed` encrypts what is new. `clear` writes a plain copy even beside a sealed one. */
  form?: 'clear' | 'sealed';
}

/** With the number that a write which was cut short leaves. No other file is ours, whatever folder it is in. */
const OBJECT_NAME = /^[0-9a-f]{2}[\\/]([0-9a-f]{64})\.(?:gz|sealed)(\.\d+)?$/;

const fileOf = ({ dir }: VaultPlace, contentId: string, sealed: boolean): string =>
  join(dir, contentId.slice(0, 2), `${contentId}.${sealed ? 'sealed' : 'gz'}`);

function readFile(vault: VaultPlace, contentId: string, sealed: boolean): Uint8Array | null {
  const file = fileOf(vault, contentId, sealed);
  if (!existsSync(file)) return null;
  try {
    const packed = sealed ? unseal(vault.dir, readFileSync(file)) : readFileSync(file);
    const bytes = gunzipSync(packed, { maxOutputLength: LIMITS.contentBytes });
    return contentIdOf(bytes) === contentId ? bytes : null;
  } catch {
    return null;
  }
}

/** Null when the object is missing or no longer has its hash. */
export function readObject(vault: VaultPlace, contentId: string): Uint8Array | null {
  return readFile(vault, contentId, false) ?? (vault.form === 'clear' ? null : readFile(vault, contentId, true));
}

/** Returns the content id once the copy is durable. A damaged object is mended on the way. */
export function writeObject(vault: VaultPlace, bytes: Uint8Array): string {
  const contentId = contentIdOf(bytes);
  if (readObject(vault, contentId)) return contentId;
  const sealed = vault.form === 'sealed';
  const file = fileOf(vault, contentId, sealed);
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  const packed = sealed ? seal(vault.dir, gzipSync(bytes)) : gzipSync(bytes);
  writeFileAtomic.sync(file, packed, { mode: 0o600 });
  // The library does not notice a write that a full disk cuts short.
  if (statSync(file).size !== packed.length) {
    rmSync(file);
    throw new RewindowError('no_space', `The disk that holds ${vault.dir} is full. Free some space and try again.`);
  }
  flush(dirname(file));
  return contentId;
}

export function missingObjects(vault: VaultPlace, contentIds: string[]): string[] {
  return contentIds.filter((contentId) => !readObject(vault, contentId));
}

export function listObjects({ dir }: VaultPlace): VaultObject[] {
  return (existsSync(dir) ? readdirSync(dir, { recursive: true, withFileTypes: true }) : []).flatMap((entry) => {
    const file = join(entry.parentPath, entry.name);
    const [, contentId, unfinished] = (entry.isFile() && OBJECT_NAME.exec(relative(dir, file))) || [];
    const sizeBytes = statSync(file, { throwIfNoEntry: false })?.size ?? 0;
    return contentId ? { file, contentId: unfinished ? null : contentId, sizeBytes } : [];
  });
}

export function removeObjects(objects: VaultObject[]): void {
  for (const { file } of objects) rmSync(file, { force: true });
}

export interface VaultCheck {
  whole: string[];
  /** Files that no longer have the hash that they are named by. */
  damaged: string[];
}

/** Reads every object. */
export function checkObjects(vault: VaultPlace): VaultCheck {
  const check: VaultCheck = { whole: [], damaged: [] };
  for (const { file, contentId } of listObjects(vault)) {
    if (contentId === null) continue;
    if (readFile(vault, contentId, file.endsWith('.sealed'))) check.whole.push(contentId);
    else check.damaged.push(file);
  }
  return check;
}
