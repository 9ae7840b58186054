import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isPlainName, listFolder } from '../../support/disk.ts';
import type { Fact } from './facts.ts';

const LOG_NAME = /^agent-.+\.jsonl$/;
const FOLDER_DEPTH = 3;

export const logNameOf = (agentId: string): string => `agent-${agentId}.jsonl`;

export const isSubagentLog = (name: string): boolean => LOG_NAME.test(name);

function logsBelow(project: string, folder: string, depth: number): string[] {
  const listed = listFolder(join(project, folder));
  if (listed.state !== 'ok') return [];
  return listed.value.flatMap((entry) => {
    if (entry.isDirectory() && depth > 1) return logsBelow(project, `${folder}/${entry.name}`, depth - 1);
    return entry.isFile() && isSubagentLog(entry.name) ? `${folder}/${entry.name}` : [];
  });
}

/** The transcripts in the session's own folder, relative to the project's. */
export function subagentLogsIn(project: string, sessionId: string): string[] {
  return existsSync(join(project, sessionId)) ? logsBelow(project, `${sessionId}/subagents`, FOLDER_DEPTH) : [];
}

/** 2.0.x keeps them beside the session's transcript, so only the result of the call leads to one. */
export function subagentLogsNamedBy(project: string, facts: Fact[]): string[] {
  const names: string[] = [];
  for (const fact of facts) if (fact.type === 'result' && fact.agentId) names.push(logNameOf(fact.agentId));
  return names.filter((name) => isPlainName(name) && existsSync(join(project, name)));
}
