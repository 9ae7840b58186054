import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { Link, useNavigate, useSearch } from '@tanstack/react-router';
import { ChevronRight, HardDrive } from 'lucide-react';
import { lazy, type ReactNode, Suspense, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { type Breakdown, type CopyQuery, getBreakdown, type UsagePart } from '../../../../shared/api/storage.ts';
import { UsageCategory } from '../../../../shared/model.ts';
import { errorCodeOf } from '../../lib/api.ts';
import { formatBytes, formatMoment } from '../../lib/format.ts';
import { toSession } from '../../lib/links.ts';
import { queryFor } from '../../lib/query.ts';
import { useSourceColour } from '../../ui/agent-badge.tsx';
import { buttonClass } from '../../ui/button.tsx';
import { Section } from '../../ui/page.tsx';
import { Select } from '../../ui/select.tsx';
import { EmptyState, Loaded, LoadingState } from '../../ui/states.tsx';
import { type Column, Table } from '../../ui/table.tsx';
import { CleanButton } from './clean-button.tsx';
import { CATEGORY_COLOURS, chartColour, QUIET_COLOUR, Swatch } from './colours.tsx';
import { MEASURED } from './queries.ts';
import { toStorage } from './storage-search.ts';
import type { Tile } from './usage-treemap.tsx';
import { usePartName } from './use-part-name.ts';

const UsageTreemap = lazy(async () => ({ default: (await import('./usage-treemap.tsx')).UsageTreemap }));
const CopyDialog = lazy(async () => ({ default: (await import('./copy-dialog.tsx')).CopyDialog }));

const SHOWN_PARTS = 200;
const SHOWN_TILES = 60;

function Trail({ trail }: { trail: UsagePart[] }): ReactNode {
  const { t } = useTranslation('storage');
  const { category } = useSearch({ from: '/storage' });
  const nameOf = usePartName();
  const stops = [
    { name: t('breakdown.everything'), opens: {} },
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
            className={depth === trail.length ? 'truncate font-medium' : 'truncate text-muted hover:text-ink'}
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

function Parts({ breakdown: { items, totalBytes, nextCursor } }: { breakdown: Breakdown }): ReactNode {
  const { t } = useTranslation('storage');
  const { category, session, file } = useSearch({ from: '/storage' });
  const navigate = useNavigate();
  const nameOf = usePartName();
  const sourceColour = useSourceColour();
  const [copy, setCopy] = useState<CopyQuery>();

  function colourOf(part: UsagePart, position: number): string {
    if (part.kind === 'agent') return sourceColour(part.source ?? '');
    if (part.opens && part.kind !== 'file') return chartColour(position);
    return session && part.category ? CATEGORY_COLOURS[part.category] : QUIET_COLOUR;
  }
  function openerOf({ kind, key, opens, viewable, category: ofPart }: UsagePart): (() => void) | undefined {
    if (opens) return () => navigate(toStorage({ ...opens, category }));
    if (viewable && session && file) return () => setCopy({ session, file, version: key });
    if (kind === 'trash') return () => navigate(toStorage({ view: 'trash' }));
    if (kind === 'vault') return () => navigate({ to: '/pinned' });
    return kind === 'folder' && ofPart === 'temporary' ? () => navigate(toStorage({ view: 'deleted' })) : undefined;
  }
  const rows = items.map((part, position) => ({ ...part, colour: colourOf(part, position), open: openerOf(part) }));
  const tiles = rows.slice(0, SHOWN_TILES).map((row): Tile => {
    const tileOf = (part: UsagePart, label: string, open = row.open): Tile => ({
      label,
      hint: part === row ? label : `${nameOf(row)} › ${label}`,
      sizeBytes: part.sizeBytes,
      colour: row.colour,
      open,
    });
    const children = row.parts.map((part) => tileOf(part, nameOf(part), openerOf(part)));
    const restBytes = row.sizeBytes - row.parts.reduce((sum, part) => sum + part.sizeBytes, 0);
    if (children.length > 0 && restBytes > 0) children.push(tileOf({ ...row, sizeBytes: restBytes }, t('parts.rest')));
    return { ...tileOf(row, nameOf(row)), children: children.length > 0 ? children : undefined };
  });
  const restBytes = totalBytes - tiles.reduce((sum, tile) => sum + tile.sizeBytes, 0);
  if (restBytes > 0)
    tiles.push({ label: t('parts.rest'), hint: t('parts.rest'), sizeBytes: restBytes, colour: QUIET_COLOUR });

  const columns: Column<(typeof rows)[number]>[] = [
    {
      header: t('columns.name'),
      layout: 'fill',
      cell: (row) => (
        <span className="flex items-center gap-2" title={nameOf(row)}>
          <Swatch colour={row.colour} />
          {row.open ? (
            <button type="button" className="truncate hover:underline" onClick={row.open}>
              {row.kind === 'version' ? formatMoment(row.writtenAtMs ?? 0) : nameOf(row)}
            </button>
          ) : (
            <span className="truncate">{nameOf(row)}</span>
          )}
          {row.kind === 'file' && (
            <span className="shrink-0 text-muted text-xs">{t('breakdown.versions', { count: row.fileCount })}</span>
          )}
        </span>
      ),
    },
    { header: t('columns.size'), layout: 'end', cell: ({ sizeBytes }) => formatBytes(sizeBytes) },
  ];
  if (items.length === 0) return <EmptyState icon={HardDrive} title={t('breakdown.nothing')} />;
  return (
    <div className="grid grid-cols-[minmax(0,5fr)_minmax(0,3fr)] gap-3">
      <div role="img" aria-label={t('breakdown.chart')} className="flex h-84">
        <Suspense fallback={<LoadingState />}>
          <UsageTreemap tiles={tiles} />
        </Suspense>
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and its rows may hold no link */}
      <div tabIndex={0} className="max-h-84 overflow-y-auto rounded-lg">
        <Table label={t('breakdown.title')} columns={columns} rows={rows} keyOf={({ key }) => key} />
        {nextCursor && (
          <p className="py-2 text-center text-muted text-xs">{t('onlyLargest', { count: SHOWN_PARTS })}</p>
        )}
      </div>
      <Suspense>{copy && <CopyDialog copy={copy} onClose={() => setCopy(undefined)} />}</Suspense>
    </div>
  );
}

export function BreakdownSection(): ReactNode {
  const { t } = useTranslation('storage');
  const { agent, workspace, session, file, category } = useSearch({ from: '/storage' });
  const navigate = useNavigate();
  const place = { agent, workspace, session, file };
  const breakdown = useQuery({
    ...queryFor(getBreakdown, { query: { ...place, category, limit: SHOWN_PARTS } }, MEASURED),
    placeholderData: keepPreviousData,
  });
  const isGone = errorCodeOf(breakdown.error) === 'not_found';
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
    <Section title={t('breakdown.title')} actions={filter}>
      <div className="flex items-center gap-2">
        <Trail trail={isGone ? [] : (breakdown.data?.trail ?? [])} />
        {!isGone && <PlaceActions />}
      </div>
      {isGone ? (
        <EmptyState icon={HardDrive} title={t('breakdown.nothing')} />
      ) : (
        <Loaded query={breakdown}>{(data) => <Parts breakdown={data} />}</Loaded>
      )}
      {session && <p className="text-muted text-xs">{t('breakdown.sharedNote')}</p>}
    </Section>
  );
}
