import { basename, dirname, join } from 'node:path';
import { DAY_MS } from '../../../../shared/expiry.ts';
import type { Problem } from '../../../../shared/model.ts';
import { isNativePath, mapPath, rulesOf } from '../../../domain/recorded-path.ts';
import type { ExpiryRule, Store } from '../../store.ts';
import { statFile } from '../../support/disk.ts';
import { cachedSettingsFile, type SettingsFile } from '../../support/settings-file.ts';
import { Survey } from '../../support/survey.ts';
import { isOlder, KEPT_CHECKPOINTS, PRUNES_SINCE, slugOf } from '../layout.ts';
import { lastWriterOf } from '../listing/log-ending.ts';
import type { FolderSurvey, Found, Surveys } from '../listing/survey.ts';

export const DAYS_KEY = 'cleanupPeriodDays';
export const DEFAULT_DAYS = 30;
export const MANAGED_OPTION = 'managedSettings';

const MANAGED_FOLDERS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: '/Library/Application Support/ClaudeCode',
  win32: 'C:\\Program Files\\ClaudeCode',
};

export const userSettingsIn = (root: string): string => join(root, 'settings.json');

export const isDays = (value: unknown): value is number => Number.isInteger(value) && Number(value) >= 1;

export interface Retention {
  days: number;
  /** The file that sets it. */
  file?: string;
}

/** The folder that a session was started in. Its shell may have moved below that since. */
function startFolderOf(cwd: string, projectName: string): string {
  const { dirname: parentOf } = rulesOf(cwd);
  for (let folder = cwd; folder !== parentOf(folder); folder = parentOf(folder)) {
    if (slugOf(folder) === projectName) return folder;
  }
  return cwd;
}

/** The folders on this machine that Claude Code is known to be started in. */
function workspacesOf({ pathMap }: Store, { root, sessions }: FolderSurvey): string[] {
  const recorded = new Set<string>();
  for (const { transcripts } of sessions.values()) {
    const [transcript] = transcripts;
    const cwd = transcript && lastWriterOf(join(root, transcript.path), transcript.stat)?.cwd;
    if (cwd) recorded.add(startFolderOf(cwd, basename(dirname(transcript.path))));
  }
  return [...recorded].map((folder) => mapPath(pathMap, folder)).filter((folder) => isNativePath(folder));
}

/** What an administrator has set, weakest first. */
function managedFilesOf({ options }: Store): string[] {
  const folder = options[MANAGED_OPTION] || (MANAGED_FOLDERS[process.platform] ?? '/etc/claude-code');
  const dropIns = join(folder, 'managed-settings.d');
  const names = new Survey().entries(dropIns).flatMap(({ name }) => (/^[^.].*\.json$/.test(name) ? name : []));
  return [join(folder, 'managed-settings.json'), ...names.map((name) => join(dropIns, name))];
}

/** The files that one launch reads, weakest first, for each way to launch that sweeps this store. */
function launchesOf(store: Store, { own, neighbours }: Surveys): string[][] {
  const managed = managedFilesOf(store);
  const sweeping = neighbours.filter(({ shared }) => shared.includes('projects') || shared.includes('file-history'));
  return [own, ...sweeping.map(({ survey }) => survey)].flatMap((survey) => {
    const ofProjects = workspacesOf(store, survey)
      .map((workspace) => join(workspace, '.claude'))
      .filter((folder) => statFile(folder).state === 'ok')
      .map((folder) => [join(folder, 'settings.json'), join(folder, 'settings.local.json')]);
    // A launch in any other folder goes by the user's value.
    return [[], ...ofProjects].map((files) => [userSettingsIn(survey.root), ...files, ...managed]);
  });
}

function problemOf({ file, settings, problem }: SettingsFile): Problem | undefined {
  const value = settings[DAYS_KEY];
  if (value === undefined || isDays(value)) return problem;
  const detail = `${DAYS_KEY} is ${JSON.stringify(value)}, but must be a whole number from 1. With 0, old versions delete every session.`;
  return { code: 'bad-record', file, detail };
}

/** How long an unused session is kept. Each launch sweeps all projects by its own setting, so the shortest decides. */
export function retentionOf(store: Store, surveys: Surveys): Retention & { problems: Problem[] } {
  const launches = launchesOf(store, surveys);
  const read = new Map([...new Set(launches.flat())].map((file) => [file, cachedSettingsFile(file)]));
  const shortest = launches
    .map((files): Retention => {
      const file = files.findLast((it) => isDays(read.get(it)?.settings[DAYS_KEY]));
      return file ? { days: Number(read.get(file)?.settings[DAYS_KEY]), file } : { days: DEFAULT_DAYS };
    })
    .reduce((a, b) => (b.days < a.days ? b : a));
  return { ...shortest, problems: [...read.values()].flatMap((file) => problemOf(file) ?? []) };
}

/** Claude Code drops the transcript and the backup folder each by its own time, so the older one decides. */
export function expiryOf(
  { transcripts: [transcript], backups }: Found,
  version: string | undefined,
  days: number,
): ExpiryRule {
  const writtenAtMs = Math.min(transcript?.stat.mtimeMs ?? Infinity, backups?.mtimeMs ?? Infinity);
  if (writtenAtMs === Infinity) return {};
  const atMs = Math.round(writtenAtMs + days * DAY_MS);
  const prunes = transcript && !isOlder(version, PRUNES_SINCE);
  return prunes ? { atMs, keepsLast: KEPT_CHECKPOINTS } : { atMs };
}
