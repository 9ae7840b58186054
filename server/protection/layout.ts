import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { workspaceIdOf } from '../domain/ids.ts';
import { isMissing } from '../domain/system-error.ts';
import type { HookEvent, HookProtocol } from '../stores/parts.ts';

// What lies under `protected/` in the data folder. Hooks write here with no server, so it is all plain files.

export const protectedDirOf = (dataDir: string): string => join(dataDir, 'protected');
export const rulesFile = (dir: string): string => join(dir, 'rules.json');
export const hookFile = (dir: string): string => join(dir, 'hook.cjs');
export const workspacesFolder = (dir: string): string => join(dir, 'workspaces');
export const keptFolder = (dir: string, source: string, sessionId = ''): string =>
  join(dir, 'sessions', source, sessionId);

export const SNAPSHOT_SUFFIX = '.snapshot';

export interface Workspace {
  /** With links resolved. */
  path: string;
  /** The top of its repository, whose ignore files apply. The path itself where it is in none. */
  top: string;
  /** Patterns, as in `.gitignore`, for ignored files and secrets to record all the same. */
  include: string[];
  sinceMs: number;
}

export interface Rules {
  workspaces: Workspace[];
  /** Every git project is protected, but for those in `except`. */
  all?: { include: string[]; sinceMs: number; except: string[] };
  /** None of these is a workspace, nor is any folder above one. */
  homes: string[];
  /** Our data and the agents' stores, which are never recorded. */
  foreign: string[];
  /** The user's own list of what git ignores. */
  ignoresFile?: string;
  /** By source. */
  agents: Record<string, HookProtocol>;
  /** The agents' settings files that were made for the hooks, and go with them. */
  created: string[];
}

export const NO_RULES: Rules = { workspaces: [], homes: [], foreign: [], agents: {}, created: [] };

export type SkipReason = 'too-large' | 'sensitive' | 'unreadable';

/** The workspace at one moment. Paths are relative to it, with `/`. */
export interface Capture {
  tree: string;
  /** When each file that changed since the workspace's last capture was written or, at the latest, removed. */
  written: Record<string, number>;
  /** Files that are there and not in the tree. The stamp changes when the file does. */
  skipped: Record<string, { reason: SkipReason; stamp: string }>;
  /** New in the tree, and older than the last capture: moved here, or no longer ignored. */
  arrived: string[];
  /** Still there, and gone from the tree because they have become ignored. */
  dropped: string[];
  /** The modes of files that others may not read. Git keeps only the executable bit. */
  modes: Record<string, number>;
  /** Changes with every rule for ignoring that the tree itself does not hold. */
  rulesStamp: string;
  include: string[];
  /** Of the workspace's last capture. */
  previousTree?: string;
  /** When the workspace itself was removed, at the latest. */
  goneAtMs?: number;
}

export interface Snapshot extends Capture {
  /** When its hook started. It may then have waited for another. */
  calledAtMs: number;
  doneAtMs: number;
  /** The workspace as the agent spells it. */
  folder: string;
  /** Ids of the session's tasks that are running in the background. */
  background: string[];
  /** The session has gone on in another folder. */
  hasLeft?: true;
}

/** What a snapshot's file name says. `look` was taken later by Rewindow itself, for a turn that had no clean end. */
export interface SnapshotName {
  name: string;
  /** When it got the lock, so that names sort in the order in which they were taken. */
  atMs: number;
  event: HookEvent | 'look';
  source: string;
  sessionId: string;
}

export const nameOf = ({ atMs, event, source, sessionId }: Omit<SnapshotName, 'name'>): string =>
  `${atMs}.${event}.${source}.${sessionId}${SNAPSHOT_SUFFIX}`;

export function parseName(name: string): SnapshotName[] {
  const [, atMs, event, source, sessionId] = /^(\d+)\.(start|end|close|look)\.(.+)\.(.+)\.snapshot$/.exec(name) ?? [];
  return source && sessionId ? [{ name, atMs: Number(atMs), event: event as HookEvent, source, sessionId }] : [];
}

/** How the last attempt to record a workspace went. */
export interface WorkspaceState {
  path: string;
  last?: Pick<Capture, 'tree' | 'skipped' | 'modes' | 'rulesStamp'> & {
    atMs: number;
    fileCount: number;
    indexStamp: string;
  };
  failure?: { atMs: number; message: string };
}

/** Beside a kept conversation. */
export interface KeptSession {
  /** The agent's folder, and the conversation in it. */
  root: string;
  transcript: string;
  workspace: string;
  folder: string;
  background: string[];
}

export interface WorkspaceStore {
  folder: string;
  gitDir: string;
  snapshots: string;
  stateFile: string;
}

export function storeAt(dir: string, workspaceId: string): WorkspaceStore {
  const folder = join(workspacesFolder(dir), workspaceId);
  const [gitDir, snapshots, stateFile] = [join(folder, 'git'), join(folder, 'snapshots'), join(folder, 'state.json')];
  return { folder, gitDir, snapshots, stateFile };
}

export const storeOf = (dir: string, path: string): WorkspaceStore => storeAt(dir, workspaceIdOf(path));

export const aboutFile = (sessionFolder: string): string => join(sessionFolder, 'about.json');
/** Laid out like the agent's own folder, so that its adapter can read it. */
export const logRoot = (sessionFolder: string): string => join(sessionFolder, 'log');

/** Undefined for a file that is missing, or that a power cut has left in pieces. */
export function readRecord<Value>(file: string): Value | undefined {
  try {
    return JSON.parse(readFileSync(file, 'utf8'));
  } catch (error) {
    if (isMissing(error) || error instanceof SyntaxError) return undefined;
    throw error;
  }
}

export const readRules = (dir: string): Rules => readRecord(rulesFile(dir)) ?? NO_RULES;

export function writeRecord(file: string, value: object): void {
  const temporary = `${file}.${process.pid}.tmp`;
  mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
  try {
    writeFileSync(temporary, JSON.stringify(value));
    renameSync(temporary, file);
  } finally {
    rmSync(temporary, { force: true });
  }
}
