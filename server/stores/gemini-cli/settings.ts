import { basename, dirname, join } from 'node:path';
import { RewindowError } from '../../../shared/errors.ts';
import { DAY_MS } from '../../../shared/expiry.ts';
import type { AgentSetting, LocalText, Problem } from '../../../shared/model.ts';
import { isNativePath, mapPath } from '../../domain/recorded-path.ts';
import type { SettingsEditor } from '../parts.ts';
import type { Store } from '../store.ts';
import { type Fields, fieldsOf } from '../support/json-fields.ts';
import {
  cachedSettingsFile,
  planSettings,
  readOrRefuse,
  type SettingsFile,
  settingAt,
} from '../support/settings-file.ts';

const RETENTION = 'general.sessionRetention';
const [CLEANS, MAX_AGE, SNAPSHOTS] = [`${RETENTION}.enabled`, `${RETENTION}.maxAge`, 'general.checkpointing.enabled'];
const DEFAULTS = { enabled: true, maxAge: '30d', minRetention: '1d' };
const MAX_DAYS = 99_999;
const UNIT_MS: Record<string, number> = { h: DAY_MS / 24, d: DAY_MS, w: 7 * DAY_MS, m: 30 * DAY_MS };

export const [SYSTEM_OPTION, SYSTEM_DEFAULTS_OPTION] = ['systemSettings', 'systemDefaults'];
const SYSTEM_FOLDERS: Partial<Record<NodeJS.Platform, string>> = {
  darwin: '/Library/Application Support/GeminiCli',
  win32: 'C:\\ProgramData\\gemini-cli',
};

/** The sandbox moves chats and snapshots into `.cache`, but not the settings. */
export function settingsFileOf(root: string): string {
  const isSandboxed = basename(dirname(root)) === '.cache';
  return join(isSandboxed ? join(root, '..', '..', '.gemini') : root, 'settings.json');
}

/** NaN for what Gemini CLI would not understand. */
function periodMsOf(period: unknown): number {
  const [, count, unit = ''] = /^(\d+)([hdwm])$/.exec(String(period)) ?? [];
  return Number(count) * (UNIT_MS[unit] ?? 0) || Number.NaN;
}

const retentionIn = (...files: SettingsFile[]): Fields =>
  Object.assign({ ...DEFAULTS }, ...files.map(({ settings }) => fieldsOf(settingAt(settings, RETENTION))));

const shortestMs = ({ minRetention }: Fields): number => periodMsOf(minRetention) || DAY_MS;

/** The files that a launch in this workspace reads, weakest first. */
function layersOf({ root, options, pathMap }: Store, workspace: string | null): SettingsFile[] {
  const system = options[SYSTEM_OPTION] || join(SYSTEM_FOLDERS[process.platform] ?? '/etc/gemini-cli', 'settings.json');
  const defaults = options[SYSTEM_DEFAULTS_OPTION] || join(dirname(system), 'system-defaults.json');
  const local = workspace && mapPath(pathMap, workspace);
  const own = local && isNativePath(local) ? [join(local, '.gemini', 'settings.json')] : [];
  return [defaults, settingsFileOf(root), ...own, system].map(cachedSettingsFile);
}

const deciderOf = (layers: SettingsFile[], key: string): SettingsFile | undefined =>
  layers.findLast(({ settings }) => settingAt(settings, key) !== undefined);

/** A limit that Gemini CLI rejects, and because of which it deletes nothing. */
function rejectionIn(layers: SettingsFile[]): { file: string; note: LocalText } | undefined {
  const retention = retentionIn(...layers);
  const { enabled, maxAge, maxCount } = retention;
  const rejection = (name: string, en: string, zh: string) => {
    const [key, value] = [`${RETENTION}.${name}`, JSON.stringify(retention[name])];
    const note = {
      en: `${key} is ${value}, but must be ${en}. Until then Gemini CLI deletes no chats.`,
      zh: `${key} 的值是 ${value}，但必须是${zh}。改正之前 Gemini CLI 不会删除任何对话。`,
    };
    return { file: (deciderOf(layers, key) ?? deciderOf(layers, RETENTION))?.file ?? '', note };
  };
  if (!enabled) return undefined;
  if (maxAge && !(periodMsOf(maxAge) >= shortestMs(retention))) {
    return rejection(
      'maxAge',
      'a period such as "90d", and no shorter than minRetention',
      '不短于 minRetention 的时长，例如 "90d"',
    );
  }
  return typeof maxCount === 'number' && maxCount < 1
    ? rejection('maxCount', 'at least 1', '不小于 1 的数')
    : undefined;
}

export function settingsProblemsOf(store: Store, workspaces: (string | null)[]): Problem[] {
  const problems = [null, ...workspaces].flatMap((workspace): Problem[] => {
    const layers = layersOf(store, workspace);
    const rejection = rejectionIn(layers);
    const unreadable = layers.flatMap(({ problem }) => problem ?? []);
    return rejection
      ? [...unreadable, { code: 'bad-record', file: rejection.file, detail: rejection.note.en }]
      : unreadable;
  });
  return [...new Map(problems.map((problem) => [problem.file, problem])).values()];
}

/** The limits that a launch in this workspace applies to its chats. */
export function retentionOf(store: Store, workspace: string | null): { maxAgeMs?: number; maxCount?: number } {
  const layers = layersOf(store, workspace);
  const { enabled, maxAge, maxCount } = retentionIn(...layers);
  if (!enabled || rejectionIn(layers)) return {};
  return { maxAgeMs: periodMsOf(maxAge) || undefined, maxCount: typeof maxCount === 'number' ? maxCount : undefined };
}

function overrideNote(layers: SettingsFile[], key: string): LocalText | undefined {
  const system = deciderOf(layers.slice(-1), key);
  if (!system) return undefined;
  const value = JSON.stringify(settingAt(system.settings, key));
  return {
    en: `${system.file} sets ${key} to ${value}, and Gemini CLI goes by that.`,
    zh: `${system.file} 将 ${key} 设为 ${value}，Gemini CLI 以它为准。`,
  };
}

export const settingsEditor: SettingsEditor = {
  async read(store) {
    const read = readOrRefuse(settingsFileOf(store.root));
    const layers = layersOf(store, null);
    // The system's own settings are named in a note, since writing here does not change them.
    const editable = layers.slice(0, -1);
    const retention = retentionIn(...editable);
    const setting = (key: string, value: number | boolean, en: string, zh: string): AgentSetting => ({
      key,
      label: { en, zh },
      file: read.file,
      value,
      isDefault: settingAt(read.settings, key) === undefined,
      note: overrideNote(layers, key),
      restartNote: { en: 'It takes effect when Gemini CLI next starts.', zh: '下次启动 Gemini CLI 时生效。' },
    });
    const days = Math.ceil((periodMsOf(retention.maxAge) || 0) / DAY_MS);
    return [
      {
        ...setting(CLEANS, Boolean(retention.enabled), 'Delete old chats at launch', '启动时删除旧对话'),
        deletesWhenOn: true,
      },
      {
        ...setting(MAX_AGE, days, 'Days that an unused chat is kept', '未使用的对话保留天数'),
        note: rejectionIn(layers)?.note ?? overrideNote(layers, MAX_AGE),
        min: Math.ceil(shortestMs(retention) / DAY_MS),
        max: MAX_DAYS,
      },
      setting(
        SNAPSHOTS,
        settingAt(deciderOf(editable, SNAPSHOTS)?.settings, SNAPSHOTS) === true,
        'Take a snapshot before each edit',
        '每次编辑前创建快照',
      ),
    ];
  },

  async plan(store, values) {
    const read = readOrRefuse(settingsFileOf(store.root));
    const fewestDays = Math.ceil(shortestMs(retentionIn(...layersOf(store, null))) / DAY_MS);
    const written = Object.entries(values).map(([key, value]) => {
      if (key === MAX_AGE) {
        if (Number.isInteger(value) && Number(value) >= fewestDays && Number(value) <= MAX_DAYS)
          return [key, `${value}d`];
        throw new RewindowError(
          'bad_request',
          `${key} must be a whole number of days from ${fewestDays} to ${MAX_DAYS}.`,
        );
      }
      if (key !== CLEANS && key !== SNAPSHOTS)
        throw new RewindowError('bad_request', `Gemini CLI has no retention setting ${key}.`);
      if (typeof value !== 'boolean') throw new RewindowError('bad_request', `${key} must be true or false.`);
      return [key, value];
    });
    return planSettings(read, Object.fromEntries(written));
  },
};
