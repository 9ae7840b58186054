import { t } from 'i18next';
import { type Operation, Step } from '../../../../shared/api/plans.ts';
import { formatBytes } from '../../lib/format.ts';

const ns = 'operations';

export function titleOfOperation({ kind, subject, undoes, reverses }: Operation): string {
  const turn = subject.turnNumber;
  const isOnePin = (kind === 'pin' || kind === 'unpin') && turn !== undefined;
  const what = t(isOnePin ? `kinds.${kind}-turn` : `kinds.${kind}`, { ns, turn });
  return undoes ? t(reverses ? 'activity.tookBack' : 'activity.didAgain', { ns, what }) : what;
}

/** "2 files written, 1 deleted" */
export function summaryOf({ counts, sizeBytes, skippedCount, state }: Operation): string {
  if (state === 'rolled-back') return t('activity.nothingChanged', { ns });
  const parts = Step.shape.type.options.flatMap((type) => {
    const count = counts[type];
    if (!count || type === 'copy') return [];
    return t(`counts.${type}`, { ns, count, size: formatBytes(sizeBytes) });
  });
  if (parts.length === 0) parts.push(t('activity.nothingChanged', { ns }));
  if (skippedCount > 0) parts.push(t('counts.skipped', { ns, count: skippedCount }));
  return parts.join(' · ');
}
