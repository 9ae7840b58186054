import { join, sep } from 'node:path';
import type { UsageCategory } from '../../../../shared/model.ts';
import type { Claim, FileBackups, UsageClassifier } from '../../parts.ts';
import type { IndexedSession, Store } from '../../store.ts';
import { listFolder } from '../../support/disk.ts';
import { backupFolder, isBackupName, type Place, SESSION_ID, SESSION_ID_LENGTH } from '../layout.ts';
import type { Locator } from '../scanning/locator.ts';
import { type Cursor, readSession } from '../scanning/session-reading.ts';
import { isSubagentLog } from '../transcript/subagents.ts';
import { ownerByName, ownerOfSubagentLog } from './loose-files.ts';

export type Indexed = IndexedSession<Place, Cursor | null, Locator>;

const CATEGORIES = new Map<string, UsageCategory>([
  ['file-history', 'checkpoints'],
  ['projects', 'transcripts'],
  ['history.jsonl', 'transcripts'],
  ['debug', 'logs'],
  ['telemetry', 'logs'],
  ['session-env', 'temporary'],
  ['shell-snapshots', 'temporary'],
  ['tasks', 'other'],
  ['todos', 'other'],
]);

const asId = (name: string) => (SESSION_ID.test(name) ? name : undefined);

function claimOf(root: string, file: string): Claim | undefined {
  if (!file.startsWith(root + sep)) return undefined;
  const [top = '', ...below] = file.slice(root.length + 1).split(sep);
  const [second = '', third = ''] = below;
  const category = CATEGORIES.get(top);
  if (!category || (top === 'projects' && third === 'memory')) return undefined;
  let owner: string | undefined;
  if (top === 'debug' || top === 'todos') owner = ownerByName(second);
  else if (top !== 'projects') owner = asId(second);
  else if (isSubagentLog(third)) owner = ownerOfSubagentLog(file);
  else owner = below.map((name) => name.slice(0, SESSION_ID_LENGTH)).find(asId);
  return { category, owners: owner ? [owner] : [] };
}

export const classifierOf = ({ root }: Store): UsageClassifier => ({ claim: (file) => claimOf(root, file) });

export function backupNamesOf(store: Store, sessionId: string): string[] {
  const listed = listFolder(backupFolder(store.root, sessionId));
  return listed.state === 'ok' ? listed.value.filter((entry) => entry.isFile()).map(({ name }) => name) : [];
}

/** Copies of changes made between turns are in no turn's locator, so only the snapshots name their files. */
function addPathsFromSnapshots(store: Store, { entry }: Indexed, paths: Map<string, string>): void {
  if (!entry.place.transcript) return;
  try {
    const reading = readSession(join(store.root, entry.place.transcript), entry.nativeId);
    if (!reading?.transcript.heading.folders.start) return;
    for (const { backups } of reading.transcript.book.byId.values()) {
      for (const [number, name] of backups.entries()) if (name) paths.set(name, reading.tracked.paths[number] ?? '');
    }
  } catch {
    // The scan reports a transcript that cannot be read.
  }
}

export function backupsByFile(store: Store, session: Indexed): FileBackups[] {
  const folder = backupFolder(store.root, session.entry.nativeId);
  const names = backupNamesOf(store, session.entry.nativeId).filter(isBackupName);
  const paths = new Map<string, string>();
  for (const turn of session.scan.turns) {
    for (const [index, { before, next }] of turn.locator.files.entries()) {
      for (const name of [before, next]) if (name) paths.set(name, turn.paths[index] ?? '');
    }
  }
  if (names.some((name) => !paths.has(name))) addPathsFromSnapshots(store, session, paths);

  // Before 2.1.358 the copies of one file share the start of their names. Names that share nothing go together.
  const stemOf = (name: string) => name.slice(0, name.lastIndexOf('@'));
  const stemCounts = new Map<string, number>();
  for (const name of names) stemCounts.set(stemOf(name), (stemCounts.get(stemOf(name)) ?? 0) + 1);
  const groups = new Map<string, FileBackups>();
  for (const name of names) {
    const path = paths.get(name) ?? null;
    const key = path ?? (stemCounts.get(stemOf(name)) === 1 ? '' : stemOf(name));
    const group = groups.get(key) ?? { path, storeFiles: [], plainCopies: true };
    group.storeFiles.push(join(folder, name));
    groups.set(key, group);
  }
  return [...groups.values()];
}
