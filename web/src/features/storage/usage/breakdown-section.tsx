import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { Link, useNavigate, useSearch } from '@tanstack/react-router';
import { ChevronRight, HardDrive } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { useTranslation } from 'react-i18next';
import { type AgentUsage, getBreakdown, type UsagePart } from '../../../../../shared/api/storage.ts';
import { UsageCategory } from '../../../../../shared/model.ts';
import { errorCodeOf } from '../../../lib/api.ts';
import { toSession } from '../../../lib/links.ts';
import { queryFor } from '../../../lib/query.ts';
import { buttonClass } from '../../../ui/controls/button.tsx';
import { Select } from '../../../ui/controls/select.tsx';
import { EmptyState, Loaded } from '../../../ui/feedback/states.tsx';
import { Section } from '../../../ui/layout/page.tsx';
import { CleanButton } from '../cleanup/clean-button.tsx';
import { MEASURED } from '../queries.ts';
import { toStorage } from '../storage-search.ts';
import { BreakdownParts } from './breakdown-parts.tsx';
import { usePartName } from './use-part-name.ts';

const SECTION_ID = 'breakdown';
const SHOWN_PARTS = 200;

function Trail({ trail, fromTop }: { trail: UsagePart[]; fromTop: boolean }): ReactNode {
  const { t } = useTranslation('storage');
  const { category } = useSearch({ from: '/storage' });
  const nameOf = usePartName();
  const stops = [
    ...(fromTop ? [{ name: t('breakdown.everything'), opens: {} }] : []),
    ...trail.map((part) => ({ ...part, name: nameOf(part) })),
  ];
  return (
    <nav aria-label={t('breakdown.trail')} className="flex min-w-0 flex-1 items-center gap-1">
      {stops.map(({ name, opens }, depth) => (
        <span key={JSON.stringify(opens)} className="flex min-w-0 items-center gap-1 first:shrink-0">
          {depth > 0 && <ChevronRight className="text-faint" />}
          <Link
            {...toStorage({ ...opens, category })}
            activeOptions={{ exact: true }}
            className={depth === stops.length - 1 ? 'truncate font-medium' : 'truncate text-muted hover:text-ink'}
          >
            {name}
          </Link>
        </span>
      ))}
    </nav>
  );
}

function PlaceActions(): ReactNode {
  const { t } = useTranslation('storage');
  const { agent, workspace, session } = useSearch({ from: '/storage' });
  const look = buttonClass({ size: 'sm' });
  if (!session) {
    return (
      <Link {...toStorage({ view: 'sessions', agent, workspace })} className={look}>
        {t('breakdown.listSessions')}
      </Link>
    );
  }
  return (
    <>
      <Link {...toSession(session)} className={look}>
        {t('openInHistory')}
      </Link>
      <CleanButton size="sm" request={{ kind: 'cleanup', sessionIds: [session] }}>
        {t('clean.one')}
      </CleanButton>
    </>
  );
}

export function BreakdownSection({ agents }: { agents: AgentUsage[] }): ReactNode {
  const { t } = useTranslation('storage');
  const { agent, workspace, session, file, category } = useSearch({ from: '/storage' });
  const navigate = useNavigate();
  // With one agent, the top level would be a table of one row.
  const onlyAgent = agents.length === 1 ? agents[0]?.id : undefined;
  const place = { agent: agent ?? onlyAgent, workspace, session, file };
  const breakdown = useQuery({
    ...queryFor(getBreakdown, { query: { ...place, category, limit: SHOWN_PARTS } }, MEASURED),
    placeholderData: keepPreviousData,
  });
  const isGone = errorCodeOf(breakdown.error) === 'not_found';
  const isEmpty = isGone || breakdown.data?.items.length === 0;
  // A link from higher up the page would otherwise change something that is out of sight.
  const focus = breakdown.isSuccess && [agent, category].join('');
  useEffect(() => {
    if (focus) document.getElementById(SECTION_ID)?.scrollIntoView({ block: 'nearest' });
  }, [focus]);
  const filter = (
    <Select
      aria-label={t('breakdown.category')}
      value={category ?? 'all'}
      options={(['all', ...UsageCategory.options] as const).map((value) => ({
        value,
        label: t(`categories.${value}`),
      }))}
      onChange={(chosen) => navigate(toStorage({ ...place, category: chosen === 'all' ? undefined : chosen }))}
    />
  );
  return (
    <Section id={SECTION_ID} title={t('breakdown.title')} actions={filter}>
      <div className="flex items-center gap-2">
        <Trail fromTop={!onlyAgent || isGone} trail={isGone ? [] : (breakdown.data?.trail ?? [])} />
        {!isGone && <PlaceActions />}
      </div>
      {isEmpty ? (
        <EmptyState icon={HardDrive} title={t('breakdown.nothing')} />
      ) : (
        <Loaded query={breakdown}>{(data) => <BreakdownParts breakdown={data} />}</Loaded>
      )}
      {session && <p className="text-muted text-xs">{t('breakdown.sharedNote')}</p>}
    </Section>
  );
}
