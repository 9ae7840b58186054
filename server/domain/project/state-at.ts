import type { Side } from '../../../shared/model.ts';
import { hasSameBytes, isExact, modeOf } from '../sides.ts';

/** All that tells how one file of a project stood at some moment. */
export interface Witnesses {
  /** The record of the turn that began or ended then, or a snapshot taken then. */
  recorded?: Side;
  /** As the next turn to change it found it. */
  later?: Side;
  /** A turn between the moment and that one may have changed it unseen. */
  isBlind?: boolean;
  /** As the last turn to change it left it. */
  earlier?: Side;
  /** In the commit that was checked out then. */
  committed: Side;
  disk: Side;
  /** It has not been written, or removed, since. */
  isUntouched: boolean;
}

const known = (side: Side | undefined): Side | undefined => (side?.state === 'unknown' ? undefined : side);

function bestOf({ recorded, later, isBlind, earlier, committed, disk, isUntouched }: Witnesses): [Side, boolean] {
  const expected = known(earlier) ?? committed;
  const agrees = (side: Side): boolean => earlier?.state !== 'unknown' && hasSameBytes(side, expected);
  if (recorded && isExact(recorded)) return [recorded, true];
  // A file that is moved keeps its time, so the disk does not speak for a path that a later turn changed.
  if (isUntouched && !later && known(disk)) return [disk, true];
  if (recorded) return [known(recorded) ?? known(later) ?? expected, hasSameBytes(recorded, later ?? disk)];
  if (!later) return [expected, agrees(disk)];
  return [known(later) ?? expected, agrees(later) || (isExact(later) && !known(earlier) && !isBlind)];
}

/** The best reading of the file, and whether it is more than a guess. */
export function stateAt(witnesses: Witnesses): { side: Side; isSure: boolean } {
  const [side, isSure] = bestOf(witnesses);
  if (side.state !== 'present' || side.link) return { side, isSure: isSure && side.state !== 'unknown' };
  return { side: { ...side, mode: side.mode ?? modeOf(witnesses.disk) ?? modeOf(witnesses.committed) }, isSure };
}
