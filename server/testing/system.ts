// What differs between systems. A test names what it needs, and is skipped only where that does not exist.

export const isWindows = process.platform === 'win32';
export const isLinux = process.platform === 'linux';
export const isMac = process.platform === 'darwin';

/** Windows knows only whether a file is read-only. */
export const hasModes = !isWindows;
/** Windows asks for a privilege. A link to a folder needs none as a `'junction'`. */
export const hasFileLinks = !isWindows;
/** On Windows, `kill` ends a process at once and runs no handler. */
export const hasSignals = !isWindows;
export const hasPosixShell = !isWindows;
/** NTFS takes the whole room for a file that is made longer. */
export const hasSparseFiles = !isWindows;
/** Names with `"`, `:`, `<`, `\`, a control character or a space at the end. */
export const takesAnyName = !isWindows;
