import { LANGUAGES } from '../../../shared/api/appearance.ts';
import type { LocalText } from '../../../shared/model.ts';
import { preference } from './preference.ts';

export const languagePreference = preference('language', [...LANGUAGES]);

function chooseLanguage(): keyof LocalText {
  const chosen = languagePreference.get();
  if (chosen !== 'system') return chosen;
  return navigator.languages.find((tag) => /^(en|zh)\b/.test(tag))?.startsWith('zh') ? 'zh' : 'en';
}

/** Fixed for the life of the page: Monaco reads its language once, so a change reloads. */
export const language = chooseLanguage();

/** For `Intl`. English follows the browser's region, so that dates are in the order the user expects. */
export const locale =
  language === 'zh' ? 'zh-CN' : (navigator.languages.find((tag) => /^en(-[A-Z]{2})?$/.test(tag)) ?? 'en');

export function localText(text: LocalText): string {
  return text[language];
}
