import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { RewindowError } from '../../../shared/errors.ts';
import type { LocalText } from '../../../shared/model.ts';
import type { KeepReason } from '../../../shared/reasons.ts';
import { turnNumberOf } from '../dsh/home.ts';
import {
  addUnreferenced,
  blockedPlan,
  confirmedTargets,
  isAgentUp,
  lentUntil,
  type Release,
  releaseGroups,
  STALE_TEMPORARY,
  trash,
  UNUSED_CONTENT,
  unreadablePlan,
} from '../dsh/removal.ts';
import { listSessions, type Sessions } from '../dsh/sessions.ts';
import { modifiedAtMs } from '../dsh/store-files.ts';
import type { KeptData, RemovalPlan, RemovalRequest, RemovalTarget, Rewrite } from '../parts.ts';
import type { Store } from '../store.ts';
import { readText } from '../support/disk.ts';
import { fieldsOf, parseJson } from '../support/json-fields.ts';
import { Chain } from './chain.ts';
import { type Inventory, takeInventory } from './inventory.ts';
import { type Layout, layoutOf, objectFile } from './layout.ts';
import { neighboursOf, recordedSessions, type SnapshotsPlace } from './listing.ts';
import { byTurn, hashesOf, recordFiles, type SnapshotFolder, type StoredSnapshot, sessionIdOf } from './records.ts';
import type { SnapshotsLocator } from './scan.ts';

type Target = RemovalTarget<SnapshotsPlace, unknown, SnapshotsLocator>;

/** The plugin gives an object this long to be named by a record. */
const YOUNG_OBJECT_MS = 10 * 60_000;

const NO_LOCK: LocalText = {
  en: 'This version of dsh-snapshot-manager may not lock its store. Stop DeepSeek Harness, or update the plugin to 0.4.0.',
  zh: '此版本的 dsh-snapshot-manager 可能不会锁定存储。请先退出 DeepSeek Harness，或将插件升级到 0.4.0。',
};

function predatesLock({ version }: Layout, { folders }: Inventory): boolean {
  if (version) return /^0\.[0-3]\./.test(version);
  const snapshots = folders.flatMap((folder) => folder.snapshots);
  return snapshots.length > 0 && snapshots.every(({ record }) => record.v === 1);
}

/** The record as a full one, the way the plugin rewrites the oldest that it keeps. */
export function promotion(snapshot: StoredSnapshot, folder: SnapshotFolder, nowMs: number): Rewrite {
  const chain = new Chain(snapshot, folder);
  const text = readText(snapshot.file);
  const whole = fieldsOf(text.state === 'ok' && parseJson(text.value));
  if (!whole.id) throw new RewindowError('conflict', `${snapshot.file} changed while it was being read.`);
  const [files, uncaptured] = [chain.files(), chain.uncaptured()];
  const record = {
    ...whole,
    parent: null,
    full: true,
    changes: Object.fromEntries(files),
    changeCount: files.size,
    ...(uncaptured.size > 0 && { unknown: Object.fromEntries(uncaptured) }),
    promotedAt: nowMs,
  };
  return { type: 'rewrite', path: snapshot.file, text: JSON.stringify(record) };
}

/** Record files that something besides their own turns depends on. */
function heldRecords(layout: Layout, inventory: Inventory, sessions: Sessions, targets: Target[]) {
  const held = new Map<string, KeepReason>();
  const leaving = new Set(targets.flatMap(({ entry, turnIds }) => (turnIds === 'all' ? entry.nativeId : [])));
  const recorded = recordedSessions(layout, []);
  const neighbours = neighboursOf(recorded, sessions);
  for (const id of [...recorded.keys()].filter((staying) => !leaving.has(staying))) {
    for (const { file } of neighbours.get(id) ?? []) held.set(file, 'shared');
  }
  for (const [id, untilMs] of lentUntil(sessions, recorded.keys(), targets)) {
    for (const { file, atMs } of recorded.get(id)?.heads ?? []) if (atMs <= untilMs) held.set(file, 'shared');
  }
  for (const { sessionId, snapshotId, preRollbackId } of inventory.rollbacks) {
    for (const { file, record } of inventory.folders.find((folder) => sessionIdOf(folder) === sessionId)?.snapshots ??
      []) {
      if (record.id === snapshotId || record.id === preRollbackId) held.set(file, 'interrupted-restore');
    }
  }
  return held;
}

function goingRecords(
  { entry, scan, turnIds }: Target,
  folder: SnapshotFolder,
  held: Map<string, KeepReason>,
  kept: KeptData[],
) {
  let going = folder.snapshots;
  if (turnIds !== 'all') {
    const asked = new Set(turnIds.map(turnNumberOf));
    const staying = scan.turns.filter(({ nativeId }) => !asked.has(turnNumberOf(nativeId)));
    const needed = new Set(staying.flatMap(({ locator }) => [locator.before, locator.after]));
    going = [...byTurn(going)].flatMap(([turn, records]) => (asked.has(turn) ? records : []));
    going = going.filter(({ file }) => !needed.has(file));
  }
  for (const reason of new Set(going.flatMap(({ file }) => held.get(file) ?? []))) {
    kept.push({ sessionId: entry.nativeId, reason, path: folder.folder });
  }
  return going.filter(({ file }) => !held.has(file));
}

export async function planSnapshotsRemoval(
  store: Store,
  request: RemovalRequest<SnapshotsPlace, unknown, SnapshotsLocator>,
): Promise<RemovalPlan> {
  const { nowMs } = request;
  const layout = layoutOf(store);
  const inventory = takeInventory(layout);
  const { folders, objects, manifest } = inventory;
  const plan: RemovalPlan = { groups: [], kept: [] };
  if (objects.size === 0 && folders.length === 0 && inventory.gaps.length === 0) return plan;
  const sessions = await listSessions(store.root);
  const [gap] = [...inventory.gaps, ...sessions.gaps];
  if (gap) return unreadablePlan(request, gap);
  const isOld = predatesLock(layout, inventory);
  if (isOld && (await isAgentUp(sessions, nowMs))) return blockedPlan(request, 'agent-running', undefined, NO_LOCK);

  const targets = confirmedTargets(sessions, request, plan.kept);
  const held = heldRecords(layout, inventory, sessions, targets);
  const byPath = new Map(folders.map((folder) => [folder.folder, folder]));
  const named = new Map(
    folders.flatMap(({ snapshots }) => snapshots.map(({ file, record }) => [file, hashesOf(record)])),
  );
  const everNamed = new Set([...named.values()].flat());
  const unlisted = new Set<string>();

  const releases = targets.flatMap((target): Release | [] => {
    const folder = byPath.get(target.entry.place.folder);
    if (!folder) return [];
    const sessionId = target.entry.nativeId;
    const going = goingRecords(target, folder, held, plan.kept);
    const goingIds = new Set<unknown>(going.map(({ record }) => record.id));
    const staying = folder.snapshots.filter((snapshot) => !going.includes(snapshot));
    const orphaned = staying.filter(({ record }) => !record.full && goingIds.has(record.parent));
    const broken = orphaned.map((snapshot) => new Chain(snapshot, folder).broken).find(Boolean);
    if (broken) {
      plan.kept.push({ sessionId, reason: 'unreadable', path: broken.file });
      return [];
    }
    const hashes = new Set([...going, ...orphaned].flatMap(({ record }) => hashesOf(record)));
    for (const { file } of going) named.delete(file);
    for (const snapshot of orphaned) named.set(snapshot.file, [...new Chain(snapshot, folder).files().values()]);
    if (staying.length > 0 || target.turnIds !== 'all') {
      // Newest first, so that no record outlasts its parent.
      const trashed = going.toReversed().map(({ file }) => trash(file));
      return {
        sessionId,
        hashes,
        recordSteps: [...orphaned.map((each) => promotion(each, folder, nowMs)), ...trashed],
      };
    }
    const name = basename(folder.folder);
    unlisted.add(name);
    const journals = target.entry.state === 'deleted' ? [join(layout.journal, `${name}.jsonl`)] : [];
    const trashed = [folder.folder, ...journals.filter((file) => existsSync(file))];
    return { sessionId, hashes, recordSteps: trashed.map(trash) };
  });

  const needed = new Set([...named.values()].flat());
  const filesOf = (hash: string) => (objects.has(hash) ? [objectFile(layout.objects, hash)] : []);
  const isYoung = (file: string) => nowMs - (modifiedAtMs(file) ?? nowMs) < YOUNG_OBJECT_MS;
  const isNeeded = (hash: string) => needed.has(hash) || filesOf(hash).some(isYoung);
  plan.groups = releaseGroups(releases, { filesOf, isNeeded }, plan.kept);

  // While the manifest lists a folder that is missing, the plugin refuses to collect objects. So the names go first.
  if (manifest?.sessions.some((name) => unlisted.has(name))) {
    const text = JSON.stringify({ ...manifest, sessions: manifest.sessions.filter((name) => !unlisted.has(name)) });
    plan.groups[0]?.steps.unshift({ type: 'rewrite', path: layout.manifest, text });
  }

  if (request.unreferenced) {
    addUnreferenced(plan, UNUSED_CONTENT, [...objects].filter((hash) => !everNamed.has(hash)).flatMap(filesOf), nowMs);
    const taken = new Set(releases.flatMap(({ recordSteps }) => recordSteps.map(({ path }) => path)));
    addUnreferenced(
      plan,
      STALE_TEMPORARY,
      inventory.temporary.filter((file) => !taken.has(dirname(file))),
      nowMs,
    );
  }
  // Old versions trust their scan cache, and would never store an unchanged file again.
  if (isOld) plan.groups[0]?.steps.unshift(...recordFiles(layout.index, []).map(trash));
  return plan;
}
