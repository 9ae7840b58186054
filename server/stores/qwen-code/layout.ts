import { join } from 'node:path';
import { rulesOf } from '../../domain/recorded-path.ts';

export const SESSION_ID = /^[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}/i;
export const BACKUP_NAME = /^[0-9a-f]+@v\d+$/;
/** Qwen Code keeps the backups of this many snapshots. */
export const KEPT_SNAPSHOTS = 100;

/** Where a session's files are, by absolute path. */
export interface Place {
  /** Left out once it is deleted. */
  transcript?: string;
  subagentLogs: string[];
  backups: string;
}

export const backupFolder = (root: string, sessionId: string): string => join(root, 'file-history', sessionId);

export const settingsFileOf = (root: string): string => join(root, 'settings.json');

export function transcriptOf(root: string, workspace: string, sessionId: string): string {
  const spelled = rulesOf(workspace).sep === '/' ? workspace : workspace.toLowerCase();
  return join(root, 'projects', spelled.replace(/[^A-Za-z0-9]/g, '-'), 'chats', `${sessionId}.jsonl`);
}
