import { useQuery } from '@tanstack/react-query';
import { Link, useSearch } from '@tanstack/react-router';
import clsx from 'clsx';
import { HardDrive, RefreshCw } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { rescan } from '../../../../shared/api/status.ts';
import type { StorageSummary } from '../../../../shared/api/storage.ts';
import { formatMoment } from '../../lib/format.ts';
import { useAction } from '../../lib/query.ts';
import { Button, buttonClass } from '../../ui/controls/button.tsx';
import { EmptyState, Loaded, LoadingState } from '../../ui/feedback/states.tsx';
import { toastError } from '../../ui/layers/toasts.tsx';
import { Page } from '../../ui/layout/page.tsx';
import { TrashSection } from './cleanup/trash-section.tsx';
import { summaryQuery } from './queries.ts';
import { AgentSettings } from './retention/agent-settings.tsx';
import { RetentionSettings } from './retention/retention-settings.tsx';
import { DeletedSessions } from './sessions/deleted-sessions.tsx';
import { SessionTable } from './sessions/session-table.tsx';
import { toStorage, VIEWS } from './storage-search.ts';
import { AgentTable } from './usage/agent-table.tsx';
import { BreakdownSection } from './usage/breakdown-section.tsx';
import { GrowthSection } from './usage/growth-section.tsx';
import { Totals } from './usage/totals.tsx';

type View = (typeof VIEWS)[number];

function ViewTabs({ current }: { current: View }): ReactNode {
  const { t } = useTranslation('storage');
  return (
    <nav aria-label={t('views.label')} className="flex flex-wrap gap-x-5 gap-y-2 border-b">
      {VIEWS.map((view) => (
        <Link
          key={view}
          {...toStorage({ view })}
          activeOptions={{ exact: true }}
          aria-current={view === current ? 'page' : undefined}
          className={clsx(
            '-mb-px border-b-2 pb-2 font-medium',
            view === current ? 'border-accent' : 'border-transparent text-muted hover:text-ink',
          )}
        >
          {t(`views.${view}`)}
        </Link>
      ))}
    </nav>
  );
}

function Measured({ summary }: { summary: StorageSummary }): ReactNode {
  const { t } = useTranslation('storage');
  const { view = 'overview' } = useSearch({ from: '/storage' });
  if (summary.measuredAtMs === null) return <LoadingState label={t('measuring')} />;
  if (summary.agents.length === 0 && summary.totalBytes === 0) {
    const action = (
      <Link to="/settings" className={buttonClass()}>
        {t('empty.action')}
      </Link>
    );
    return (
      <EmptyState icon={HardDrive} title={t('empty.title')} action={action}>
        {t('empty.hint')}
      </EmptyState>
    );
  }
  const views: Record<View, ReactNode> = {
    overview: (
      <>
        <AgentTable summary={summary} />
        <BreakdownSection agents={summary.agents} />
        <GrowthSection summary={summary} />
      </>
    ),
    sessions: <SessionTable agents={summary.agents} />,
    deleted: <DeletedSessions />,
    retention: (
      <>
        <RetentionSettings bySession />
        <AgentSettings />
      </>
    ),
    trash: <TrashSection />,
  };
  return (
    <>
      <div className="mb-6 space-y-5">
        <Totals summary={summary} />
        <ViewTabs current={view} />
      </div>
      {views[view]}
    </>
  );
}

export function StorageScreen(): ReactNode {
  const { t } = useTranslation(['storage', 'common']);
  const summary = useQuery(summaryQuery);
  const measure = useAction(rescan, ['storage']);
  const measuredAtMs = summary.data?.measuredAtMs;
  return (
    <Page
      title={t('common:nav.storage')}
      description={measuredAtMs && t('measuredAt', { time: formatMoment(measuredAtMs) })}
      actions={
        <Button icon={RefreshCw} busy={measure.isPending} onClick={() => measure.mutate({}, { onError: toastError })}>
          {t('measureAgain')}
        </Button>
      }
    >
      <Loaded query={summary}>{(data) => <Measured summary={data} />}</Loaded>
    </Page>
  );
}
