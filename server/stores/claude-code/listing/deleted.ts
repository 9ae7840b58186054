import { join } from 'node:path';
import type { DeletedReason } from '../../../../shared/reasons.ts';
import { listFolder, statFile } from '../../support/disk.ts';
import { backupFolder, isBackupName, type Place } from '../layout.ts';

/** Up to 2.1.150, `--resume` leaves a folder of hard links under an id at which nobody typed. */
function isGhost(folder: string): boolean {
  const listed = listFolder(folder);
  const backups = listed.state === 'ok' ? listed.value.filter(({ name }) => isBackupName(name)) : [];
  const isLinked = ({ name }: { name: string }) => {
    const stat = statFile(join(folder, name));
    return stat.state === 'ok' && stat.value.nlink > 1;
  };
  return backups.length > 0 && backups.every(isLinked);
}

/** The evidence about a session that is known to have no conversation. */
export function whyDeleted(root: string, sessionId: string, place: Place, wasTypedAt: boolean): DeletedReason {
  if (!place.hasBackups) return 'leftovers-only';
  return !wasTypedAt && isGhost(backupFolder(root, sessionId)) ? 'resume-ghost' : 'log-gone';
}
