import { LIMITS } from '../../../shared/limits.ts';
import type { Side } from '../../../shared/model.ts';
import type { Bytes } from '../../domain/restore/merge.ts';
import type { Move } from '../../domain/restore/moves.ts';
import type { Core } from '../core.ts';
import { bySession } from '../history/by-session.ts';
import type { Turn } from './timeline.ts';

export type VersionReader = (side: Side) => Promise<Bytes>;

const SINGLE_READS = 12;
const BULK_BYTES = 64 * 1024 * 1024;

/** Whether a side can be compared or merged line by line. */
export const isSmallText = (side: Side): boolean =>
  side.state === 'absent' ||
  (side.state === 'present' && side.format.kind === 'text' && side.sizeBytes <= LIMITS.diffBytes);

async function readInBulk(core: Core, sources: Turn[], moves: Move[]): Promise<Map<string, Uint8Array>> {
  const contentIds = new Set<string>();
  let sizeBytes = 0;
  for (const side of moves.flatMap(({ target, hops }) => [target, ...hops.flatMap(({ from, to }) => [from, to])])) {
    if (side.state !== 'present' || !isSmallText(side) || contentIds.has(side.contentId)) continue;
    sizeBytes += side.sizeBytes;
    if (sizeBytes <= BULK_BYTES) contentIds.add(side.contentId);
  }
  const paths = new Set(sources.flatMap((turn) => turn.paths));
  const found = [];
  for (const { session, rows } of bySession(sources.filter(({ row }) => !row.vaultOnly))) {
    const store = core.sessions.storeOf(session);
    if (!store || session.entry === null) continue;
    const source = { store, entryJson: session.entry, workspace: session.workspace };
    const turns = rows.map(({ prompt, turn }) => ({ prompt, turn }));
    found.push(await core.pool.tasks('contents').readFromTurns(source, turns, { paths, contentIds }));
  }
  return new Map(found.flatMap((contents) => [...contents]));
}

/** Reading one version opens its session. Once that has happened a few times, the rest are read in one go. */
export function versionReader(core: Core, sources: Turn[], moves: Move[]): VersionReader {
  let reads = 0;
  let bulk: Promise<Map<string, Uint8Array>> | undefined;
  return async (side) => {
    if (side.state !== 'present') return null;
    if (++reads > SINGLE_READS) bulk ??= readInBulk(core, sources, moves);
    return (await bulk)?.get(side.contentId) ?? core.contents.read(side.contentId);
  };
}
