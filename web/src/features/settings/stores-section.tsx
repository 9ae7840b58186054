import { useQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { ChevronRight, RefreshCw } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { rescan, type StoreSummary } from '../../../../shared/api/status.ts';
import type { SourceInfo } from '../../../../shared/model.ts';
import { storesQuery } from '../../lib/common-queries.ts';
import { localText } from '../../lib/language.ts';
import { useAction } from '../../lib/query.ts';
import { useShortPath } from '../../lib/use-short-path.ts';
import { Button } from '../../ui/controls/button.tsx';
import { lookOf, Mark } from '../../ui/facts/source-mark.tsx';
import { Badge } from '../../ui/feedback/badge.tsx';
import { MissingStores } from '../../ui/feedback/missing-stores.tsx';
import { ErrorNotice, Loaded } from '../../ui/feedback/states.tsx';
import { Card, Section } from '../../ui/layout/page.tsx';

const HEALTH_TONES = { ok: 'success', problems: 'warn', partial: 'danger', missing: 'neutral' } as const;

/** A store that is gone stays in view while we hold sessions of it. */
const isAbsent = ({ health, sessionCount }: StoreSummary): boolean => health === 'missing' && sessionCount === 0;

function Place({ store: { root, health, sessionCount, problemCount } }: { store: StoreSummary }): ReactNode {
  const { t } = useTranslation(['settings', 'common']);
  const shortPath = useShortPath();
  const badge = <Badge tone={HEALTH_TONES[health]}>{t(`stores.health.${health}`, { count: problemCount })}</Badge>;
  return (
    <li className="text-muted text-xs/5">
      <div className="flex items-start gap-3">
        <code title={root} className="wrap-anywhere min-w-0 flex-1">
          {shortPath(root)}
        </code>
        {health !== 'missing' && (
          <span className="shrink-0">{t('common:count.sessions', { count: sessionCount })}</span>
        )}
        <span className="flex h-5 min-w-20 items-center justify-end">
          {problemCount > 0 ? (
            <Link to="/settings" hash="problems" className="flex rounded">
              {badge}
            </Link>
          ) : (
            badge
          )}
        </span>
      </div>
      {health === 'partial' && <p>{t('stores.partialHint')}</p>}
    </li>
  );
}

/** What is switched off for a store, with each reason given once. */
function Unsupported({ unsupported }: Pick<SourceInfo, 'unsupported'>): ReactNode {
  const { t } = useTranslation('settings');
  const features = (['sessionCleanup', 'retention'] as const).filter((feature) => unsupported[feature]);
  if (features.length === 0) return null;
  const names = features.map((feature) => t(`stores.features.${feature}`)).join(t('stores.separator'));
  return (
    <details className="group col-span-full pl-4 text-muted text-xs">
      <summary className="flex w-fit items-center gap-1 rounded hover:text-ink">
        {t('stores.unsupported', { features: names })}
        <ChevronRight className="size-3 group-open:rotate-90" />
      </summary>
      {[...new Set(Object.values(unsupported).map(localText))].map((reason) => (
        <p key={reason} className="mt-1">
          {reason}
        </p>
      ))}
    </details>
  );
}

function Source({ info, stores }: { info: SourceInfo; stores: StoreSummary[] }): ReactNode {
  return (
    <div className="grid items-start sm:grid-cols-[13rem_1fr] gap-x-4 gap-y-1 px-4 py-3">
      <h3 className="flex items-center gap-2 font-medium">
        <Mark {...lookOf(info.source)} />
        {info.label}
      </h3>
      <ul className="min-w-0 space-y-1">
        {stores.map((store) => (
          <Place key={store.id} store={store} />
        ))}
      </ul>
      <Unsupported unsupported={info.unsupported} />
    </div>
  );
}

export function StoresSection(): ReactNode {
  const { t } = useTranslation('settings');
  const query = useQuery(storesQuery);
  const scan = useAction(rescan, ['status', 'history']);
  const scanButton = (
    <Button icon={RefreshCw} busy={scan.isPending} onClick={() => scan.mutate({})}>
      {t('stores.rescan')}
    </Button>
  );
  return (
    <Section id="stores" title={t('stores.title')} description={t('stores.description')} actions={scanButton}>
      <ErrorNotice error={scan.error} />
      <Loaded query={query}>
        {({ items, sources }) => {
          const found = sources.flatMap((info) => {
            const stores = items.filter((store) => store.source === info.source && !isAbsent(store));
            return stores.length > 0 ? <Source key={info.source} info={info} stores={stores} /> : [];
          });
          return (
            <>
              {found.length > 0 && <Card>{found}</Card>}
              <MissingStores stores={items.filter(isAbsent)} />
            </>
          );
        }}
      </Loaded>
    </Section>
  );
}
