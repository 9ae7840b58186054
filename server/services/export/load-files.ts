import prettyBytes from 'pretty-bytes';
import { RewindowError } from '../../../shared/errors.ts';
import { LIMITS } from '../../../shared/limits.ts';
import type { FileChange, Side } from '../../../shared/model.ts';
import type { ExportedFile } from '../../domain/export/exported-file.ts';
import { contentIdsOf, sizeOf } from '../../domain/sides.ts';
import type { ResolvedTurn } from '../../domain/turn.ts';
import type { Contents } from '../history/contents.ts';

export function refuseIfTooLarge(sides: Side[]): void {
  const sizeBytes = sides.reduce((sum, side) => sum + sizeOf(side), 0);
  if (sizeBytes <= LIMITS.exportBytes) return;
  const [size, limit] = [sizeBytes, LIMITS.exportBytes].map((bytes) => prettyBytes(bytes, { binary: true }));
  throw new RewindowError(
    'too_large',
    `These files come to ${size}, and an export holds ${limit}. Choose fewer turns.`,
  );
}

/** Reads the bytes of `files` and gives the function that adds them to each. `sources` are the turns likely to have them. */
export async function loadFiles(contents: Contents, files: FileChange[], sources: ResolvedTurn[]) {
  const found = await contents.readAll(
    files.flatMap(({ before, after }) => [before, after]),
    sources,
  );
  for (const id of contentIdsOf(files)) if (!found.has(id)) found.set(id, await contents.read(id));

  const withBytes = (side: Side): ExportedFile['after'] => {
    if (side.state === 'present')
      return { bytes: found.get(side.contentId) as Uint8Array, mode: side.mode, link: side.link };
    return side.state === 'absent' ? null : undefined;
  };
  return ({ displayPath, before, after }: FileChange): ExportedFile => ({
    path: displayPath,
    before: withBytes(before),
    after: withBytes(after),
  });
}
