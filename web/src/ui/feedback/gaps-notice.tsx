import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { type Gap, isSureGap } from '../../../../shared/model.ts';
import { Notice } from './notice.tsx';

const SHOWN = 3;

type PlacedGap = Gap & { turnNumber?: number };

export function GapList({ gaps }: { gaps: PlacedGap[] }): ReactNode {
  const { t } = useTranslation();
  return (
    <ul>
      {gaps.slice(0, SHOWN).map(({ turnNumber, command, reason }, position) => (
        <li key={position} className="flex gap-1.5">
          {turnNumber !== undefined && <span className="shrink-0 tabular-nums">#{turnNumber}</span>}
          {command ? (
            <code title={command} className="truncate text-2xs/5 text-ink">
              {command}
            </code>
          ) : (
            t(`gaps.reasons.${reason}`)
          )}
        </li>
      ))}
      {gaps.length > SHOWN && <li>{t('gaps.more', { count: gaps.length - SHOWN })}</li>}
    </ul>
  );
}

/** Says that a list of changed files is not, or may not be, all of them. */
export function GapsNotice({ gaps, banner }: { gaps: PlacedGap[]; banner?: boolean }): ReactNode {
  const { t } = useTranslation();
  const sure = gaps.filter(isSureGap);
  if (sure.length > 0) {
    return (
      <Notice banner={banner} tone="warn" title={t('gaps.sure')}>
        <GapList gaps={sure} />
      </Notice>
    );
  }
  return gaps.length > 0 && <Notice banner={banner}>{t('gaps.maybe', { count: gaps.length })}</Notice>;
}
