import { RewindowError } from '../../shared/errors.ts';

/** There `rmSync` silently leaves a file whose path is not ASCII, so a restore could not be trusted. */
export function refuseFaultyNode(platform: string, version: string): void {
  const isFrom = (first: string): boolean => version.localeCompare(first, 'en', { numeric: true }) >= 0;
  if (platform === 'win32' && isFrom('23') && !isFrom('24.13.1'))
    throw new RewindowError(
      'cannot_start',
      `Node ${version} cannot delete some files on Windows. Use 24.13.1 or later.`,
    );
}
