import { join } from 'node:path';
import type { InferredReason } from '../../../shared/reasons.ts';
import { relativeInside } from '../../domain/recorded-path.ts';
import { turnNumberOf } from '../dsh/home.ts';
import { changedBy, logWitness } from '../dsh/logged-sides.ts';
import { liveSide, unknown } from '../dsh/sides.ts';
import { isSha1, modifiedAtMs, readContentFile, sha1 } from '../dsh/store-files.ts';
import { sideAtEnd } from '../dsh/working-folder.ts';
import type { RecordedSide, SessionEntry, SessionReader, Store } from '../store.ts';
import { inferredSide } from '../support/tree-sides.ts';
import { type Chain, Shelf } from './chain.ts';
import { type Layout, layoutOf, objectFile } from './layout.ts';
import type { SnapshotsPlace } from './listing.ts';
import { endsTurn } from './records.ts';
import type { SnapshotsLocator } from './scan.ts';

function readObject(store: Store, layout: Layout, hash: string, cwd: string, path: string): RecordedSide {
  if (!isSha1(hash)) return unknown('damaged');
  const file = objectFile(layout.objects, hash);
  const read = readContentFile(file);
  if (read.state === 'ok' && sha1(read.value) === hash) return { state: 'present', bytes: read.value };
  const current = liveSide(store, cwd, path).side;
  if (current.state === 'present' && !current.link && sha1(current.bytes) === hash)
    return { state: 'present', bytes: current.bytes };
  if (read.state === 'failed') return unknown('unreadable', read.problem);
  const object = `The object that holds a version of ${path}`;
  return read.state === 'missing'
    ? unknown('backup-missing', { code: 'missing-content', file, detail: `${object} is gone.` })
    : unknown('damaged', { code: 'damaged-content', file, detail: `${object} does not match its hash.` });
}

/** When the workspace's own list of exclusions last changed. The key's spelling depends on the system that wrote it. */
function exclusionsChangedAtMs({ ignore }: Layout, cwd: string): number {
  const spellings = [cwd, cwd.normalize('NFC').toLowerCase()];
  return Math.max(...spellings.map((key) => modifiedAtMs(join(ignore, `${sha1(key).slice(0, 12)}.json`)) ?? 0));
}

function doubtOf(layout: Layout, { record }: Chain, path: string, side: RecordedSide): InferredReason | undefined {
  // Version 1 does not list what it skipped, and some of its releases took deltas against another session's scan.
  const mayBeSkipped = () => record.v === 1 || exclusionsChangedAtMs(layout, record.cwd) > record.at;
  if (side.state === 'absent' && mayBeSkipped()) return 'may-have-existed';
  if (record.v === 1 && !record.full && !record.changes.has(path)) return 'backup-may-be-damaged';
  return record.phase === 'baseline' || record.window?.risk.includes(path) ? 'may-include-earlier-edits' : undefined;
}

export async function openSnapshots(
  store: Store,
  { place }: SessionEntry<SnapshotsPlace>,
): Promise<SessionReader<SnapshotsLocator>> {
  const layout = layoutOf(store);
  const shelf = new Shelf();
  const witness = logWitness(place.log);

  function chainAt(file: string | undefined): Chain | undefined {
    const snapshot = file === undefined ? undefined : shelf.stored(file);
    return snapshot && shelf.chain(snapshot);
  }

  function sideIn(chain: Chain, path: string): RecordedSide {
    const { cwd } = chain.record;
    const relative = relativeInside(cwd, path);
    if (!relative) return unknown('not-recorded');
    const state = chain.stateOf(relative);
    if (state !== null && typeof state !== 'string') return unknown(state.reason);
    const side: RecordedSide = state === null ? { state: 'absent' } : readObject(store, layout, state, cwd, path);
    return inferredSide(side, doubtOf(layout, chain, relative, side));
  }

  return {
    async *changes({ nativeId, paths, cleaned, locator }, wants) {
      const [opening, closing] = [chainAt(locator.before), chainAt(locator.after)];
      const lost = unknown(cleaned || locator.before ? 'pruned' : 'not-recorded');
      for (const path of paths.filter(wants)) {
        let before = opening ? sideIn(opening, path) : lost;
        let after = lost;
        if (closing) {
          const isEnd = endsTurn(closing.record, opening?.record);
          after = inferredSide(sideIn(closing, path), isEnd ? undefined : 'may-include-later-edits');
        } else if (opening && locator.period) {
          after = sideAtEnd(store, opening.record.cwd, { path, before }, locator.period);
        }
        // Only a later snapshot shows that the plugin would have taken this file.
        if (before.state === 'absent' && !(closing && after.state === 'present')) {
          before = inferredSide(before, 'may-have-existed');
        }
        yield witness({ path, before, after, ...changedBy(locator, path) }, turnNumberOf(nativeId));
      }
    },
    gaps: async ({ locator }) => (locator.ranShell && !locator.before ? [{ reason: 'record-missing' }] : []),
    close: async () => {},
  };
}
