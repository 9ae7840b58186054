import Database from 'better-sqlite3';
import { RewindowError } from '../../shared/errors.ts';
import { causeOf, codeOf } from '../domain/system-error.ts';

export function openSqlite(file: string, options?: Database.Options): Database.Database {
  try {
    return new Database(file, options);
  } catch (error) {
    if (codeOf(error) !== 'ERR_DLOPEN_FAILED' && !causeOf(error).includes('bindings file')) throw error;
    throw new RewindowError(
      'cannot_start',
      `SQLite's native module is missing or was built for another Node version than ${process.version}. ` +
        'Run "npm rebuild better-sqlite3" where Rewindow is installed, with install scripts allowed.',
      { cause: error },
    );
  }
}
