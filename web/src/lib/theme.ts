import { THEMES } from '../../../shared/api/appearance.ts';
import { preference } from './preference.ts';

export const themePreference = preference('theme', [...THEMES]);

const systemIsDark = matchMedia('(prefers-color-scheme: dark)');

/** Calls `apply` now, and whenever the user or the system changes the theme. */
export function followTheme(apply: (theme: 'light' | 'dark') => void): void {
  function update(): void {
    const chosen = themePreference.get();
    const system = systemIsDark.matches ? 'dark' : 'light';
    apply(chosen === 'system' ? system : chosen);
  }
  themePreference.subscribe(update);
  systemIsDark.addEventListener('change', update);
  update();
}
