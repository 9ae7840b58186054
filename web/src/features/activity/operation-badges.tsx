import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { Operation } from '../../../../shared/api/plans.ts';
import { Badge } from '../../ui/feedback/badge.tsx';

const TONES = { running: 'accent', 'rolled-back': 'warn', incomplete: 'danger' } as const;

export function OperationBadges({ operation }: { operation: Operation }): ReactNode {
  const { t } = useTranslation('operations');
  const { state, automatic, undoneBy, final, partial } = operation;
  return (
    <>
      {state !== 'done' && <Badge tone={TONES[state]}>{t(`states.${state}`)}</Badge>}
      {partial && <Badge tone="warn">{t('states.partial')}</Badge>}
      {automatic && <Badge>{t('states.automatic')}</Badge>}
      {undoneBy && state !== 'rolled-back' && <Badge>{t('undone')}</Badge>}
      {final && <Badge title={t('states.finalHint')}>{t('states.final')}</Badge>}
    </>
  );
}
