import { join } from 'node:path';
import { backupFolder } from '../layout.ts';
import { identityOf, isLinked } from './neighbours.ts';
import { typedLinesBySession } from './prompt-history.ts';
import type { FolderSurvey, Found, Surveys } from './survey.ts';

const NOTHING: Found = { transcripts: [], sideFolders: [] };

/** Of the folders that see one session, the one in which it ran sorts last. */
function claimOf({ root, sessions }: FolderSurvey, sessionId: string): string {
  const { backups, sideFolders } = sessions.get(sessionId) ?? NOTHING;
  const signs = [
    backups !== undefined,
    typedLinesBySession(root).has(sessionId),
    sideFolders.includes(`session-env/${sessionId}`),
    !isLinked(join(root, 'projects')),
    !isLinked(join(root, 'file-history')),
  ];
  return signs.map(Number).join('') + root;
}

function transcriptIdentity({ root, sessions }: FolderSurvey, sessionId: string): string | undefined {
  const transcript = sessions.get(sessionId)?.transcripts[0];
  return transcript && identityOf(join(root, transcript.path));
}

/** Whether the other folder's listing of a session shows all that this one's would, and has the better right to. */
function isCoveredBy(other: FolderSurvey, own: FolderSurvey, sessionId: string): boolean {
  const [ownBackups, otherBackups] = [own, other].map(({ root }) => identityOf(backupFolder(root, sessionId)));
  return (
    transcriptIdentity(own, sessionId) === transcriptIdentity(other, sessionId) &&
    (ownBackups === undefined || ownBackups === otherBackups) &&
    claimOf(other, sessionId) > claimOf(own, sessionId)
  );
}

/** Whether data with no transcript is known to come from a session of this folder. */
function isOwnLeftover({ root }: FolderSurvey, sessionId: string, { backups, sideFolders }: Found): boolean {
  if (typedLinesBySession(root).has(sessionId)) return true;
  // A task list can have an id of its own, and be shared by sessions.
  const traces = sideFolders.filter((path) => !path.startsWith('tasks/'));
  // A folder that is a link may be filled by a config folder that cannot be seen from here.
  const folders = [...(backups ? ['file-history'] : []), ...traces.map((path) => path.slice(0, path.indexOf('/')))];
  return folders.some((name) => name === 'projects' || !isLinked(join(root, name)));
}

/** Whether this store lists what it has under an id. What it does not list, it never cleans. */
export function isOwnSession({ own, neighbours }: Surveys, sessionId: string): boolean {
  const found = own.sessions.get(sessionId) ?? NOTHING;
  const others = neighbours.filter(({ survey }) => survey.sessions.has(sessionId));
  if (found.transcripts.length === 0) {
    const livesElsewhere = others.some(({ survey }) => survey.sessions.get(sessionId)?.transcripts.length);
    if (livesElsewhere || !isOwnLeftover(own, sessionId, found)) return false;
  }
  return !others.some(({ isRead, survey }) => isRead && isCoveredBy(survey, own, sessionId));
}
