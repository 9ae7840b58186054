import { type Appearance, getAppearance, putAppearance } from '../../../shared/api/appearance.ts';
import { call } from './api.ts';
import { languagePreference } from './language.ts';
import { themePreference } from './theme.ts';

/** The data folder has the theme and the language. The browser's copy only lets the page start in them. */
export async function followSavedAppearance(): Promise<void> {
  const { theme, language } = await call(getAppearance).catch((): Appearance => ({}));
  if (theme) themePreference.set(theme);
  if (language && language !== languagePreference.get()) {
    languagePreference.set(language);
    location.reload();
  }
  const save = () =>
    call(putAppearance, { body: { theme: themePreference.get(), language: languagePreference.get() } }).catch(
      () => undefined,
    );
  themePreference.subscribe(save);
  languagePreference.subscribe(() => save().then(() => location.reload()));
}
