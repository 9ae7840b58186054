import { statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import envPaths from 'env-paths';
import { RewindowError } from '../../shared/errors.ts';
import { storeIdOf } from '../domain/ids.ts';
import type { Machine } from '../stores/store.ts';

/** The flags that every command takes. */
export interface PlaceFlags {
  dataDir?: string;
  home?: string[];
  demo?: boolean;
  verbose?: boolean;
}

export interface Places {
  dataDir: string;
  machines: Machine[];
  demo: boolean;
  /** Stands in for the current folder. */
  folder?: string;
  /** Removes what was made only for this run. */
  discard?(): void;
}

/** A shell leaves the `~` of `--flag=~/folder` as it is. */
export const localPath = (typed: string): string => resolve(typed.replace(/^~(?=$|[\\/])/, () => homedir()));

const named = (home: string): Machine => ({ home, variables: {}, platform: process.platform });

export async function placesOf({ dataDir, home = [], demo }: PlaceFlags): Promise<Places> {
  if (demo) {
    if (home.length > 0)
      throw new RewindowError('bad_request', '--demo serves its own sample home, so it takes no --home.');
    const { prepareDemo } = await import('../demo/prepare-demo.ts');
    const sample = await prepareDemo(dataDir && localPath(dataDir));
    return {
      dataDir: sample.dataDir,
      machines: [named(sample.home)],
      demo: true,
      folder: sample.workspace,
      discard: sample.discard,
    };
  }
  const homes = home.map(localPath);
  for (const folder of homes) {
    if (!statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
      throw new RewindowError('bad_request', `--home ${folder} is not a folder.`);
    }
  }
  const machines = homes.length > 0 ? homes.map(named) : [{ ...named(homedir()), variables: { ...process.env } }];
  return { dataDir: dataDir ? localPath(dataDir) : defaultDataDir(homes), machines, demo: false };
}

/** Each set of named homes has a folder of its own, so that looking at a copy never mixes with the user's own pins. */
function defaultDataDir(homes: string[]): string {
  if (homes.length === 0) return envPaths('rewindow', { suffix: '' }).data;
  const name = storeIdOf({ source: 'homes', root: homes.toSorted().join('\0') });
  return join(envPaths('rewindow-homes', { suffix: '' }).data, name);
}
