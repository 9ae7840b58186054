import { t } from 'i18next';
import type { Hindrance } from '../../../../shared/api/continuing.ts';
import { localText } from '../../lib/language.ts';

/** What goes back to the checkpoint. */
export const WAYS = ['conversation', 'both', 'folder'] as const;
export type Way = (typeof WAYS)[number];

export const whyNot = ({ code, note }: Hindrance): string =>
  note ? localText(note) : t(`continuing.hindrances.${code}`, { ns: 'restore' });
