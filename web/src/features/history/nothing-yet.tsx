import { useQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { FolderPlus, FolderSearch, Play } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { type Status, startDemo } from '../../../../shared/api/status.ts';
import { storesQuery } from '../../lib/common-queries.ts';
import { useAction } from '../../lib/query.ts';
import { usePageTitle } from '../../lib/use-page-title.ts';
import { useShortPath } from '../../lib/use-short-path.ts';
import { Button, buttonClass } from '../../ui/controls/button.tsx';
import { AgentBadge } from '../../ui/facts/agent-badge.tsx';
import { MissingStores } from '../../ui/feedback/missing-stores.tsx';
import { ProgressBar } from '../../ui/feedback/progress-bar.tsx';
import { ErrorNotice } from '../../ui/feedback/states.tsx';
import { Card } from '../../ui/layout/page.tsx';

export function Indexing({ status }: { status: Status }): ReactNode {
  const { t } = useTranslation(['history', 'common']);
  return (
    <div role="status" className="m-auto w-72 animate-appear-late space-y-3 text-center">
      <p className="font-medium">{t('common:shell.indexing')}</p>
      <ProgressBar label={t('common:shell.indexing')} progress={status.progress} />
      <p className="text-muted text-xs">{t('welcome.readsOnly')}</p>
    </div>
  );
}

function PlacesSearched(): ReactNode {
  const { t } = useTranslation('history');
  const shortPath = useShortPath();
  const stores = useQuery(storesQuery).data?.items ?? [];
  const rows = stores.flatMap(({ id, source, root, health }) =>
    health === 'missing' ? (
      []
    ) : (
      <div key={id} className="flex items-center gap-3 px-3 py-2 text-xs">
        <span className="flex w-44 shrink-0">
          <AgentBadge source={source} />
        </span>
        <code className="wrap-anywhere min-w-0 flex-1">{shortPath(root)}</code>
        <span className={health === 'ok' ? 'text-muted' : 'text-warn'}>{t(`welcome.health.${health}`)}</span>
      </div>
    ),
  );
  return (
    <section aria-label={t('welcome.looked')} className="space-y-2">
      <h2 className="font-medium text-muted text-xs">{t('welcome.looked')}</h2>
      {rows.length > 0 && <Card>{rows}</Card>}
      <MissingStores stores={stores.filter(({ health }) => health === 'missing')} />
    </section>
  );
}

/** What the History screen shows until there is a session. */
export function NothingYet({ status }: { status: Status }): ReactNode {
  const { t } = useTranslation('history');
  const demo = useAction(startDemo);
  usePageTitle(undefined);
  if (status.indexing) return <Indexing status={status} />;
  const openDemo = () => demo.mutate({}, { onSuccess: ({ url }) => location.assign(url) });
  return (
    <div className="flex min-h-0 flex-1 overflow-y-auto p-8">
      <div className="m-auto w-full max-w-xl space-y-8">
        <div className="space-y-2">
          <span className="mb-2 inline-block rounded-lg border bg-canvas p-2.5 text-muted">
            <FolderSearch className="size-5" strokeWidth={1.5} />
          </span>
          <h1 className="font-semibold text-xl tracking-tight">{t('welcome.title')}</h1>
          <p className="text-muted">{t('welcome.hint')}</p>
          <div className="flex gap-2 pt-2">
            <Button variant="primary" icon={Play} busy={demo.isPending} onClick={openDemo}>
              {t('welcome.demo')}
            </Button>
            <Link to="/settings" hash="roots" className={buttonClass()}>
              <FolderPlus />
              {t('welcome.addRoot')}
            </Link>
          </div>
          <ErrorNotice error={demo.error} />
        </div>
        <PlacesSearched />
      </div>
    </div>
  );
}
