import type { FileChange } from '../../../shared/model.ts';
import type { Core } from '../core.ts';
import { bySession } from '../history/by-session.ts';
import type { LocatedCheckpoint } from '../history/checkpoints.ts';

export const isPartlyLost = ({ before, after }: FileChange): boolean =>
  before.state === 'unknown' || after.state === 'unknown';

export const isEncrypted = ({ before, after }: FileChange): boolean =>
  [before, after].some((side) => side.state === 'present' && side.encrypted);

/** `plain` are the turns that can be copied without putting anything new in the clear. */
export async function splitByEncryption({ resolver }: Core, turns: LocatedCheckpoint[]) {
  const refused = new Set<string>();
  let encryptedFileCount = 0;
  for (const { session, rows } of bySession(turns.filter(({ row }) => !row.copied))) {
    const filesByTurn = await resolver.readTurns(session, rows);
    for (const [position, row] of rows.entries()) {
      const count = filesByTurn[position]?.filter(isEncrypted).length ?? 0;
      if (count > 0) refused.add(row.id);
      encryptedFileCount += count;
    }
  }
  return { plain: turns.filter(({ row }) => !refused.has(row.id)), encryptedFileCount };
}
