import { join } from 'node:path';
import { z } from 'zod';
import type { Problem } from '../../../shared/model.ts';
import { codeOf } from '../../domain/system-error.ts';
import { type Read, readJson } from '../support/disk.ts';
import { lastWriteMs, StampedCache } from '../support/file-stamps.ts';
import { isRecent } from '../support/recent.ts';
import { Survey } from '../support/survey.ts';
import { backupFolder, type Place, SESSION_ID } from './layout.ts';
import { transcripts } from './transcript.ts';

/** All that is on disk under one session's id. */
export interface Found extends Place {
  id: string;
  isArchived: boolean;
  hasBackups: boolean;
  /** Written at each launch, and never removed by Qwen Code. */
  runtime?: string;
  /** A file of its own that no known version writes. */
  novelty?: string;
  isRunning: boolean;
  modifiedAtMs: number;
}

const Runtime = z.object({ schema_version: z.number(), pid: z.int().positive().optional() });
const runtimes = new StampedCache<Read<z.output<typeof Runtime>>>();

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}

export const novelProblem = (file: string): Problem => ({
  code: 'unknown-format',
  file,
  detail: 'It is in a format that is newer than this Rewindow knows, so nothing of its session is cleaned.',
});

export function inventoryOf(
  root: string,
  nowMs: number,
): { sessions: Found[]; folders: string[]; problems: Problem[] } {
  const survey = new Survey();
  const [found, folders, strangers] = [new Map<string, Found>(), [] as string[], new Map<string, string>()];
  const backedUp = new Set(survey.folderNames(join(root, 'file-history')));
  function sessionOf(id: string): Found {
    const blank = { isArchived: false, isRunning: false, modifiedAtMs: 0, subagentLogs: [] };
    const session = found.get(id) ?? { ...blank, id, backups: backupFolder(root, id), hasBackups: backedUp.has(id) };
    found.set(id, session);
    return session;
  }

  for (const project of survey.folderNames(join(root, 'projects')).map((name) => join(root, 'projects', name))) {
    const chats = join(project, 'chats');
    folders.push(chats);
    for (const folder of [join(chats, 'archive'), chats]) {
      for (const { name } of survey.entries(folder)) {
        const [[id] = [], file] = [SESSION_ID.exec(name) ?? undefined, join(folder, name)];
        if (!id) continue;
        if (name === `${id}.jsonl`) Object.assign(sessionOf(id), { transcript: file, isArchived: folder !== chats });
        else if (name === `${id}.runtime.json`) sessionOf(id).runtime = file;
        else strangers.set(sessionOf(id).id, file);
      }
    }
    for (const id of survey.folderNames(join(project, 'subagents'))) {
      const folder = join(project, 'subagents', id);
      const logs = found.has(id) ? survey.entries(folder).filter(({ name }) => name.endsWith('.jsonl')) : [];
      found.get(id)?.subagentLogs.push(...logs.map(({ name }) => join(folder, name)));
    }
  }

  // A marker holds a token, so only its name is read. That is a process id, which the session's runtime file has too.
  const marked = new Set(found.size > 0 ? survey.entries(join(root, 'sessions')).map(({ name }) => name) : []);
  for (const session of found.values()) {
    const { id, runtime, transcript, subagentLogs } = session;
    const read = runtime ? runtimes.get(runtime, () => readJson(runtime, Runtime)) : undefined;
    const { pid, schema_version: version = 1 } = read?.state === 'ok' ? read.value : {};
    session.modifiedAtMs = lastWriteMs(transcript ? [transcript, ...subagentLogs] : [runtime ?? '', session.backups]);
    // A process in a container cannot be seen from here, and a headless run leaves no marker.
    const isActive = transcript !== undefined && isRecent(session.modifiedAtMs, nowMs);
    const isOpen = pid !== undefined && marked.has(`${pid}.json`) && (isActive || isAlive(pid));
    session.isRunning = isOpen || (isActive && transcripts.read(transcript).sink.isMidTurn);
    // Without a transcript, any other file of the session may be its conversation.
    session.novelty = version > 1 ? runtime : transcript ? undefined : strangers.get(id);
  }
  return { sessions: [...found.values()], folders, problems: survey.problems };
}
