import prettyBytes from 'pretty-bytes';
import { RewindowError } from '../../../shared/errors.ts';
import { LIMITS } from '../../../shared/limits.ts';
import type { FileChange, Side } from '../../../shared/model.ts';
import type { ExportedFile } from '../../domain/export/exported-file.ts';
import { contentIdsOf } from '../../domain/sides.ts';
import type { Core } from '../core.ts';
import { bySession } from '../history/by-session.ts';
import type { RecordedTurn } from './recorded-turns.ts';

export function refuseIfTooLarge(sides: Side[]): void {
  const sizeBytes = sides.reduce((sum, side) => sum + (side.state === 'present' ? side.sizeBytes : 0), 0);
  if (sizeBytes <= LIMITS.exportBytes) return;
  const [size, limit] = [sizeBytes, LIMITS.exportBytes].map((bytes) => prettyBytes(bytes, { binary: true }));
  throw new RewindowError(
    'too_large',
    `These files come to ${size}, and an export holds ${limit}. Choose fewer turns.`,
  );
}

/**
 * Reads the bytes of `files` and gives the function that adds them to each.
 * `sources` are the turns likely to have them, which spares opening a session once for every version.
 */
export async function loadFiles(core: Core, files: FileChange[], sources: RecordedTurn[]) {
  const wanted = { paths: new Set(files.map(({ path }) => path)), contentIds: new Set(contentIdsOf(files)) };
  const contents = new Map<string, Uint8Array>();
  for (const { session, rows } of bySession(sources)) {
    const store = core.sessions.storeOf(session);
    if (!store || session.entry === null) continue;
    const source = { store, entryJson: session.entry, workspace: session.workspace };
    const stored = rows.filter((row) => !row.vaultOnly).map(({ prompt, turn }) => ({ prompt, turn }));
    for (const [id, bytes] of await core.pool.tasks('contents').readFromTurns(source, stored, wanted)) {
      contents.set(id, bytes);
    }
  }
  for (const id of wanted.contentIds) if (!contents.has(id)) contents.set(id, await core.contents.read(id));

  const withBytes = (side: Side): ExportedFile['after'] => {
    if (side.state === 'present') return { bytes: contents.get(side.contentId) as Uint8Array, mode: side.mode };
    return side.state === 'absent' ? null : undefined;
  };
  return ({ displayPath, before, after }: FileChange): ExportedFile => ({
    path: displayPath,
    before: withBytes(before),
    after: withBytes(after),
  });
}
