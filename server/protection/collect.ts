import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { freedBytesCounter } from '../files/freed-bytes.ts';
import {
  readRecord,
  readRules,
  SNAPSHOT_SUFFIX,
  type Snapshot,
  type WorkspaceState,
  type WorkspaceStore,
} from './layout.ts';
import { gitAt, withLock } from './private-git.ts';
import { withCapture } from './record.ts';
import { namesIn, timelinesIn } from './timeline.ts';
import { workspaceAt } from './workspaces.ts';

// Our repositories have no refs, and git never collects them. A tree stays for as long as a snapshot's file names it,
// in its place or in the trash.

const PATIENCE_MS = 30 * 60_000;

const treesIn = (folder: string): string[] =>
  namesIn(folder).flatMap(
    (name) => (name.endsWith(SNAPSHOT_SUFFIX) && readRecord<Snapshot>(join(folder, name))?.tree) || [],
  );

/** One to a line. `isLive` adds the last capture, which the next one builds on. */
async function heldTrees(store: WorkspaceStore, trashFolders: string[], isLive: boolean): Promise<string> {
  const last = isLive ? readRecord<WorkspaceState>(store.stateFile)?.last?.tree : undefined;
  const git = gitAt({ gitDir: store.gitDir }, Date.now() + PATIENCE_MS);
  const whole = last ? [last, (await git(['write-tree'])).trim()] : [];
  const input = [...new Set([store.snapshots, ...trashFolders].flatMap(treesIn)), ...whole]
    .map((id) => `${id}\n`)
    .join('');
  // The trash also has the snapshots of other workspaces.
  const found = await git(['cat-file', '--batch-check=%(objectname)'], { input });
  return found.replace(/^.* missing\n/gm, '');
}

/** Leaves one pack, with the held objects and no others. The caller holds the lock. */
async function repack({ gitDir }: WorkspaceStore, trees: string): Promise<void> {
  const [objects, git] = [join(gitDir, 'objects'), gitAt({ gitDir }, Date.now() + PATIENCE_MS)];
  const id = (
    await git(['pack-objects', '--revs', '-q', '--delta-base-offset', join(objects, 'pack', 'pack')], { input: trees })
  ).trim();
  const stale = readdirSync(join(objects, 'pack')).flatMap((name) =>
    name.startsWith(`pack-${id}.`) ? [] : join('pack', name),
  );
  for (const name of [...stale, ...readdirSync(objects).filter((each) => each !== 'pack')])
    rmSync(join(objects, name), { recursive: true, force: true });
}

/** A first capture leaves a file for each object, which takes three times the room. */
export function packIfNew(store: WorkspaceStore): Promise<void> {
  if (existsSync(store.snapshots) || namesIn(join(store.gitDir, 'objects', 'pack')).length > 0)
    return Promise.resolve();
  return withLock(store, Date.now() + PATIENCE_MS, async () => repack(store, await heldTrees(store, [], true)));
}

function storesIn(dir: string) {
  const rules = readRules(dir);
  return timelinesIn(dir)
    .filter(({ store }) => existsSync(join(store.gitDir, 'HEAD')))
    .map(({ store }) => {
      const path = readRecord<WorkspaceState>(store.stateFile)?.path;
      const workspace = path && existsSync(path) ? workspaceAt(rules, path) : undefined;
      return { rules, store, workspace: workspace?.path === path ? workspace : undefined };
    });
}

async function unheldBytesOf(store: WorkspaceStore, trees: string): Promise<number> {
  const git = gitAt({ gitDir: store.gitDir }, Date.now() + PATIENCE_MS);
  const held = new Set(
    (await git(['rev-list', '--objects', '--no-object-names', '--stdin'], { input: trees })).split('\n'),
  );
  const all = await git(['cat-file', '--batch-all-objects', '--batch-check=%(objectname) %(objectsize:disk)']);
  return all
    .split('\n')
    .map((line) => line.split(' '))
    .reduce((sum, [id = '', size = 0]) => sum + (held.has(id) ? 0 : Number(size)), 0);
}

/** About what `collect` would free, once only these folders are left of the trash. */
export async function unheldBytes(dir: string, trashFolders: string[]): Promise<number> {
  let sizeBytes = 0;
  for (const { store, workspace } of storesIn(dir)) {
    await withLock(store, Date.now() + PATIENCE_MS, async () => {
      const trees = await heldTrees(store, trashFolders, workspace !== undefined);
      sizeBytes += trees ? await unheldBytesOf(store, trees) : freedBytesCounter()(store.folder);
    });
  }
  return sizeBytes;
}

/** Deletes, for good, whatever no snapshot needs. */
export async function collect(dir: string, trashFolders: string[]): Promise<void> {
  for (const { rules, store, workspace } of storesIn(dir)) {
    const deadlineMs = Date.now() + PATIENCE_MS;
    // The last capture may hold files that have since been deleted. A failure is noted for the dashboard.
    if (workspace) await withCapture({ rules, workspace, store, deadlineMs }).catch(() => {});
    await withLock(store, deadlineMs, async () => {
      const trees = await heldTrees(store, trashFolders, workspace !== undefined);
      if (!trees) return rmSync(store.folder, { recursive: true, force: true });
      if (!workspace) rmSync(join(store.gitDir, 'index'), { force: true });
      if ((await unheldBytesOf(store, trees)) > 0) await repack(store, trees);
    });
  }
}
