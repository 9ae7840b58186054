import { realPathOf } from '../files/obstacle.ts';
import {
  aboutFile,
  type KeptSession,
  keptFolder,
  type Rules,
  readRecord,
  type SnapshotName,
  type Workspace,
} from './layout.ts';
import { workspaceAt } from './workspaces.ts';

export interface Occasion extends Omit<SnapshotName, 'name'> {
  /** Left out by Rewindow itself, which goes by the session's last hook. */
  cwd?: string;
  transcript?: string;
  background?: string[];
}

interface Place {
  workspace: Workspace;
  /** Where the session is now. */
  here: Workspace | undefined;
  earlier: KeptSession | undefined;
}

/** The workspace to record, if any. A turn ends where it began, and a session that has had no turn leaves nothing. */
export function placeOf(dir: string, rules: Rules, { source, sessionId, event, cwd }: Occasion): Place | undefined {
  if (!/^[\w-]{1,100}$/.test(sessionId ?? '')) return undefined;
  const earlier = readRecord<KeptSession>(aboutFile(keptFolder(dir, source, sessionId)));
  const here = cwd ? workspaceAt(rules, realPathOf(cwd), earlier?.workspace) : undefined;
  const begun = earlier ? workspaceAt(rules, earlier.workspace) : event === 'end' && here;
  const workspace = event === 'start' ? here : begun;
  return workspace ? { workspace, here, earlier } : undefined;
}
