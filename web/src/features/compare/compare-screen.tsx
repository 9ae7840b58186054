import { Link, useNavigate, useSearch } from '@tanstack/react-router';
import { ArrowLeftRight, GitCompareArrows } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { Range } from '../../../../shared/api/compare.ts';
import { titleOf } from '../../lib/format.ts';
import { toSession } from '../../lib/links.ts';
import { IconButton } from '../../ui/controls/button.tsx';
import { EmptyState } from '../../ui/feedback/states.tsx';
import { Page } from '../../ui/layout/page.tsx';
import { ComparisonView } from './comparison-view.tsx';
import { PointPicker } from './point-picker.tsx';
import { usePoint } from './use-point.ts';

export function CompareScreen({ exportButton }: { exportButton(range: Range, title: string): ReactNode }): ReactNode {
  const { t } = useTranslation(['find', 'common']);
  const search = useSearch({ from: '/compare' });
  const navigate = useNavigate({ from: '/compare' });
  const [from, to] = [usePoint(search.from), usePoint(search.to)];
  const change = (changes: typeof search) => navigate({ search: { ...search, ...changes } });
  const range = from.point && to.point ? { from: from.point, to: to.point } : undefined;
  const session = to.session ?? from.session;
  const back = session && (
    <Link {...toSession(session.id)} className="link">
      {titleOf(session)}
    </Link>
  );
  return (
    <Page
      title={t('common:nav.compare')}
      description={back}
      actions={range && exportButton(range, session?.title ?? '')}
      layout="fill"
    >
      <div className="flex shrink-0 items-center gap-2 border-b px-4 py-3">
        <PointPicker name="from" chosen={from} other={to} onChoose={(point) => change({ from: point })} />
        <IconButton
          icon={ArrowLeftRight}
          label={t('compare.swap')}
          onClick={() => change({ from: to.point, to: from.point })}
        />
        <PointPicker name="to" chosen={to} other={from} onChoose={(point) => change({ to: point })} />
      </div>
      {range ? (
        <ComparisonView
          range={range}
          labels={{ before: from.label ?? '', after: to.label ?? '' }}
          selectedKey={search.file}
          onSelect={(file) => navigate({ search: { ...search, file }, replace: true })}
        />
      ) : (
        <EmptyState icon={GitCompareArrows} title={t('compare.start')}>
          {t('compare.startHint')}
        </EmptyState>
      )}
    </Page>
  );
}
