import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { LocalText } from '../../../shared/model.ts';
import type { KeptData, RemovalPlan, RemovalRequest, StoreStep } from '../parts.ts';
import type { Store } from '../store.ts';
import { lastWriteMs } from '../support/file-stamps.ts';
import { planTemporaryPacks } from '../support/git-folder.ts';
import { isShown } from './chat.ts';
import { readChat } from './chat-files.ts';
import { lastActivityMs, sessionsWithData } from './listing.ts';
import { isHashedName, listProjects, type Project, type ProjectSession } from './projects.ts';
import { readSnapshots } from './shadow.ts';

const HOUR_MS = 3_600_000;

export const ONE_HISTORY: LocalText = {
  en: 'All Gemini CLI sessions of a workspace share one history of snapshots, and single turns cannot be cut out of it.',
  zh: '同一工作区的所有 Gemini CLI 会话共用一份快照历史，无法从中单独移除某些轮次。',
};

const SHARED: LocalText = {
  en: 'Other Gemini CLI sessions of this workspace use the same snapshots. Select all of them to clean the workspace.',
  zh: '此工作区的其他 Gemini CLI 会话也在使用这些快照。选中全部会话才能清理该工作区。',
};

const NEWER: LocalText = {
  en: 'A chat of this workspace is in a newer format than Rewindow knows, so nothing of it is cleaned.',
  zh: '此工作区有对话采用了 Rewindow 尚不认识的较新格式，因此不会清理其中的任何数据。',
};

/** A chat in which nothing was typed needs no snapshot. One that cannot be read might. */
function needsSnapshots({ chats }: ProjectSession): boolean {
  const { chat, problems } = readChat(chats.map(({ file }) => file));
  return chats.length === 0 || problems.length > 0 || chat.turns.some(isShown);
}

/** A newer Gemini CLI may need its snapshots in ways that are not known. */
function newerChatIn({ sessions }: Project): string | undefined {
  const problems = sessions.flatMap(({ chats }) => readChat(chats.map(({ file }) => file)).problems);
  return problems.find(({ code }) => code === 'unknown-format')?.file;
}

/** No lock or pid file marks an open Gemini CLI, so these writes are the only hint of one. */
function lastUseMs({ root }: Store, { names, histories, sessions }: Project): number {
  const files = [
    ...names.map((name) => join(root, 'tmp', name, 'logs.json')),
    ...histories.flatMap((folder) => ['.gitconfig', '.git/index', '.git/refs/heads'].map((it) => join(folder, it))),
  ];
  return sessions.reduce((last, session) => Math.max(last, lastActivityMs(session)), lastWriteMs(files));
}

/** The folders of older releases whose every snapshot the migrated copy has. */
async function migrationLeftovers({ histories }: Project): Promise<string[]> {
  const current = histories.at(-1) ?? '';
  const older = histories.filter((folder) => folder !== current && isHashedName(basename(folder)));
  const idsIn = async (folder: string) => {
    const read = await readSnapshots(join(folder, '.git'));
    return read.state === 'ok' ? new Set(read.value.map(({ id }) => id)) : undefined;
  };
  const leftovers: string[] = [];
  for (const folder of older) {
    const [own, copied] = [await idsIn(folder), await idsIn(current)];
    if (own && copied && [...own].every((id) => copied.has(id))) leftovers.push(folder);
  }
  return leftovers;
}

const trash = (path: string): StoreStep => ({ type: 'trash', path });

async function planProject(
  store: Store,
  project: Project,
  wanted: Set<string>,
  { unreferenced, nowMs }: RemovalRequest,
): Promise<RemovalPlan> {
  const plan: RemovalPlan = { groups: [], kept: [] };
  const { names, histories } = project;
  const snapshots = await readSnapshots(join(histories.at(-1) ?? '', '.git'));
  const sessions = sessionsWithData(project, snapshots.state === 'ok' ? snapshots.value : undefined);
  const title = project.workspace ?? names.at(-1) ?? '';
  const chosen = sessions.map(({ id }) => id).filter((id) => wanted.has(id));
  if (chosen.length === 0 && !unreferenced) return plan;
  const keep = (why: Pick<KeptData, 'reason' | 'note'>, ids: (string | null)[]) =>
    plan.kept.push(...ids.map((sessionId) => ({ sessionId, path: histories.at(-1), ...why })));
  const isRecent = nowMs - lastUseMs(store, project) < HOUR_MS;
  if (sessions.some((session) => !wanted.has(session.id) && needsSnapshots(session))) {
    keep({ reason: 'shared', note: SHARED }, chosen);
  } else if (isRecent) {
    keep({ reason: 'recent' }, chosen.length > 0 ? chosen : [null]);
  } else {
    // Restore points go first, so that none ever names a snapshot that is gone.
    const restorePoints = names
      .map((name) => join(store.root, 'tmp', name, 'checkpoints'))
      .filter((it) => existsSync(it));
    const label = { en: `Gemini CLI’s snapshots of ${title}`, zh: `Gemini CLI 为 ${title} 创建的快照` };
    plan.groups.push({ sessionId: chosen.at(-1) ?? null, label, steps: [...restorePoints, ...histories].map(trash) });
    return plan;
  }
  if (!unreferenced) return plan;
  const leftovers = await migrationLeftovers(project);
  const idle = leftovers.filter((folder) => nowMs - lastWriteMs([join(folder, '.git/refs/heads')]) >= HOUR_MS);
  if (idle.length > 0) {
    const label = { en: `Snapshots of ${title} that an upgrade copied`, zh: `升级时已复制过的 ${title} 快照` };
    plan.groups.push({ sessionId: null, label, steps: idle.map(trash) });
  }
  for (const folder of histories.filter((it) => !idle.includes(it)))
    planTemporaryPacks(plan, join(folder, '.git'), title, nowMs);
  return plan;
}

export async function planRemoval(store: Store, request: RemovalRequest): Promise<RemovalPlan> {
  const { targets, unreferenced } = request;
  const { projects, problems } = listProjects(store.root);
  const plan: RemovalPlan = { groups: [], kept: [] };
  const wanted = new Set<string>();
  for (const { entry, turnIds } of targets) {
    if (turnIds === 'all') wanted.add(entry.nativeId);
    else plan.kept.push({ sessionId: entry.nativeId, reason: 'unsupported', note: ONE_HISTORY });
  }
  if (problems.length > 0) {
    for (const sessionId of unreferenced ? [...wanted, null] : wanted)
      plan.kept.push({ sessionId, reason: 'unreadable', path: problems[0]?.file });
    return plan;
  }

  for (const project of projects.filter(({ histories }) => histories.length > 0)) {
    const { groups, kept } = await planProject(store, project, wanted, request);
    const path = groups.length > 0 ? newerChatIn(project) : undefined;
    plan.kept.push(...kept);
    if (!path) plan.groups.push(...groups);
    else for (const { sessionId } of groups) plan.kept.push({ sessionId, reason: 'unreadable', path, note: NEWER });
  }
  return plan;
}
