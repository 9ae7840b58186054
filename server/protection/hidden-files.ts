import { posix } from 'node:path';
import ignore from 'ignore';
import type { PathChange, Repository } from '../git/repository.ts';
import type { Snapshot } from './layout.ts';

// A file that is new in a tree need not be new. Taking the turn back would then delete the only copy.

/** Whether a snapshot's own `.gitignore` files and patterns left a path out. */
function ignoringOf(repository: Repository, { tree, include }: Snapshot): (path: string) => Promise<boolean> {
  const [included, byFolder] = [ignore({ ignorecase: false }).add(include), new Map<string, ignore.Ignore>()];
  async function rulesIn(folder: string): Promise<ignore.Ignore> {
    const known = byFolder.get(folder);
    if (known) return known;
    const entry = await repository.entryAt(tree, posix.join(folder, '.gitignore'));
    const blob = entry.state === 'ok' && entry.value ? await repository.readBlob(entry.value.id) : undefined;
    const rules = ignore({ ignorecase: false }).add(blob?.state === 'ok' ? blob.value.toString() : '');
    byFolder.set(folder, rules);
    return rules;
  }
  return async (path) => {
    if (included.ignores(path)) return false;
    for (let folder = path; folder !== '.'; ) {
      folder = posix.dirname(folder);
      const { ignored, unignored } = (await rulesIn(folder)).test(posix.relative(`/${folder}`, `/${path}`));
      if (ignored || unignored) return ignored;
    }
    return false;
  };
}

/** Of the files that are new since `first`: those that it would not have shown, and those that came from where it did not look. */
export async function hiddenFiles(repository: Repository, first: Snapshot, later: Snapshot[], changes: PathChange[]) {
  const created = changes.filter(({ before }) => !before);
  const arrived = new Set(later.flatMap((snapshot) => snapshot.arrived));
  const rulesChanged = later.some(({ rulesStamp }) => rulesStamp !== first.rulesStamp);
  const wasIgnored = ignoringOf(repository, first);
  const unseen = new Set<string>();
  for (const { path } of created) if (rulesChanged || (await wasIgnored(path))) unseen.add(path);

  // A moved file has the bytes of one that is gone, or at least takes the place of one.
  const [earlier, now] = (['before', 'after'] as const).map(
    (side) => new Set(changes.map((change) => change[side]?.id)),
  );
  const strays = created.filter(
    ({ path, after }) => arrived.has(path) && !unseen.has(path) && !earlier?.has(after?.id),
  );
  const lost = changes.filter(({ before, after }) => !after && !now?.has(before?.id));
  return { unseen, arrived, movedIn: new Set(strays.length > lost.length ? strays.map(({ path }) => path) : []) };
}
