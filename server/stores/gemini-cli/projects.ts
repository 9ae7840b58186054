import { hash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { z } from 'zod';
import type { Problem } from '../../../shared/model.ts';
import { rulesOf } from '../../domain/recorded-path.ts';
import { causeOf } from '../../domain/system-error.ts';
import { type Read, readJson, readText, statFile } from '../support/disk.ts';
import { StampedCache, stampOfStat } from '../support/file-stamps.ts';
import { timeOf } from '../support/json-fields.ts';
import { Survey } from '../support/survey.ts';
import { type ChatHeader, readHeader } from './chat-files.ts';
import { isSlashCommand } from './rows.ts';

export interface ChatFile extends ChatHeader {
  file: string;
  stamp: string;
  modifiedAtMs: number;
}

export interface TypedLine {
  sessionId: string;
  messageId: number;
  message: string;
  atMs: number;
}

export interface ProjectSession {
  id: string;
  /** Older files first. None for a deleted session. */
  chats: ChatFile[];
  subagentChats: ChatFile[];
  /** From `logs.json`, which outlives the chat. */
  typed: TypedLine[];
}

/** All that Gemini CLI keeps for one workspace. */
export interface Project {
  workspace: string | null;
  /** Its folders' names under `tmp` and `history`: the hashed one of older releases first, then the slug. */
  names: string[];
  /** The folders under `history` that hold a repository, in the same order. */
  histories: string[];
  sessions: ProjectSession[];
}

export const projectHashOf = (workspace: string): string => hash('sha256', workspace, 'hex');
export const isHashedName = (name: string): boolean => /^[0-9a-f]{64}$/.test(name);

/** A chat, or what Gemini CLI leaves when it writes one anew. */
const KNOWN_FILE = /\.jsonl?(?:\.(?:unreadable|tmp)-\d+)?$/;

const Registry = z.object({ projects: z.record(z.string(), z.string()) });
const TypedLines = z.array(
  z
    .object({ sessionId: z.string(), messageId: z.number(), message: z.string(), timestamp: z.string() })
    .transform(({ timestamp, ...line }): TypedLine => ({ ...line, atMs: timeOf(timestamp) }))
    .nullable()
    .catch(null),
);

const registries = new StampedCache<Read<z.infer<typeof Registry>>>(100);
const markers = new StampedCache<Read<string>>();
const typedLines = new StampedCache<Read<z.infer<typeof TypedLines>>>();
const headers = new StampedCache<Read<ChatHeader>>();

function chatFileOf(survey: Survey, file: string): ChatFile[] {
  const stat = /\.jsonl?$/.test(file) ? survey.value(statFile(file)) : undefined;
  if (!stat) return [];
  const stamp = stampOfStat(stat);
  const read = (): Read<ChatHeader> => {
    try {
      return { state: 'ok', value: readHeader(file, stat) };
    } catch (error) {
      return { state: 'failed', problem: { code: 'cannot-read', file, detail: causeOf(error) } };
    }
  };
  const header = survey.value(headers.get(file, read, stamp));
  return header ? [{ ...header, file, stamp, modifiedAtMs: stat.mtimeMs }] : [];
}

export function readTypedLines(survey: Survey, tmpFolders: string[]): TypedLine[] {
  const lines = tmpFolders
    .map((folder) => join(folder, 'logs.json'))
    .flatMap((file) => survey.value(typedLines.get(file, () => readJson(file, TypedLines))) ?? [])
    .filter((line) => line !== null);
  return [...new Map(lines.map((line) => [`${line.sessionId} ${line.messageId} ${line.atMs}`, line])).values()];
}

function listProjectSessions(survey: Survey, tmpFolders: string[]): ProjectSession[] {
  const sessions = new Map<string, ProjectSession>();
  const sessionOf = (id: string): ProjectSession => {
    const session = sessions.get(id) ?? { id, chats: [], subagentChats: [], typed: [] };
    sessions.set(id, session);
    return session;
  };
  for (const line of readTypedLines(survey, tmpFolders)) sessionOf(line.sessionId).typed.push(line);

  // Migration copies the hashed folder, so a name that comes again stands for the same file.
  const chats = new Map<string, ChatFile>();
  const strays: string[] = [];
  const subagentChats = new Map<string, { parentId: string; chat: ChatFile }>();
  for (const folder of tmpFolders.map((tmp) => join(tmp, 'chats'))) {
    for (const entry of survey.entries(folder)) {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) {
        for (const chat of survey.entries(path).flatMap(({ name }) => chatFileOf(survey, join(path, name))))
          subagentChats.set(basename(chat.file), { parentId: entry.name, chat });
      } else if (entry.name.startsWith('session-')) {
        for (const chat of chatFileOf(survey, path)) chats.set(entry.name, chat);
        if (!KNOWN_FILE.test(entry.name)) strays.push(path);
      }
    }
  }
  // A file beside a chat of the same name is someone's backup of it.
  for (const file of strays.filter(
    (it) => !['.json', '.jsonl'].some((end) => chats.has(basename(it).replace(/\..*/, end))),
  )) {
    const detail = 'It is named like a chat, in a format that is not known. A newer Gemini CLI may have written it.';
    survey.problems.push({ code: 'unknown-format', file, detail });
  }
  const known = [...sessions.keys(), ...[...chats.values()].flatMap(({ sessionId }) => sessionId ?? [])];
  const byShortId = new Map(known.map((id) => [id.slice(0, 8), id]));
  for (const [name, chat] of [...chats].sort(([a], [b]) => (a < b ? -1 : 1))) {
    const stem = name.replace(/\.jsonl?$/, '');
    const session = sessionOf(chat.sessionId ?? byShortId.get(stem.slice(-8)) ?? stem);
    (chat.isSubagent ? session.subagentChats : session.chats).push(chat);
  }
  // Where only a subagent's own file is left, that is the conversation.
  for (const session of sessions.values())
    if (session.chats.length === 0) session.chats = session.subagentChats.splice(0);
  for (const { parentId, chat } of subagentChats.values()) sessions.get(parentId)?.subagentChats.push(chat);
  return [...sessions.values()].filter(
    ({ chats, typed }) => chats.length > 0 || typed.some(({ message }) => !isSlashCommand(message)),
  );
}

/** Slugs are never computed: the marker in a folder names its workspace, and else the registry does. */
function workspacesOf(root: string, names: string[]): Map<string, string> {
  const registryFile = join(root, 'projects.json');
  const registry = registries.get(registryFile, () => readJson(registryFile, Registry));
  const registered = Object.entries(registry.state === 'ok' ? registry.value.projects : {});
  const workspaces = new Map(registered.map(([path, name]) => [name, path]));
  for (const name of names) {
    for (const file of ['history', 'tmp'].map((top) => join(root, top, name, '.project_root'))) {
      const marker = markers.get(file, () => readText(file));
      if (marker.state === 'ok' && marker.value.trim()) workspaces.set(name, marker.value.trim());
    }
  }
  for (const [name, path] of [...workspaces]) {
    if (rulesOf(path).isAbsolute(path)) workspaces.set(projectHashOf(path), path);
    else workspaces.delete(name);
  }
  return workspaces;
}

/** With any problem, unknown is not unused. */
export function listProjects(root: string): { projects: Project[]; problems: Problem[] } {
  const survey = new Survey();
  const [tmp, history] = [join(root, 'tmp'), join(root, 'history')];
  const names = [...new Set([...survey.folderNames(tmp), ...survey.folderNames(history)])];
  const workspaces = workspacesOf(root, names);
  const grouped = new Map<string, string[]>();
  for (const name of names.sort((a, b) => Number(isHashedName(b)) - Number(isHashedName(a)))) {
    const key = workspaces.get(name) ?? name;
    grouped.set(key, [...(grouped.get(key) ?? []), name]);
  }
  const projects = [...grouped.values()]
    .map((own) => ({
      workspace: workspaces.get(own[0] ?? '') ?? null,
      names: own,
      histories: own.map((name) => join(history, name)).filter((folder) => existsSync(join(folder, '.git'))),
      sessions: listProjectSessions(
        survey,
        own.map((name) => join(tmp, name)),
      ),
    }))
    .filter(({ histories, sessions }) => histories.length + sessions.length > 0);
  if (projects.length > 0 && survey.problems.length === 0 && !existsSync(tmp)) {
    survey.problems.push({
      code: 'cannot-list',
      file: tmp,
      detail: 'There are snapshots, but the folder of the chats is gone.',
    });
  }
  return { projects, problems: survey.problems };
}
