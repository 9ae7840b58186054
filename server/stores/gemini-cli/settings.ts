import { basename, dirname, join } from 'node:path';
import { RewindowError } from '../../../shared/errors.ts';
import type { AgentSetting, Problem } from '../../../shared/model.ts';
import { isNativePath, mapPath } from '../../domain/recorded-path.ts';
import type { SettingsEditor } from '../parts.ts';
import type { Store } from '../store.ts';
import { StampedCache } from '../support/file-stamps.ts';
import { type Fields, fieldsOf } from '../support/json-fields.ts';
import {
  planSettings,
  readOrRefuse,
  readSettingsFile,
  type SettingsFile,
  settingAt,
} from '../support/settings-file.ts';

const RETENTION = 'general.sessionRetention';
const [CLEANS, MAX_AGE, SNAPSHOTS] = [`${RETENTION}.enabled`, `${RETENTION}.maxAge`, 'general.checkpointing.enabled'];
const DEFAULTS = { enabled: true, maxAge: '30d', minRetention: '1d' };
const MAX_DAYS = 99_999;
const DAY_MS = 86_400_000;
const UNIT_MS: Record<string, number> = { h: DAY_MS / 24, d: DAY_MS, w: 7 * DAY_MS, m: 30 * DAY_MS };

/** The sandbox moves chats and snapshots into `.cache`, but not the settings. */
function settingsFileOf(root: string): string {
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

const cache = new StampedCache<SettingsFile & { state: 'ok' }>(5000);
const cached = (file: string) => cache.get(file, () => ({ ...readSettingsFile(file), state: 'ok' }));

export const settingsProblemOf = ({ root }: Store): Problem | undefined => cached(settingsFileOf(root)).problem;

/** The limits that a launch in this workspace applies to its chats. A value that Gemini CLI rejects turns both off. */
export function retentionOf(store: Store, workspace: string | null): { maxAgeMs?: number; maxCount?: number } {
  const local = workspace && mapPath(store.pathMap, workspace);
  const own = local && isNativePath(local) ? [join(local, '.gemini', 'settings.json')] : [];
  const retention = retentionIn(...[settingsFileOf(store.root), ...own].map(cached));
  const maxAgeMs = retention.maxAge ? periodMsOf(retention.maxAge) : undefined;
  const maxCount = typeof retention.maxCount === 'number' ? retention.maxCount : undefined;
  const isValid = (maxAgeMs === undefined || maxAgeMs >= shortestMs(retention)) && (maxCount ?? 1) >= 1;
  return retention.enabled && isValid ? { maxAgeMs, maxCount } : {};
}

export const settingsEditor: SettingsEditor = {
  async read(store) {
    const read = readOrRefuse(settingsFileOf(store.root));
    const retention = retentionIn(read);
    const setting = (key: string, value: number | boolean, en: string, zh: string): AgentSetting => ({
      key,
      label: { en, zh },
      file: read.file,
      value,
      isDefault: settingAt(read.settings, key) === undefined,
      restartNote: { en: 'It takes effect when Gemini CLI next starts.', zh: '下次启动 Gemini CLI 时生效。' },
    });
    const days = Math.ceil((periodMsOf(retention.maxAge) || periodMsOf(DEFAULTS.maxAge)) / DAY_MS);
    return [
      setting(CLEANS, Boolean(retention.enabled), 'Delete old chats at launch', '启动时删除旧对话'),
      {
        ...setting(MAX_AGE, days, 'Days that an unused chat is kept', '未使用的对话保留天数'),
        min: Math.ceil(shortestMs(retention) / DAY_MS),
        max: MAX_DAYS,
      },
      setting(
        SNAPSHOTS,
        settingAt(read.settings, SNAPSHOTS) === true,
        'Take a snapshot before each edit',
        '每次编辑前创建快照',
      ),
    ];
  },

  async plan(store, values) {
    const read = readOrRefuse(settingsFileOf(store.root));
    const fewestDays = Math.ceil(shortestMs(retentionIn(read)) / DAY_MS);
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
