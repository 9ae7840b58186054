import { useQuery } from '@tanstack/react-query';
import { Link, useNavigate } from '@tanstack/react-router';
import { lazy, type ReactNode, Suspense, useState } from 'react';
import { useTranslation } from 'react-i18next';
import {
  listStorageHistory,
  putStorageSettings,
  type StorageDay,
  type StorageSummary,
} from '../../../../../shared/api/storage.ts';
import { formatBytes } from '../../../lib/format.ts';
import { allItemsFor, useAction } from '../../../lib/query.ts';
import { Segmented } from '../../../ui/controls/segmented.tsx';
import { useAgentLook } from '../../../ui/facts/source-mark.tsx';
import { ErrorNotice, Loaded, LoadingState } from '../../../ui/feedback/states.tsx';
import { Card, CardRow, Section } from '../../../ui/layout/page.tsx';
import { type Column, Table } from '../../../ui/layout/table.tsx';
import { MEASURED } from '../queries.ts';
import { SizeSelect } from '../retention/limit-select.tsx';
import { toStorage } from '../storage-search.ts';
import { QUIET_COLOUR, Swatch } from './colours.tsx';
import { formatDayName } from './days.ts';
import type { Series } from './growth-chart.tsx';

const GrowthChart = lazy(async () => ({ default: (await import('./growth-chart.tsx')).GrowthChart }));

const CHART_DAYS = 180;

function GrowthTable({ days, series }: { days: StorageDay[]; series: Series[] }): ReactNode {
  const { t } = useTranslation('storage');
  const columns: Column<StorageDay>[] = [
    {
      header: t('columns.day'),
      layout: 'fill',
      cell: ({ day, estimated }) => (
        <Link {...toStorage({ view: 'sessions', day })} className="hover:underline">
          {formatDayName(day)} {estimated && <span className="text-muted text-xs">{t('growth.estimate')}</span>}
        </Link>
      ),
    },
    ...series.map(
      ({ key, label }): Column<StorageDay> => ({
        header: label,
        layout: 'end',
        cell: ({ bytes }) => formatBytes(bytes[key] ?? 0),
      }),
    ),
  ];
  return (
    <div className="max-h-96 overflow-y-auto">
      <Table label={t('growth.title')} columns={columns} rows={days.toReversed()} keyOf={({ day }) => day} />
    </div>
  );
}

function Growth({
  days,
  summary,
  asTable,
}: {
  days: StorageDay[];
  summary: StorageSummary;
  asTable: boolean;
}): ReactNode {
  const { t } = useTranslation('storage');
  const navigate = useNavigate();
  const lookOfAgent = useAgentLook();
  const keys = new Set(days.flatMap(({ bytes }) => Object.keys(bytes).filter((key) => bytes[key])));
  const latest = days.at(-1)?.bytes ?? {};
  const series = [...keys]
    .sort((a, b) => (latest[b] ?? 0) - (latest[a] ?? 0))
    .map((key): Series => {
      if (key === 'vault' || key === 'trash') {
        return { key, label: t(`parts.${key}`), colour: key === 'vault' ? 'var(--color-line-strong)' : QUIET_COLOUR };
      }
      return { key, label: key, ...lookOfAgent(key) };
    });
  if (asTable) return <GrowthTable days={days} series={series} />;
  return (
    <>
      <div role="img" aria-label={t('growth.chart')} className="flex h-52">
        <Suspense fallback={<LoadingState />}>
          <GrowthChart
            days={days.slice(-CHART_DAYS)}
            series={series}
            warnAboveBytes={summary.warnAboveBytes}
            onOpen={(day) => navigate(toStorage({ view: 'sessions', day }))}
          />
        </Suspense>
      </div>
      <div className="flex flex-wrap items-center gap-x-4 gap-y-1 text-muted text-xs">
        {series.map(({ key, label, colour, shape }) => (
          <span key={key} className="flex items-center gap-1.5">
            <Swatch colour={colour} shape={shape} />
            {label}
          </span>
        ))}
        {days.some(({ estimated }) => estimated) && <span className="ml-auto">{t('growth.estimateHint')}</span>}
      </div>
    </>
  );
}

export function GrowthSection({ summary }: { summary: StorageSummary }): ReactNode {
  const { t } = useTranslation('storage');
  const [shape, setShape] = useState<'chart' | 'table'>('chart');
  const days = useQuery(allItemsFor(listStorageHistory, {}, MEASURED));
  const save = useAction(putStorageSettings, ['settings']);
  const shapes = (['chart', 'table'] as const).map((value) => ({ value, label: t(`growth.shapes.${value}`) }));
  return (
    <Section
      title={t('growth.title')}
      actions={<Segmented<typeof shape> label={t('growth.shape')} value={shape} options={shapes} onChange={setShape} />}
    >
      <Loaded query={days}>{(data) => <Growth days={data} summary={summary} asTable={shape === 'table'} />}</Loaded>
      <Card>
        <CardRow title={t('warning.setting')} hint={t('warning.settingHint')}>
          <SizeSelect
            label={t('warning.setting')}
            offLabel={t('warning.off')}
            value={summary.warnAboveBytes}
            onChange={(warnAboveBytes) => save.mutate({ body: { warnAboveBytes } })}
          />
        </CardRow>
      </Card>
      <ErrorNotice error={save.error} />
    </Section>
  );
}
