import { basename, relative, sep } from 'node:path';
import type { Claim } from '../stores/parts.ts';
import { parseName, readRecord, storeAt, type WorkspaceState } from './layout.ts';

/** Says whose each file under `protected/` is. A workspace's git objects are shared by all its sessions. */
export function claimsIn(dir: string): (file: string) => Claim {
  const workspaces = new Map<string, string | undefined>();
  return (file) => {
    const [top, id = '', sessionId] = relative(dir, file).split(sep);
    if (top === 'sessions' && sessionId) return { category: 'transcripts', owners: [sessionId] };
    if (top !== 'workspaces') return { category: 'other', owners: [] };
    if (!workspaces.has(id)) workspaces.set(id, readRecord<WorkspaceState>(storeAt(dir, id).stateFile)?.path);
    const owners = parseName(basename(file)).map((name) => name.sessionId);
    return { category: 'checkpoints', owners, workspace: workspaces.get(id) };
  };
}
