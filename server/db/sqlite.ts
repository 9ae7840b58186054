import { accessSync, constants, statSync } from 'node:fs';
import { userInfo } from 'node:os';
import Database from 'better-sqlite3';
import { RewindowError } from '../../shared/errors.ts';
import { causeOf, codeOf } from '../domain/system-error.ts';

/** SQLite would open such a file, and later say only that the database is read-only. */
export function refuseIfNotOurs(file: string): void {
  const owner = statSync(file, { throwIfNoEntry: false })?.uid;
  if (owner === undefined) return;
  try {
    accessSync(file, constants.R_OK | constants.W_OK);
  } catch (error) {
    const { uid, username } = userInfo();
    const cause = owner === uid ? 'its permissions do not allow that' : `it belongs to the user with id ${owner}`;
    const cure = owner === uid ? 'Make it writable' : `Give the data folder back with "sudo chown -R ${username}"`;
    const message = `Rewindow has to write to ${file}, but ${cause}. ${cure}, or pass another --data-dir.`;
    throw new RewindowError('cannot_start', message, { cause: error });
  }
}

export function openSqlite(file: string, options?: Database.Options): Database.Database {
  try {
    return new Database(file, options);
  } catch (error) {
    if (codeOf(error) !== 'ERR_DLOPEN_FAILED' && !causeOf(error).includes('bindings file')) throw error;
    throw new RewindowError(
      'cannot_start',
      `SQLite's native module is missing or was built for another Node version than ${process.version}. ` +
        'In a checkout, run "npm ci". Otherwise install Rewindow again with "--allow-scripts=better-sqlite3".',
      { cause: error },
    );
  }
}
