import { existsSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { markDataFolder } from '../files/data-folder.ts';
import { shop } from './projects/shop.ts';
import { writeSampleHome } from './sample-home.ts';

export interface Demo {
  home: string;
  dataDir: string;
  /** The project that commands are taken to be run in. */
  workspace: string;
  discard?(): void;
}

/** Without a data folder everything is scratch. With one, the sample lives inside it and lasts as its pins do. */
export async function prepareDemo(dataDir?: string): Promise<Demo> {
  const base = dataDir ?? mkdtempSync(join(tmpdir(), 'rewindow-demo-'));
  const ownDir = dataDir ?? join(base, 'data');
  markDataFolder(ownDir);
  const home = join(realpathSync.native(base), 'demo-home');
  const finished = join(home, '.sample-written');
  if (!existsSync(finished)) {
    rmSync(home, { recursive: true, force: true });
    await writeSampleHome(home, ownDir, Date.now());
    writeFileSync(finished, '');
  }
  const workspace = join(home, 'projects', shop.folder);
  if (dataDir) return { home, workspace, dataDir };
  return {
    home,
    workspace,
    dataDir: ownDir,
    discard: () => rmSync(base, { recursive: true, force: true, maxRetries: 3 }),
  };
}
