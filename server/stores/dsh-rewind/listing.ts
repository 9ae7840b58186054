import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { DAY_MS } from '../../../shared/expiry.ts';
import { isNativePath, mapPath } from '../../domain/recorded-path.ts';
import { isGitInstalled } from '../../git/run-git.ts';
import { optionPath } from '../dsh/home.ts';
import {
  ancestorsOf,
  type LogPlace,
  listSessions,
  nothingFound,
  pluginListing,
  sessionEntry,
  unrecordedForks,
} from '../dsh/sessions.ts';
import type { ExpiryRule, Listing, Store } from '../store.ts';
import { stampOf } from '../support/file-stamps.ts';
import { gitMissingProblem } from '../support/git-folder.ts';
import { copyFolder } from './copies.ts';
import { DATABASE_OPTION, type RewindRecord, readRecords, tableFile } from './records.ts';
import { latestSettings } from './settings-note.ts';

export const DEFAULT_KEPT = 50;
const GIT_EXPIRY_MS = 14 * DAY_MS;

export interface RewindPlace extends LogPlace {
  /** The sessions that it was forked from, nearest first. */
  ancestors: string[];
}

/** The plugin counts records, so the number of turns is an estimate from this session's records per turn. */
function expiryOf(records: RewindRecord[], newest: RewindRecord): ExpiryRule {
  const turnCount = new Set(records.map(({ turn }) => turn)).size;
  const keepsLast = Math.floor(((newest.config?.maxSnapshots ?? DEFAULT_KEPT) * turnCount) / records.length);
  return { keepsLast, countsOnlyChanges: true, ...(newest.provider === 'git' && { turnAgeMs: GIT_EXPIRY_MS }) };
}

/** Changes when git collects garbage, or the repository goes. */
function repositoryStamp(folder: string): string {
  if (existsSync(join(folder, '.git'))) return stampOf(join(folder, '.git', 'objects', 'pack'));
  return isNativePath(folder) && dirname(folder) !== folder ? repositoryStamp(dirname(folder)) : 'none';
}

export async function listRewind(store: Store, nowMs: number): Promise<Listing<RewindPlace>> {
  const table = readRecords(store);
  const { state, bySession, problems } = table;
  if (state === 'missing') return nothingFound(dirname(tableFile(store.root)));
  const sessions = await listSessions(store.root);
  const usesGit = [...bySession.values()].some(({ records }) => records.some(({ provider }) => provider === 'git'));
  const lacksGit = usesGit && !(await isGitInstalled());
  const settings = latestSettings(table);
  const repositories = new Map<string, string>();

  function contentStamp(record: RewindRecord): string {
    if (record.provider === 'copy') return String(existsSync(copyFolder(store, record)));
    const stamp = repositories.get(record.cwd) ?? `${lacksGit}${repositoryStamp(mapPath(store.pathMap, record.cwd))}`;
    repositories.set(record.cwd, stamp);
    return stamp;
  }

  const entries = [...bySession.keys(), ...unrecordedForks(sessions, bySession)].map((id) => {
    const { records = [], digest } = bySession.get(id) ?? {};
    const [oldest, newest] = [records[0], records.at(-1)];
    const ancestors = ancestorsOf(sessions, id).map((ancestor) => ancestor.id);
    const inherited = ancestors.map((ancestor) => bySession.get(ancestor)?.digest);
    const stamps = [digest, inherited, settings, oldest && contentStamp(oldest), newest && contentStamp(newest)];
    const expiry = newest ? expiryOf(records, newest) : {};
    const data = { stamps, modifiedAtMs: newest?.time ?? 0, expiry, place: { ancestors } };
    return sessionEntry(sessions, id, data, nowMs);
  });
  const tables = [tableFile(store.root), optionPath(store, DATABASE_OPTION) ?? []].flat();
  return pluginListing(sessions, entries, {
    gaps: state === 'partial' ? problems : [],
    problems: [...(state === 'partial' ? [] : problems), ...(lacksGit ? [gitMissingProblem(store.root)] : [])],
    watch: tables.map((file) => dirname(file)),
  });
}
