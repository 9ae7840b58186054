import { preference } from '../../lib/preference.ts';

export const layoutPreference = preference('diff-layout', ['split', 'inline']);
export const wrapPreference = preference('diff-wrap', ['on', 'off']);
export const foldPreference = preference('diff-fold', ['on', 'off']);
