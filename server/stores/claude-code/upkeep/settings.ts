import { RewindowError } from '../../../../shared/errors.ts';
import type { LocalText } from '../../../../shared/model.ts';
import type { SettingsEditor } from '../../parts.ts';
import type { Store } from '../../store.ts';
import { planSettings, readOrRefuse } from '../../support/settings-file.ts';
import { surveysOf } from '../listing/survey.ts';
import { DAYS_KEY, DEFAULT_DAYS, isDays, retentionOf, userSettingsIn } from './expiry.ts';

const MAX_DAYS = 99_999;

function overrideNote(store: Store): LocalText | undefined {
  const { days, file } = retentionOf(store, surveysOf(store));
  if (!file || file === userSettingsIn(store.root)) return undefined;
  return {
    en: `${file} sets it to ${days}, and Claude Code removes the sessions of every project by that.`,
    zh: `${file} 将其设为 ${days}，Claude Code 会按该天数清理所有项目的会话。`,
  };
}

export const settingsEditor: SettingsEditor = {
  async read(store) {
    const { file, settings } = readOrRefuse(userSettingsIn(store.root));
    const value = settings[DAYS_KEY];
    return [
      {
        key: DAYS_KEY,
        label: { en: 'Days that an unused session is kept', zh: '未使用的会话保留天数' },
        file,
        value: typeof value === 'number' ? value : DEFAULT_DAYS,
        isDefault: typeof value !== 'number',
        min: 1,
        max: MAX_DAYS,
        note: overrideNote(store),
        restartNote: {
          en: 'Restart Claude Code: a session that is already open may still clean up by the old value.',
          zh: '请重启 Claude Code：已经打开的会话仍可能按旧的天数清理。',
        },
      },
    ];
  },

  async plan(store, { [DAYS_KEY]: days, ...others }) {
    const [unknownKey] = Object.keys(others);
    if (unknownKey) throw new RewindowError('bad_request', `Claude Code has no retention setting ${unknownKey}.`);
    if (days === undefined) return [];
    if (!isDays(days) || days > MAX_DAYS) {
      const message = `${DAYS_KEY} must be a whole number from 1 to ${MAX_DAYS}. With 0, old versions delete every session.`;
      throw new RewindowError('bad_request', message);
    }
    return planSettings(readOrRefuse(userSettingsIn(store.root)), { [DAYS_KEY]: days });
  },
};
