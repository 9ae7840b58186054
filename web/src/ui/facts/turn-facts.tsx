import { Pin } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { Checkpoint } from '../../../../shared/model.ts';
import { Badge } from '../feedback/badge.tsx';
import { LineCounts } from './line-counts.tsx';

const STATUS_TONES = { kept: 'success', undone: 'warn', open: 'accent' } as const;

/** What sets a turn apart. An ordinary, active one has no badge. */
export function TurnBadges({ turn }: { turn: Checkpoint }): ReactNode {
  const { t } = useTranslation(['history', 'common']);
  return (
    <>
      {turn.status !== 'active' && <Badge tone={STATUS_TONES[turn.status]}>{t(`common:status.${turn.status}`)}</Badge>}
      {turn.abandoned && <Badge title={t('turn.abandonedHint')}>{t('turn.abandoned')}</Badge>}
      {turn.inherited && <Badge title={t('timeline.inherited')}>{t('turn.inherited')}</Badge>}
      {turn.cleaned && <Badge title={t('turn.cleanedHint')}>{t('turn.cleaned')}</Badge>}
      {turn.pinned && (
        <span role="img" aria-label={t('filters.pinned')} title={t('filters.pinned')} className="text-accent-ink">
          <Pin className="size-3 fill-current" />
        </span>
      )}
    </>
  );
}

/** "3 files +12 −4", or why there is none. */
export function TurnSize({ turn }: { turn: Checkpoint }): ReactNode {
  const { t } = useTranslation(['history', 'common']);
  if (turn.changesUnknown) return <span className="truncate">{t('turn.changesUnknown')}</span>;
  if (turn.fileCount === 0) {
    const words = turn.commandCount > 0 ? t('turn.shellOnly', { count: turn.commandCount }) : t('turn.noChanges');
    return (
      <span title={words} className="truncate">
        {words}
      </span>
    );
  }
  return (
    <>
      <span className="shrink-0">{t('common:count.files', { count: turn.fileCount })}</span>
      <LineCounts lines={turn.lines} />
      {turn.incomplete && <span title={t('common:gaps.sure')}>{t('turn.andMore')}</span>}
    </>
  );
}
