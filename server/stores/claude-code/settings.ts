import { join } from 'node:path';
import { RewindowError } from '../../../shared/errors.ts';
import type { Problem } from '../../../shared/model.ts';
import type { SettingsEditor } from '../parts.ts';
import { planSettings, readOrRefuse, readSettingsFile } from '../support/settings-file.ts';

const KEY = 'cleanupPeriodDays';
const DEFAULT_DAYS = 30;
const MAX_DAYS = 99_999;

const fileIn = (root: string): string => join(root, 'settings.json');

const isDays = (value: unknown): value is number => Number.isInteger(value) && Number(value) >= 1;

/** How long Claude Code keeps a session that is not written to. */
export function retentionOf(root: string): { days: number; problem?: Problem } {
  const { file, settings, problem } = readSettingsFile(fileIn(root));
  const value = settings[KEY];
  if (isDays(value)) return { days: value };
  if (value === undefined) return { days: DEFAULT_DAYS, problem };
  const detail = `${KEY} is ${JSON.stringify(value)}, but must be a whole number from 1. With 0, old versions delete every session.`;
  return { days: DEFAULT_DAYS, problem: { code: 'bad-record', file, detail } };
}

export const settingsEditor: SettingsEditor = {
  async read(store) {
    const { file, settings } = readOrRefuse(fileIn(store.root));
    const value = settings[KEY];
    return [
      {
        key: KEY,
        label: { en: 'Days that an unused session is kept', zh: '未使用的会话保留天数' },
        file,
        value: typeof value === 'number' ? value : DEFAULT_DAYS,
        isDefault: typeof value !== 'number',
        min: 1,
        max: MAX_DAYS,
        restartNote: {
          en: 'Restart Claude Code: a session that is already open may still clean up by the old value.',
          zh: '请重启 Claude Code：已经打开的会话仍可能按旧的天数清理。',
        },
      },
    ];
  },

  async plan(store, { [KEY]: days, ...others }) {
    const [unknownKey] = Object.keys(others);
    if (unknownKey) throw new RewindowError('bad_request', `Claude Code has no retention setting ${unknownKey}.`);
    if (days === undefined) return [];
    if (!isDays(days) || days > MAX_DAYS) {
      const message = `${KEY} must be a whole number from 1 to ${MAX_DAYS}. With 0, old versions delete every session.`;
      throw new RewindowError('bad_request', message);
    }
    return planSettings(readOrRefuse(fileIn(store.root)), { [KEY]: days });
  },
};
