import { basename, dirname, join } from 'node:path';
import type { LocalText } from '../../../shared/model.ts';
import { objectIdOf } from '../../git/objects.ts';
import type { KeptData, RemovalPlan, RemovalRequest } from '../parts.ts';
import type { Store } from '../store.ts';
import { lastWriteMs } from '../support/file-stamps.ts';
import { planTemporaryPacks } from '../support/git-folder.ts';
import { Survey } from '../support/survey.ts';
import { visitSnapshotRows } from './database.ts';
import { isOpenElsewhere } from './in-use.ts';
import { DIFF_CACHES, type Inventory, takeInventory } from './inventory.ts';
import { visitSnapshotFiles } from './json-sessions.ts';
import type { Profile } from './profile.ts';
import { isStoreName, openSnapshotStore, ownStoresOf, type SnapshotStore } from './snapshot-stores.ts';

const HOUR_MS = 3_600_000;
const TREES_PER_BATCH = 256;
/** Every repository can read it, so it says nothing about which one a session needs. */
const EMPTY_TREE = objectIdOf('tree', Buffer.alloc(0));

const IN_OLD_TABLES: LocalText = {
  en: 'OpenCode 2 has deleted this session, but version 1 still has it in its own tables, and its undo needs the snapshots.',
  zh: 'OpenCode 2 已删除此会话，但第 1 版的数据表中仍有它，其撤销功能需要这些快照。',
};

const isNewer = ({ label }: Profile): LocalText => ({
  en: `A newer ${label} than Rewindow knows wrote this, so nothing is cleaned.`,
  zh: `写入这些数据的 ${label} 比 Rewindow 已知的版本更新，因此不做任何清理。`,
});

const isRunning = ({ name, label }: Profile, isV2: boolean): LocalText => ({
  en: `${label} is running, and may still use this store. Close it first${isV2 ? `, and run "${name} service stop"` : ''}.`,
  zh: `${label} 正在运行，可能仍在使用此存储。请先将其关闭${isV2 ? `，并运行 "${name} service stop"` : ''}。`,
});

const NEEDS_GIT: LocalText = {
  en: 'Git could not read this store, so it is not known whether a session needs it.',
  zh: 'Git 无法读取此存储，无法确定是否仍有会话需要它。',
};

/** Every tree that any session names: archived ones, subagents and every copy included. */
function liveTrees(survey: Survey, store: Store, { databases, sessions }: Inventory): string[] {
  const trees = new Set<string>();
  const collect = (json: string) => {
    for (const [, id = ''] of json.matchAll(/"(?:snapshot|hash|start|end)"\s*:\s*"([0-9a-f]{40,64})"/g)) trees.add(id);
  };
  for (const file of databases) survey.value(visitSnapshotRows(file, collect));
  for (const session of sessions)
    if (session.place.kind === 'json') visitSnapshotFiles(survey, store.root, session, collect);
  trees.delete(EMPTY_TREE);
  return [...trees];
}

async function useOf(store: Store, gitDir: string, trees: string[]): Promise<'used' | 'unused' | 'unknown'> {
  if (trees.length === 0) return 'unused';
  const opened = await openSnapshotStore(store, gitDir);
  if (opened.state !== 'ok') return 'unknown';
  try {
    for (let start = 0; start < trees.length; start += TREES_PER_BATCH) {
      const reads = await Promise.all(
        trees.slice(start, start + TREES_PER_BATCH).map((id) => opened.value.readTree(id)),
      );
      if (reads.some(({ state }) => state === 'ok')) return 'used';
      if (reads.some(({ state }) => state !== 'missing')) return 'unknown';
    }
    return 'unused';
  } finally {
    await opened.value.close();
  }
}

/** A store goes in one rename, since an emptied one silently stops snapshots. A flat one must spare those inside it. */
function pathsOf(survey: Survey, { gitDir, name }: SnapshotStore): string[] {
  const names = name === null ? survey.entries(gitDir).map((entry) => entry.name) : [];
  if (!names.some(isStoreName)) return [gitDir];
  // HEAD goes last, so that a cleanup cut short is still found as a store.
  return [...names.filter((child) => !isStoreName(child) && child !== 'HEAD'), 'HEAD'].map((child) =>
    join(gitDir, child),
  );
}

function planDiffCaches(
  plan: RemovalPlan,
  survey: Survey,
  store: Store,
  { sessions }: Inventory,
  agent: string,
  nowMs: number,
): void {
  const ids = new Set(sessions.map(({ record }) => record.id));
  const orphans = DIFF_CACHES.map((name) => join(store.root, 'storage', name)).flatMap((folder) =>
    survey
      .entries(folder)
      .filter((entry) => entry.isFile() && entry.name.endsWith('.json') && !ids.has(basename(entry.name, '.json')))
      .map(({ name }) => join(folder, name)),
  );
  const steps = orphans.flatMap((path) => {
    if (nowMs - lastWriteMs([path]) >= HOUR_MS) return [{ type: 'trash', path } as const];
    plan.kept.push({ sessionId: null, reason: 'recent', path });
    return [];
  });
  const label = { en: `Cached diffs of deleted ${agent} sessions`, zh: `已删除的 ${agent} 会话的差异缓存` };
  if (steps.length > 0) plan.groups.push({ sessionId: null, label, steps });
}

export async function planRemoval(
  profile: Profile,
  store: Store,
  { targets, unreferenced, nowMs }: RemovalRequest,
): Promise<RemovalPlan> {
  const refused = targets.map(
    ({ entry }): KeptData => ({
      sessionId: entry.nativeId,
      reason: 'unsupported',
      note: entry.state === 'deleted' ? IN_OLD_TABLES : profile.whySnapshotsStay,
    }),
  );
  const plan: RemovalPlan = { groups: [], kept: [...refused] };
  if (!unreferenced) return plan;

  const inventory = takeInventory(profile, store);
  const survey = new Survey();
  survey.problems.push(...inventory.problems, ...inventory.newerFormats);
  const trees = survey.problems.length === 0 ? liveTrees(survey, store, inventory) : [];
  // A session's own store stays even when git finds none of its trees: they may be borrowed from an unmounted disk.
  const claimed = new Set(inventory.sessions.flatMap((session) => ownStoresOf(inventory.stores, session)));
  // A running OpenCode 2 does not make a removed store again, and takes no more snapshots there.
  const guarded = profile.holdsStoresOpen ? inventory.databases : inventory.v2Databases;
  let isInUse: boolean | undefined;
  for (const snapshotStore of survey.problems.length === 0 ? inventory.stores : []) {
    const { gitDir, workTree, name } = snapshotStore;
    const title = workTree ?? basename(name ? dirname(gitDir) : gitDir);
    const use = claimed.has(snapshotStore) ? 'used' : await useOf(store, gitDir, trees);
    const isRecent =
      nowMs - lastWriteMs(['objects', 'index', 'index.lock', 'HEAD'].map((child) => join(gitDir, child))) < HOUR_MS;
    if (use === 'unused' && !isRecent) isInUse ??= guarded.some(isOpenElsewhere);
    if (use === 'unused' && !isRecent && !isInUse) {
      plan.groups.push({
        sessionId: null,
        label: { en: `Snapshots of ${title} that no session uses`, zh: `${title} 中没有会话使用的快照` },
        steps: pathsOf(survey, snapshotStore).map((path) => ({ type: 'trash', path })),
      });
      continue;
    }
    if (use === 'unknown') plan.kept.push({ sessionId: null, reason: 'unreadable', path: gitDir, note: NEEDS_GIT });
    else if (use === 'unused' && isRecent) plan.kept.push({ sessionId: null, reason: 'recent', path: gitDir });
    else if (use === 'unused') {
      const note = isRunning(profile, inventory.v2Databases.length > 0);
      plan.kept.push({ sessionId: null, reason: 'agent-running', path: gitDir, note });
    }
    planTemporaryPacks(plan, gitDir, title, nowMs);
  }
  planDiffCaches(plan, survey, store, inventory, profile.label, nowMs);
  if (survey.problems.length === 0) return plan;
  const unreadable = survey.problems.map(
    ({ code, file: path }): KeptData =>
      code === 'unknown-format'
        ? { sessionId: null, reason: 'unsupported', path, note: isNewer(profile) }
        : { sessionId: null, reason: 'unreadable', path },
  );
  return { groups: [], kept: [...refused, ...unreadable] };
}
