import { turnNumberOf } from '../dsh/home.ts';
import { changedBy, logWitness } from '../dsh/logged-sides.ts';
import { liveSide, unknown } from '../dsh/sides.ts';
import { sideAtEnd } from '../dsh/working-folder.ts';
import type { RecordedSide, SessionEntry, SessionReader, Store } from '../store.ts';
import { isSameContent } from '../support/sides.ts';
import { inferredSide, withPairedModes } from '../support/tree-sides.ts';
import type { RewindPlace } from './listing.ts';
import type { LocatedSnapshot, RewindLocator } from './scan.ts';
import { Snapshots } from './snapshots.ts';

const isOverwritten = (side: RecordedSide) => side.state === 'unknown' && side.reason === 'overwritten';

export async function openRewind(
  store: Store,
  { place }: SessionEntry<RewindPlace>,
): Promise<SessionReader<RewindLocator>> {
  const snapshots = new Snapshots(store);
  const witness = logWitness(place.log);

  async function sidesIn(located: LocatedSnapshot | undefined): Promise<(path: string) => Promise<RecordedSide>> {
    if (!located) return async () => unknown('pruned');
    const snapshot = await snapshots.open(located.ref);
    return async (path) => {
      const side = await snapshot.side(path);
      if (side.state === 'unknown') return side;
      if (located.missed.includes(path)) return unknown('not-recorded');
      // A turn that went on past its last record did not change a file that is still as that record has it.
      const isConfirmed =
        located.doubt === 'last-known-content' && isSameContent(side, liveSide(store, located.ref.cwd, path).side);
      return isConfirmed ? side : inferredSide(side, located.doubt);
    };
  }

  return {
    async *changes({ nativeId, paths, locator }, wants) {
      const wanted = paths.filter(wants);
      if (wanted.length === 0) return;
      const [beforeOf, afterOf] = [await sidesIn(locator.before), await sidesIn(locator.after)];
      const { unfinished, after: last } = locator;
      for (const path of wanted) {
        const before = await beforeOf(path);
        let after = await afterOf(path);
        // The plugin's manifest took this file's place, and no stand-in for it is ever offered for a restore.
        if (isOverwritten(before) || isOverwritten(after)) {
          yield { path, before: unknown('overwritten'), after: unknown('overwritten') };
          continue;
        }
        if (unfinished && last && (unfinished.paths.includes(path) || last.missed.includes(path))) {
          after = sideAtEnd(store, last.ref.cwd, { path, before }, unfinished.period);
        } else if (before.state === 'present' && after.state === 'absent' && locator.leftIndexAlone) {
          after = inferredSide({ state: 'absent' }, last?.doubt);
        }
        const change = await witness({ path, before, after, ...changedBy(locator, path) }, turnNumberOf(nativeId));
        const isFromGit = last?.ref.provider === 'git' && change.before === before && change.after === after;
        yield isFromGit ? withPairedModes(change) : change;
      }
    },
    gaps: async ({ locator }) => (locator.isPartial ? [{ reason: 'record-missing' }] : []),
    close: () => snapshots.close(),
  };
}
