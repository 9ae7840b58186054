import { mapPath, relativeInside } from '../../domain/recorded-path.ts';
import type { ScannedTurn } from '../store.ts';
import { type SnapshotStore, type Snapshots, storeNameOf } from './snapshot-stores.ts';
import type { Gap, Locator } from './turn-draft.ts';

function move(turn: ScannedTurn<Locator>, to: string): void {
  const { root, cwd, early, late, changedBy } = turn.locator;
  const moved = (path: string) => mapPath([{ from: root, to }], path);
  const movedGap = (gap: Gap | undefined) => gap && { ...gap, paths: gap.paths.map(moved) };
  turn.paths = turn.paths.map(moved);
  turn.locator = {
    ...turn.locator,
    ...{ root: to, cwd: moved(cwd), early: movedGap(early), late: movedGap(late) },
    changedBy: changedBy && Object.fromEntries(Object.entries(changedBy).map(([path, by]) => [moved(path), by])),
  };
}

/**
 * A step of OpenCode 2 does not name its folder, and its session may have been moved, or imported into another.
 * The store that has a turn's trees says where it ran.
 */
export async function locateTurn(
  turn: ScannedTurn<Locator>,
  snapshots: Snapshots,
  projectId: string,
  allStores: () => SnapshotStore[],
): Promise<void> {
  const { before, after, root } = turn.locator;
  if (!before || !after || before === after) return;
  const holder = (gitDirs?: string[]) =>
    snapshots.first(async (repository) => {
      const changes = await repository.changedPaths(before, after);
      return changes.state === 'ok' ? { state: 'ok', value: repository.gitDir } : changes;
    }, gitDirs);
  const own = await holder();
  if (own.state === 'ok') {
    // An old session in a subfolder may not say where its work tree begins.
    const top = allStores().find(({ gitDir }) => gitDir === own.value)?.workTree;
    if (top && relativeInside(top, root)) turn.locator.root = top;
    return;
  }
  const name = storeNameOf(root);
  const stores = allStores();
  const candidates = [
    ...stores.filter((each) => each.name === name),
    ...stores.filter((each) => each.projectId === projectId),
  ];
  const other = await holder(candidates.map(({ gitDir }) => gitDir));
  const found = other.state === 'ok' && candidates.find(({ gitDir }) => gitDir === other.value);
  if (!found) return;
  if (found.name !== name && found.workTree) move(turn, found.workTree);
  turn.locator.gitDir = found.gitDir;
}
