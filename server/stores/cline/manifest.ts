import { createHash } from 'node:crypto';
import { basename, join } from 'node:path';
import { z } from 'zod';
import type { Problem } from '../../../shared/model.ts';
import type { Store } from '../store.ts';
import { type Read, readJson } from '../support/disk.ts';
import { StampedCache } from '../support/file-stamps.ts';
import { fieldsOf, listOf, stringOf, timeOf } from '../support/json-fields.ts';

export const SESSIONS_OPTION = 'sessionsFolder';
export const MESSAGES_SUFFIX = '.messages.json';

/** A checkpoint: a commit in the project's repository. One of kind `commit` is the project's own `HEAD`. */
const Entry = z.object({ ref: z.string(), createdAt: z.number(), kind: z.string().default('stash') });
export type Entry = z.infer<typeof Entry>;

/** What we use of `<id>.json`. */
export interface Manifest {
  title: string;
  cwd: string;
  /** The top of the project, at or above `cwd`. */
  top: string;
  startedAtMs: number;
  status?: string;
  pid?: number;
  /** Oldest first. */
  history: Entry[];
  /** A fork and an undo each start a new session. */
  origin?: { id: string; isUndo: boolean };
  newer?: Problem;
}

export const sessionsFolderOf = ({ root, options }: Store): string =>
  options[SESSIONS_OPTION] || join(root, 'sessions');
export const manifestFileIn = (folder: string): string => join(folder, `${basename(folder)}.json`);
export const messagesFileIn = (folder: string): string => join(folder, basename(folder) + MESSAGES_SUFFIX);
export const scratchNameOf = (cwd: string, id: string): string =>
  createHash('sha256').update(`${cwd}\0${id}`).digest('hex').slice(0, 32);

function newerFormat(file: string, sign: string): Problem {
  const detail = `This is a newer Cline format than Rewindow knows (${sign}), so its files are not shown and nothing is cleaned.`;
  return { code: 'unknown-format', file, detail };
}

export const newerVersion = (file: string, version: unknown = 1): Problem | undefined =>
  version === 1 ? undefined : newerFormat(file, `version ${JSON.stringify(version)}`);

function readManifest(file: string): Read<Manifest> {
  const read = readJson(file, z.record(z.string(), z.unknown()));
  if (read.state !== 'ok') return read;
  const { version, cwd, workspace_root: top, started_at: startedAt, status, pid, metadata } = read.value;
  const { title, checkpoint, fork, restoredFromSessionId: undone } = fieldsOf(metadata);
  const history = listOf(fieldsOf(checkpoint).history).flatMap((entry) => Entry.safeParse(entry).data ?? []);
  const strange = history.find(({ kind }) => kind !== 'stash' && kind !== 'commit');
  // A copy may carry its parent's origin along. Ids begin with their time, so the later one is its own.
  const parent = [undone, fieldsOf(fork).forkedFromSessionId]
    .flatMap((id) => stringOf(id) ?? [])
    .sort()
    .at(-1);
  const value: Manifest = {
    title: stringOf(title)?.trim() ?? '',
    cwd: stringOf(cwd) ?? '',
    top: stringOf(top) ?? stringOf(cwd) ?? '',
    startedAtMs: Number(/^\d{13}(?=_)/.exec(basename(file))?.[0]) || timeOf(startedAt),
    status: stringOf(status),
    pid: z.int().positive().safeParse(pid).data,
    history: history.sort((a, b) => a.createdAt - b.createdAt),
    origin: parent ? { id: parent, isUndo: parent === undone } : undefined,
    newer: newerVersion(file, version) ?? (strange && newerFormat(file, `checkpoints of kind "${strange.kind}"`)),
  };
  if (value.cwd || value.newer) return { state: 'ok', value };
  return { state: 'failed', problem: { code: 'bad-record', file, detail: 'It names no working folder.' } };
}

const cache = new StampedCache<Read<Manifest>>();

export function manifestIn(folder: string): Read<Manifest> {
  const file = manifestFileIn(folder);
  return cache.get(file, () => readManifest(file));
}
