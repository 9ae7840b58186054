import { RewindowError } from '../../../shared/errors.ts';
import type { SettingsEditor } from '../parts.ts';
import { cachedSettingsFile, planSettings, readOrRefuse, settingAt } from '../support/settings-file.ts';
import { settingsFileOf } from './layout.ts';

const DAYS_KEY = 'general.cleanupPeriodDays';
const DEFAULT_DAYS = 30;
const MAX_DAYS = 99_999;

/** Zero stands for an hour. */
export function keptDaysOf(root: string): number {
  const days = settingAt(cachedSettingsFile(settingsFileOf(root)).settings, DAYS_KEY);
  return typeof days === 'number' ? (days > 0 ? days : 1 / 24) : DEFAULT_DAYS;
}

export const settingsEditor: SettingsEditor = {
  async read({ root }) {
    const { file, settings } = readOrRefuse(settingsFileOf(root));
    const days = settingAt(settings, DAYS_KEY);
    const label = { en: 'Days that an unused session’s backups are kept', zh: '未使用会话的备份保留天数' };
    const value = typeof days === 'number' ? days : DEFAULT_DAYS;
    return [{ key: DAYS_KEY, label, file, value, isDefault: typeof days !== 'number', min: 1, max: MAX_DAYS }];
  },

  async plan({ root }, values) {
    for (const [key, days] of Object.entries(values)) {
      if (key !== DAYS_KEY) throw new RewindowError('bad_request', `Qwen Code has no retention setting ${key}.`);
      if (!Number.isInteger(days) || Number(days) < 1 || Number(days) > MAX_DAYS)
        throw new RewindowError('bad_request', `${key} must be a whole number from 1 to ${MAX_DAYS}. 0 means an hour.`);
    }
    return planSettings(readOrRefuse(settingsFileOf(root)), values);
  },
};
