import { join } from 'node:path';

export const SESSION_ID = /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}$/i;
export const SESSION_ID_LENGTH = 36;
/** Claude Code keeps the backups of this many checkpoints, from `PRUNES_SINCE` on. */
export const KEPT_CHECKPOINTS = 100;
export const PRUNES_SINCE = '2.1.208';
/** Before this version, `/rewind` passes over missing backups in silence, and still deletes the newer files. */
export const CHECKS_BACKUPS_SINCE = '2.1.358';

/** Where a session's files are. Paths are relative to the root. */
export interface Place {
  transcript?: string;
  /** `transcript` is a kind of file that no known version writes. */
  isForeign?: true;
  /** A further transcript, or one set aside, has this id. */
  hasOtherTranscript?: true;
  hasBackups?: true;
  /** `projects/<slug>/<id>`, `session-env/<id>` and `tasks/<id>`, where they exist. */
  sideFolders: string[];
}

export const backupFolder = (root: string, sessionId: string): string => join(root, 'file-history', sessionId);

export const titleFilesOf = ({ sideFolders }: Place): string[] =>
  sideFolders.filter((path) => path.startsWith('projects/')).map((path) => `${path}/custom-title.json`);

export const slugOf = (folder: string): string => folder.replace(/[^A-Za-z0-9]/g, '-');

export const isBackupName = (name: string): boolean => /@v\d+$/.test(name);

/** A row that names no version is read as the newest. */
export function isOlder(version: string | undefined, than: string): boolean {
  return version !== undefined && rankOf(version) < rankOf(than);
}

function rankOf(version: string): number {
  const [major = 0, minor = 0, patch = 0] = version.split('.').map((part) => Number.parseInt(part, 10));
  return major * 1e10 + minor * 1e5 + patch;
}
