import { useNavigate, useSearch } from '@tanstack/react-router';
import { lazy, type ReactNode, Suspense, useState } from 'react';
import { useTranslation } from 'react-i18next';
import type { Breakdown, CopyQuery, UsagePart } from '../../../../../shared/api/storage.ts';
import { formatBytes } from '../../../lib/format.ts';
import { splitPath } from '../../../lib/paths.ts';
import { useAgentLook } from '../../../ui/facts/source-mark.tsx';
import { Time } from '../../../ui/facts/time.tsx';
import { LoadingState } from '../../../ui/feedback/states.tsx';
import { type Column, Table } from '../../../ui/layout/table.tsx';
import { toStorage } from '../storage-search.ts';
import { CATEGORY_COLOURS, chartColour, QUIET_COLOUR, Swatch } from './colours.tsx';
import type { Tile } from './usage-treemap.tsx';
import { usePartName } from './use-part-name.ts';

const UsageTreemap = lazy(async () => ({ default: (await import('./usage-treemap.tsx')).UsageTreemap }));
const CopyDialog = lazy(async () => ({ default: (await import('../sessions/copy-dialog.tsx')).CopyDialog }));

const SHOWN_TILES = 60;
const NAMED_BY_PATH = ['workspace', 'file', 'version'];

/** A part as both the table and the treemap show it. */
type Row = Tile & { part: UsagePart };

/** Adds a tile for whatever is too small to have one of its own. */
function withRest(tiles: Tile[], whole: Tile): Tile[] {
  const sizeBytes = whole.sizeBytes - tiles.reduce((sum, tile) => sum + tile.sizeBytes, 0);
  return sizeBytes > 0 ? [...tiles, { ...whole, sizeBytes }] : tiles;
}

function NameCell({ row: { part, hint, label, colour, shape, open } }: { row: Row }): ReactNode {
  const { t } = useTranslation('storage');
  const name = part.kind === 'version' ? label : hint;
  return (
    <span className="flex items-center gap-2" title={hint}>
      <Swatch colour={colour} shape={shape} />
      {open ? (
        <button type="button" className="truncate hover:underline" onClick={open}>
          {name}
        </button>
      ) : (
        <span className="truncate">{name}</span>
      )}
      <span className="shrink-0 text-muted text-xs">
        {part.kind === 'file' && t('breakdown.versions', { count: part.fileCount })}
        {part.kind === 'version' && <Time atMs={part.writtenAtMs ?? 0} />}
      </span>
    </span>
  );
}

/** One level of the breakdown, as a treemap and as a table. */
export function BreakdownParts({ breakdown: { items, totalBytes, nextCursor } }: { breakdown: Breakdown }): ReactNode {
  const { t } = useTranslation('storage');
  const { category, session, file } = useSearch({ from: '/storage' });
  const navigate = useNavigate();
  const nameOf = usePartName();
  const lookOfAgent = useAgentLook();
  const [copy, setCopy] = useState<CopyQuery>();

  function colourOf(part: UsagePart, position: number): string {
    if (part.kind === 'workspace' || part.kind === 'session') return chartColour(position);
    return session && part.category ? CATEGORY_COLOURS[part.category] : QUIET_COLOUR;
  }
  function openerOf(part: UsagePart): Tile['open'] {
    const { kind, key, opens, viewable } = part;
    if (opens) return () => navigate(toStorage({ ...opens, category }));
    if (viewable && session && file) return () => setCopy({ session, file, version: key });
    if (kind === 'trash') return () => navigate(toStorage({ view: 'trash' }));
    if (kind === 'vault') return () => navigate({ to: '/pinned' });
    const isDebris = kind === 'folder' && part.category === 'temporary';
    return isDebris ? () => navigate(toStorage({ view: 'deleted' })) : undefined;
  }
  function tileOf(part: UsagePart, { colour, shape }: Pick<Tile, 'colour' | 'shape'>): Tile {
    const hint = nameOf(part);
    const label = (NAMED_BY_PATH.includes(part.kind) && splitPath(hint).name) || hint;
    return { label, hint, sizeBytes: part.sizeBytes, colour, shape, open: openerOf(part) };
  }
  const rest = { label: t('parts.rest'), hint: t('parts.rest') };
  const rows = items.map((part, position): Row => {
    const tile = tileOf(part, part.kind === 'agent' ? lookOfAgent(part.name) : { colour: colourOf(part, position) });
    const inner = part.parts
      .map((each) => tileOf(each, tile))
      .map((each) => ({ ...each, hint: `${tile.hint} › ${each.hint}`, open: each.open ?? tile.open }));
    return { ...tile, part, children: inner.length > 0 ? withRest(inner, { ...tile, ...rest }) : undefined };
  });
  const tiles = withRest(rows.slice(0, SHOWN_TILES), { ...rest, sizeBytes: totalBytes, colour: QUIET_COLOUR });
  const columns: Column<Row>[] = [
    { header: t('columns.name'), layout: 'fill', cell: (row) => <NameCell row={row} /> },
    { header: t('columns.size'), layout: 'end', cell: ({ sizeBytes }) => formatBytes(sizeBytes) },
  ];
  return (
    <div className="grid grid-cols-1 gap-3 sm:grid-cols-[minmax(0,4fr)_minmax(0,3fr)]">
      <div role="img" aria-label={t('breakdown.chart')} className="flex h-84">
        <Suspense fallback={<LoadingState />}>
          <UsageTreemap tiles={tiles} />
        </Suspense>
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, and its rows may hold no link */}
      <div tabIndex={0} className="max-h-84 overflow-y-auto rounded-lg">
        <Table label={t('breakdown.title')} columns={columns} rows={rows} keyOf={({ part }) => part.key} />
        {nextCursor && (
          <p className="py-2 text-center text-muted text-xs">{t('onlyLargest', { count: rows.length })}</p>
        )}
      </div>
      <Suspense>{copy && <CopyDialog copy={copy} onClose={() => setCopy(undefined)} />}</Suspense>
    </div>
  );
}
