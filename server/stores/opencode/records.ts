import { z } from 'zod';
import { isObjectId } from '../../git/objects.ts';
import type { Read } from '../support/disk.ts';
import { type Fields, fieldsOf, isFields } from '../support/json-fields.ts';

/** Fields change between releases and between tools, so one of another shape counts as left out. */
const loose = <Schema extends z.ZodType>(schema: Schema) => schema.optional().catch(undefined);
const text = loose(z.string());
const time = loose(z.number());

export const StoredDiff = z.object({
  file: z.string(),
  status: text,
  patch: text,
  before: text,
  after: text,
});
export type StoredDiff = z.infer<typeof StoredDiff>;

export const Message = z.object({
  role: z.string(),
  parentID: text,
  time: loose(z.object({ created: time, completed: time })),
  path: loose(z.object({ cwd: text, root: text })),
  finish: text,
  error: loose(z.object({ name: text })),
  summary: loose(z.object({ diffs: z.array(StoredDiff) })),
});
export type Message = z.infer<typeof Message>;

const fileTexts = { before: text, after: text };

const ToolState = z.object({
  status: text,
  error: text,
  time: loose(z.object({ start: time, end: time })),
  input: loose(
    z.object({
      command: text,
      filePath: text,
      content: text,
      oldString: text,
      newString: text,
      replaceAll: loose(z.boolean()),
    }),
  ),
  metadata: loose(
    z.object({
      exists: loose(z.boolean()),
      sessionId: text,
      filediff: loose(z.object(fileTexts)),
      files: loose(z.array(z.object({ filePath: z.string(), type: text, movePath: text, ...fileTexts }))),
    }),
  ),
});

export const Part = z.object({
  type: z.string(),
  text,
  prompt: text,
  synthetic: loose(z.boolean()),
  // OpenCode records an empty string when git failed.
  snapshot: loose(z.string().refine(isObjectId)),
  files: loose(z.array(z.string())),
  tool: text,
  state: loose(ToolState),
});
export type Part = z.infer<typeof Part>;

/** In the metadata of a session that Rewindow copied. OpenCode's own fork of it takes this along. */
export const CopyMark = z.object({
  /** The copy, and the session that it was made from. */
  id: z.string(),
  from: z.string(),
  /** The time of the last copied message. */
  throughMs: z.number(),
});
export type CopyMark = z.infer<typeof CopyMark>;

export const SessionMetadata = loose(z.object({ rewindow: CopyMark }));

export interface SessionRecord {
  id: string;
  projectId: string;
  parentId: string | null;
  directory: string;
  title: string;
  version: string;
  /** The first message that an undo took back. */
  revertedFrom: string | null;
  createdAtMs: number;
  updatedAtMs: number;
  archived: boolean;
  forkedFrom?: string;
  copy?: CopyMark;
}

/** Where a session is kept: a JSON file up to 1.1, a database's older tables, or those of OpenCode 2. */
export interface SessionPlace {
  kind: 'json' | 'database' | 'v2';
  file: string;
}

export interface ListedSession {
  record: SessionRecord;
  place: SessionPlace;
  /** Changes with its messages and parts. */
  stamp: string;
  modifiedAtMs: number;
  /** It was deleted in OpenCode 2, which leaves the older tables alone. */
  isLeftover?: boolean;
}

export interface MessageHead {
  id: string;
  createdAtMs: number;
  /** Changes when the message does. */
  stamp: string;
}

export interface ExportedMessage {
  id: string;
  /** Part of the answer to a prompt. */
  isReply: boolean;
  /** As OpenCode's export has it. Left out where it is damaged. */
  row?: Fields;
}

/** Takes the parsed JSON of a message, and of each of its parts by id. */
export function exportedMessage(id: string, info: unknown, parts: [id: string, part: unknown][]): ExportedMessage {
  if (!isFields(info)) return { id, isReply: true };
  const isReply = info.role === 'assistant' && info.summary !== true;
  if (!parts.every(([, part]) => isFields(part))) return { id, isReply };
  return { id, isReply, row: { info: { ...info, id }, parts: parts.map(([id, part]) => ({ ...fieldsOf(part), id })) } };
}

/** One file's sessions. Methods may throw; a single bad record is returned instead. */
export interface Conversations {
  session(sessionId: string): SessionRecord | undefined;
  /** In order. */
  heads(sessionId: string): MessageHead[];
  message(sessionId: string, messageId: string): Read<Message>;
  /** In order. */
  parts(messageId: string): Read<Part>[];
  /** In order, with every field. */
  exported(sessionId: string): ExportedMessage[];
  /** The agent's own word on whether a turn is under way, where it has one for the session's last message. */
  isBusy?(sessionId: string, lastId: string | undefined): boolean | undefined;
  close(): void;
}

export const majorOf = (version: string): number => Number.parseInt(version, 10) || 0;

export function isOlderThan(version: string, major: number, minor: number): boolean {
  const [itsMajor = 0, itsMinor = 0] = version.split('.').map(Number);
  return itsMajor < major || (itsMajor === major && itsMinor < minor);
}
