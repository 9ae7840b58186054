import { useQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { FileDiff } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { rangeOver } from '../../../../shared/api/compare.ts';
import type { Session } from '../../../../shared/model.ts';
import { sessionCheckpointsQuery } from '../../lib/common-queries.ts';
import { buttonClass } from '../../ui/controls/button.tsx';

export function SessionCompareButton({ session }: { session: Session }): ReactNode {
  const { t } = useTranslation('find');
  const turns = useQuery(sessionCheckpointsQuery(session.id)).data ?? [];
  const [first, last] = [turns[0], turns.at(-1)];
  if (!first || !turns.some(({ fileCount }) => fileCount > 0)) return null;
  return (
    <Link
      to="/compare"
      search={rangeOver(first.id, last?.id)}
      title={t('compare.wholeSession')}
      aria-label={t('compare.wholeSession')}
      className={buttonClass({ variant: 'ghost', size: 'sm' })}
    >
      <FileDiff />
      {t('compare.allChanges')}
    </Link>
  );
}
