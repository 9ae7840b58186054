import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { StorageSummary } from '../../../../../shared/api/storage.ts';
import { formatBytes } from '../../../lib/format.ts';
import { CleanButton } from '../cleanup/clean-button.tsx';
import { toStorage } from '../storage-search.ts';
import { chartColour, QUIET_COLOUR, Swatch } from './colours.tsx';
import { ShareBar } from './share-bar.tsx';

export function Totals({ summary }: { summary: StorageSummary }): ReactNode {
  const { t } = useTranslation('storage');
  const { totalBytes, reclaimableBytes, optionalBytes, trashBytes } = summary;
  const keptBytes = Math.max(0, totalBytes - reclaimableBytes - optionalBytes - trashBytes);
  const shares = (
    [
      ['will', reclaimableBytes, chartColour(0), 'deleted'],
      ['could', optionalBytes, `color-mix(in oklab, ${chartColour(0)} 45%, var(--color-surface))`, 'sessions'],
      ['trash', trashBytes, QUIET_COLOUR, 'trash'],
      ['kept', keptBytes, 'var(--color-line-strong)', undefined],
    ] as const
  ).map(([name, sizeBytes, colour, view]) => ({
    label: t(`totals.${name}`),
    hint: t(`totals.${name}Hint`),
    sizeBytes,
    colour,
    opens: { view },
  }));
  return (
    <section aria-label={t('totals.title')} className="space-y-3">
      <div className="flex flex-wrap items-end justify-between gap-4">
        <p className="text-muted">
          <span className="mr-2 font-semibold text-2xl text-ink tabular-nums">{formatBytes(totalBytes)}</span>
          {t('totals.of')}
        </p>
        {reclaimableBytes > 0 && (
          <CleanButton variant="primary" request={{ kind: 'cleanup' }}>
            {t('clean.size', { size: formatBytes(reclaimableBytes) })}
          </CleanButton>
        )}
      </div>
      <ShareBar shares={shares} className="h-3" />
      <ul className="-mx-2 grid gap-1 sm:grid-cols-4">
        {shares.map(({ label, hint, sizeBytes, colour, opens }) => (
          <li key={label}>
            <Link {...toStorage(opens)} className="block h-full rounded-md px-2 py-1.5 hover:bg-canvas">
              <span className="flex flex-wrap items-center gap-x-2">
                <Swatch colour={colour} />
                {label}
                <span className="font-semibold tabular-nums">{formatBytes(sizeBytes)}</span>
              </span>
              <span className="block pl-4 text-muted text-xs">{hint}</span>
            </Link>
          </li>
        ))}
      </ul>
    </section>
  );
}
