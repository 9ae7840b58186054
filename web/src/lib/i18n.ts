import i18next from 'i18next';
import { initReactI18next } from 'react-i18next';
import type { en } from '../locales/en.ts';
import { language, locale } from './language.ts';

declare module 'i18next' {
  interface CustomTypeOptions {
    defaultNS: 'common';
    resources: typeof en;
  }
}

export async function startTranslating(): Promise<void> {
  const words = language === 'zh' ? (await import('../locales/zh.ts')).zh : (await import('../locales/en.ts')).en;
  document.documentElement.lang = locale;
  await i18next.use(initReactI18next).init({
    lng: language,
    resources: { [language]: words },
    defaultNS: 'common',
    // React escapes text already.
    interpolation: { escapeValue: false },
  });
}
