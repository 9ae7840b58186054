import type { LocalText, Problem } from '../../../shared/model.ts';
import type { KeepReason } from '../../../shared/reasons.ts';
import type { KeptData, RemovalGroup, RemovalPlan, RemovalRequest, RemovalTarget, StoreStep } from '../parts.ts';
import { isDshProcessUp } from './liveness.ts';
import { ancestorsOf, isRunning, type Sessions, stateOf } from './sessions.ts';
import { modifiedAtMs } from './store-files.ts';

const SETTLED_MS = 60 * 60_000;

export const STALE_TEMPORARY: LocalText = { en: 'Temporary files left by a crash', zh: '崩溃遗留的临时文件' };
export const UNUSED_CONTENT: LocalText = { en: 'File contents that no record names', zh: '没有任何记录引用的文件内容' };

const STILL_NEEDED: LocalText = {
  en: 'Other checkpoints still use some of its file contents. Those stay, and the trash gets a copy for Undo, so it holds more than is freed.',
  zh: '其他检查点仍在使用它的部分文件内容。这些内容会保留，回收站另存一份副本供撤销，因此回收站的大小会超过释放的空间。',
};

const NEWER_FORMAT: LocalText = {
  en: 'Part of the store is in a newer format than Rewindow knows, so nothing in it is cleaned.',
  zh: '存储的一部分采用了 Rewindow 尚不认识的较新格式，因此不会清理其中的任何数据。',
};

export const trash = (path: string): StoreStep => ({ type: 'trash', path });

/** Logs count too, since a DSH in a container or under WSL is not in this machine's process list. */
export async function isAgentUp(sessions: Sessions, nowMs: number): Promise<boolean> {
  return [...sessions.byId.values()].some((session) => isRunning(session, nowMs)) || isDshProcessUp();
}

/** Takes nothing, and says why for each thing that was asked for. */
export function blockedPlan(request: RemovalRequest, reason: KeepReason, path?: string, note?: LocalText): RemovalPlan {
  const owners = [...request.targets.map(({ entry }) => entry.nativeId), ...(request.unreferenced ? [null] : [])];
  return { groups: [], kept: owners.map((sessionId) => ({ sessionId, reason, path, note })) };
}

export function unreadablePlan(request: RemovalRequest, { code, file, detail }: Problem): RemovalPlan {
  if (code === 'unknown-format') return blockedPlan(request, 'unreadable', file, NEWER_FORMAT);
  return blockedPlan(request, 'unreadable', file, {
    en: `Part of the store cannot be read, so nothing in it is known to be unused. ${detail}`,
    zh: `存储的一部分无法读取，因此无法确定哪些数据不再使用。${detail}`,
  });
}

/** The targets that still are what the index took them for. The others are added to `kept`. */
export function confirmedTargets<Target extends RemovalTarget>(
  sessions: Sessions,
  { targets, nowMs }: { targets: Target[]; nowMs: number },
  kept: KeptData[],
): Target[] {
  return targets.filter(({ entry: { nativeId, state } }) => {
    const folder = sessions.byId.get(nativeId);
    const cameBack = state === 'deleted' && stateOf(sessions, nativeId) !== 'deleted';
    if (cameBack) kept.push({ sessionId: nativeId, reason: 'changed' });
    else if (folder && isRunning(folder, nowMs)) kept.push({ sessionId: nativeId, reason: 'running' });
    else return true;
    return false;
  });
}

/** For each session with a fork that keeps an inherited turn, the time up to which that fork reads its records. */
export function lentUntil(
  sessions: Sessions,
  recordedIds: Iterable<string>,
  targets: RemovalTarget[],
): Map<string, number> {
  const givesUpInherited = ({ scan, turnIds }: RemovalTarget) =>
    turnIds === 'all' || scan.turns.every(({ inherited, nativeId }) => !inherited || turnIds.includes(nativeId));
  const releasing = new Set(targets.filter(givesUpInherited).map(({ entry }) => entry.nativeId));
  const lent = new Map<string, number>();
  for (const fork of [...recordedIds].filter((id) => !releasing.has(id))) {
    for (const { id, forkedAtMs } of ancestorsOf(sessions, fork)) lent.set(id, Math.max(lent.get(id) ?? 0, forkedAtMs));
  }
  return lent;
}

/** The plugins write content before the record that names it, so something new may be about to be named. */
export function isSettled(path: string, nowMs: number): boolean {
  return nowMs - (modifiedAtMs(path) ?? nowMs) >= SETTLED_MS;
}

export function addUnreferenced(plan: RemovalPlan, label: LocalText, paths: string[], nowMs: number): void {
  const steps = paths.filter((path) => isSettled(path, nowMs)).map(trash);
  if (steps.length > 0) plan.groups.push({ sessionId: null, label, steps });
  if (steps.length < paths.length) plan.kept.push({ sessionId: null, reason: 'recent', note: label });
}

/** Records that one session gives up, and the content that they name. */
export interface Release {
  sessionId: string;
  recordSteps: StoreStep[];
  hashes: Set<string>;
}

/**
 * For a store whose sessions share content by hash. Records go before content, so that none is left dangling.
 * Content that several releases name goes with the last. Content that is still needed is copied.
 */
export function releaseGroups(
  releases: Release[],
  content: { filesOf(hash: string): string[]; isNeeded(hash: string): boolean },
  kept: KeptData[],
): RemovalGroup[] {
  const lastUser = new Map<string, Release>();
  for (const release of releases) for (const hash of release.hashes) lastUser.set(hash, release);
  const copied = new Set<string>();
  const groups = releases.map((release): RemovalGroup => {
    const stored = [...release.hashes].filter((hash) => content.filesOf(hash).length > 0);
    const shared = release.recordSteps.length > 0 ? stored.filter(content.isNeeded) : [];
    const freed = stored.filter((hash) => !content.isNeeded(hash) && lastUser.get(hash) === release);
    const copies = shared.filter((hash) => !copied.has(hash)).flatMap(content.filesOf);
    for (const hash of shared) copied.add(hash);
    if (shared.length > 0) kept.push({ sessionId: release.sessionId, reason: 'shared', note: STILL_NEEDED });
    return {
      sessionId: release.sessionId,
      steps: [
        ...copies.map((path): StoreStep => ({ type: 'copy', path })),
        ...release.recordSteps,
        ...freed.flatMap(content.filesOf).map(trash),
      ],
    };
  });
  return groups.filter(({ steps }) => steps.length > 0);
}
