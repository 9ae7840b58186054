import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { LocalText, Problem } from '../../../shared/model.ts';
import { relativeInside } from '../../domain/recorded-path.ts';
import {
  addUnreferenced,
  confirmedTargets,
  isAgentUp,
  lentUntil,
  STALE_TEMPORARY,
  trash,
  unreadablePlan,
} from '../dsh/removal.ts';
import { listSessions, type Sessions } from '../dsh/sessions.ts';
import { entriesOf, modifiedAtMs } from '../dsh/store-files.ts';
import type { KeptData, RemovalPlan, RemovalRequest, RemovalTarget } from '../parts.ts';
import type { Store } from '../store.ts';
import { RUNNING_MS } from '../support/recent.ts';
import { copiesRoot, copyFolder } from './copies.ts';
import type { RewindPlace } from './listing.ts';
import { isCopyRef, type RewindRecord, readRecords, recordsOf } from './records.ts';
import type { RewindCursor, RewindLocator } from './scan.ts';
import { dropRecords } from './table-edits.ts';

type Target = RemovalTarget<RewindPlace, RewindCursor, RewindLocator>;

const NOTES = {
  running: {
    en: 'DeepSeek Harness holds these records in memory and would write them back. Stop it to remove them.',
    zh: 'DeepSeek Harness 在内存中持有这些记录，并会把它们写回。请先退出它再清理。',
  },
  database: {
    en: 'Records in the SQLite backend are only read. Use /rewind clear in DeepSeek Harness to remove them.',
    zh: 'SQLite 后端中的记录只读不写。如需删除，请在 DeepSeek Harness 中使用 /rewind clear。',
  },
  chain: {
    en: 'Each checkpoint is read against the one before it, so those between two that stay are kept.',
    zh: '每个检查点都要与前一个对照读取，因此夹在两个保留的检查点之间的也会保留。',
  },
  fork: {
    en: 'A fork of this session reads the turns that it inherited from these checkpoints.',
    zh: '此会话的分叉需要从这些检查点读取它继承的轮次。',
  },
  unnamed: { en: 'Workspace copies that no record names', zh: '没有任何记录引用的工作区副本' },
  otherBackend: {
    en: 'These copies are newer than every record. If DeepSeek Harness keeps its records in SQLite, set that database in Settings.',
    zh: '这些副本比所有记录都新。如果 DeepSeek Harness 把记录保存在 SQLite 中，请在设置里指定该数据库。',
  },
} satisfies Record<string, LocalText>;

/** Whether a record of that time can go. A gap in the middle would credit one turn with another's changes. */
function goingTimes({ entry, scan, turnIds }: Target, lentMs: number | undefined, kept: KeptData[]) {
  const sessionId = entry.nativeId;
  const asked = new Set(turnIds === 'all' ? scan.turns.map(({ nativeId }) => nativeId) : turnIds);
  const own = scan.turns.filter(({ inherited, locator }) => !inherited && locator.needsMs.length > 0);
  const stays = ({ nativeId }: { nativeId: string }) => !asked.has(nativeId);
  const needed = own.filter(stays).flatMap(({ locator }) => locator.needsMs);
  if (lentMs !== undefined) {
    needed.push(0, lentMs);
    kept.push({ sessionId, reason: 'shared', note: NOTES.fork });
  } else if (!own.slice(own.findIndex(stays), own.findLastIndex(stays) + 1).every(stays)) {
    kept.push({ sessionId, reason: 'shared', note: NOTES.chain });
  }
  const [fromMs, toMs] = [Math.min(...needed), Math.max(...needed)];
  return (atMs: number) => atMs < fromMs || atMs > toMs;
}

/** A folder outside the DSH home may serve another home too, whose records are not known here. */
function copyFolders(store: Store, records: RewindRecord[], gaps: Problem[]): string[] {
  const roots = new Set([copiesRoot(store), ...records.map((record) => copiesRoot(store, record))]);
  const below = (folder: string, accepts: (name: string) => boolean) =>
    entriesOf(folder, gaps).flatMap((entry) =>
      entry.isDirectory() && accepts(entry.name) ? join(folder, entry.name) : [],
    );
  return [...roots]
    .filter((root) => relativeInside(store.root, root) !== null)
    .flatMap((root) => below(root, (name) => /^[0-9a-f]{16}$/.test(name)))
    .flatMap((keyed) => below(keyed, (name) => isCopyRef(name.replace(/\.tmp$/, ''))));
}

function planUnnamed(plan: RemovalPlan, folders: string[], records: RewindRecord[], sessions: Sessions, nowMs: number) {
  const isTemporary = (folder: string) => folder.endsWith('.tmp');
  const newestMs = records.reduce((newest, { time }) => Math.max(newest, time), 0);
  // Sessions that went on without leaving a record here may have left theirs in a backend that we were not told of.
  const wentOn = [...sessions.byId.values()].some((session) => session.modifiedAtMs > newestMs + RUNNING_MS);
  const mayBeNamed = (folder: string) => wentOn && (modifiedAtMs(folder) ?? nowMs) > newestMs;
  const whole = folders.filter((folder) => !isTemporary(folder));
  if (whole.some(mayBeNamed)) plan.kept.push({ sessionId: null, reason: 'unreadable', note: NOTES.otherBackend });
  addUnreferenced(
    plan,
    NOTES.unnamed,
    whole.filter((folder) => !mayBeNamed(folder)),
    nowMs,
  );
  addUnreferenced(plan, STALE_TEMPORARY, folders.filter(isTemporary), nowMs);
}

export async function planRewindRemoval(
  store: Store,
  request: RemovalRequest<RewindPlace, RewindCursor, RewindLocator>,
): Promise<RemovalPlan> {
  const plan: RemovalPlan = { groups: [], kept: [] };
  const records = readRecords(store);
  if (records.state === 'missing') return plan;
  const all = [...records.bySession.values()].flatMap((session) => session.records);
  const sessions = await listSessions(store.root);
  const gaps = [...records.problems, ...sessions.gaps];
  const onDisk = request.unreferenced ? copyFolders(store, all, gaps) : [];
  if (gaps[0]) return unreadablePlan(request, gaps[0]);

  const targets = confirmedTargets(sessions, request, plan.kept);
  const isUp = targets.length > 0 && (await isAgentUp(sessions, request.nowMs));
  const lent = lentUntil(sessions, records.bySession.keys(), targets);
  const released = new Set<RewindRecord>();
  const releases = targets.flatMap((target) => {
    const { nativeId: sessionId, state } = target.entry;
    const goes = goingTimes(target, lent.get(sessionId), plan.kept);
    const going = recordsOf(records, sessionId).filter(({ time }) => goes(time));
    const isFixed = ({ inDatabase }: RewindRecord) => isUp || inDatabase;
    if (going.some(({ inDatabase }) => inDatabase))
      plan.kept.push({ sessionId, reason: 'unsupported', note: NOTES.database });
    else if (going.some(isFixed)) plan.kept.push({ sessionId, reason: 'agent-running', note: NOTES.running });
    // Only a deleted session may be left with records whose copies are gone: a live one's next capture would fail.
    if (state !== 'deleted' && going.some(isFixed)) return [];
    for (const record of going) released.add(record);
    const folders = target.scan.cursor.copies.flatMap(({ folder, atMs }) => (goes(atMs) ? folder : []));
    return { sessionId, folders, keys: going.flatMap((record) => (isFixed(record) ? [] : record.key)) };
  });

  const foldersOf = (some: RewindRecord[]) =>
    some.flatMap((record) => (record.provider === 'copy' ? copyFolder(store, record) : []));
  const needed = new Set(foldersOf(all.filter((record) => !released.has(record))));
  const dropped = new Set(releases.flatMap(({ keys }) => keys));
  const rewrite = dropped.size > 0 ? [dropRecords(store.root, dropped)] : [];
  for (const { sessionId, folders, keys } of releases) {
    const trashed = [...new Set(folders)].filter((folder) => !needed.has(folder) && existsSync(folder));
    const steps = [...(keys.length > 0 ? rewrite : []), ...trashed.map(trash)];
    if (steps.length > 0) plan.groups.push({ sessionId, steps });
  }
  const named = new Set([...foldersOf(all), ...releases.flatMap(({ folders }) => folders)]);
  planUnnamed(
    plan,
    onDisk.filter((folder) => !named.has(folder)),
    all,
    sessions,
    request.nowMs,
  );
  return plan;
}
