import { randomUUID } from 'node:crypto';
import { readFile, rm, stat, writeFile } from 'node:fs/promises';
import { hostname } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { RewindowError } from '../../../shared/errors.ts';
import { codeOf, isMissing, isOutOfSpace } from '../../domain/system-error.ts';
import { fieldsOf, parseJson } from '../support/json-fields.ts';

const RETRY_MS = 50;
const WAIT_MS = 5000;
/** The plugins poll for the lock and do not queue, so they get in only if we stay out for longer than one poll. */
const PAUSE_MS = 120;

const releasedAtMs = new Map<string, number>();

function isGone(pid: unknown): boolean {
  if (typeof pid !== 'number' || !Number.isSafeInteger(pid) || pid <= 0) return false;
  try {
    process.kill(pid, 0);
    return false;
  } catch (error) {
    return codeOf(error) === 'ESRCH';
  }
}

/** A pid counts only beside this host's name: without one it may belong to another machine or container. */
async function isAbandoned(file: string, staleMs = Number.POSITIVE_INFINITY): Promise<boolean> {
  try {
    const holder = fieldsOf(parseJson(await readFile(file, 'utf8')));
    return (holder.host === hostname() && isGone(holder.pid)) || Date.now() - (await stat(file)).mtimeMs > staleMs;
  } catch {
    return false;
  }
}

/** Removes the lock only if it names this host and a process that has ended. */
export async function dropOrphanedLock(file: string): Promise<void> {
  if (await isAbandoned(file)) await rm(file, { force: true });
}

/** Takes a plugin's `.store.lock`, with the fields that either plugin expects to find in it. */
export async function takeLockFile(file: string, staleMs: number, waitMs = WAIT_MS): Promise<() => Promise<void>> {
  const pauseMs = (releasedAtMs.get(file) ?? Number.NEGATIVE_INFINITY) + PAUSE_MS - performance.now();
  if (pauseMs > 0) await sleep(pauseMs);
  const release = (written: string) => async () => {
    if ((await readFile(file, 'utf8').catch(() => null)) === written) await rm(file, { force: true });
    releasedAtMs.set(file, performance.now());
  };
  for (const deadline = performance.now() + waitMs; ; ) {
    const time = Date.now();
    const text = JSON.stringify({ token: randomUUID(), pid: process.pid, host: hostname(), time, startedAt: time });
    try {
      await writeFile(file, text, { flag: 'wx' });
      return release(text);
    } catch (error) {
      if (isMissing(error)) return async () => {};
      // On a full disk the file can be made but not filled. It locks all the same.
      if (isOutOfSpace(error) && error instanceof Error && 'syscall' in error && error.syscall === 'write') {
        return release('');
      }
      const isHeld = codeOf(error) === 'EEXIST' || (codeOf(error) === 'EPERM' && process.platform === 'win32');
      if (!isHeld) throw error;
    }
    if (await isAbandoned(file, staleMs)) await rm(file, { force: true });
    else if (performance.now() < deadline) await sleep(RETRY_MS);
    else throw new RewindowError('store_busy', `Another program holds the lock ${file}. Try again in a moment.`);
  }
}
