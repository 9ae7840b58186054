import { t } from 'i18next';
import { type Operation, type SettingChange, Step } from '../../../shared/api/plans.ts';
import { formatBytes } from './format.ts';

const ns = 'operations';
const NAMED_DOUBTS = 4;

export function titleOfOperation({ kind, subject, undoes, reverses }: Operation): string {
  const turn = subject.turnNumber;
  const isOnePin = (kind === 'pin' || kind === 'unpin') && turn !== undefined;
  const name = isOnePin ? (`${kind}-turn` as const) : subject.acrossSessions ? 'workspace' : kind;
  const what = t(`kinds.${name}`, { ns, turn });
  return undoes ? t(reverses ? 'activity.tookBack' : 'activity.didAgain', { ns, what }) : what;
}

export function settingChangesOf({ subject, reverses }: Pick<Operation, 'subject' | 'reverses'>): SettingChange[] {
  return (subject.settings ?? []).map((change) =>
    reverses ? { ...change, from: change.to, to: change.from } : change,
  );
}

/** The files and commands that a partial restore is unsure of. */
export function doubtsOf({ partial, subject: { doubts = [] } }: Operation): string {
  const names = [...doubts.slice(0, NAMED_DOUBTS), ...(doubts.length > NAMED_DOUBTS ? ['…'] : [])].join(', ');
  return partial && names ? t('activity.check', { ns, names }) : '';
}

function limitsOf({ subject: { limits } }: Operation): string[] {
  const { keepLatest, maxAgeDays, maxBytes } = limits ?? {};
  return [
    keepLatest != null && t('limits.keepLatest', { ns, count: keepLatest }),
    maxAgeDays != null && t('limits.maxAgeDays', { ns, count: maxAgeDays }),
    maxBytes != null && t('limits.maxBytes', { ns, size: formatBytes(maxBytes) }),
  ].filter((words) => words !== false);
}

/** "2 files written, 1 deleted" */
export function summaryOf(operation: Operation): string {
  const { counts, sizeBytes, skippedCount, state } = operation;
  if (state === 'rolled-back') return t('activity.nothingChanged', { ns });
  const { protection } = operation.subject;
  if (protection) return protection.all ? t('all.title', { ns: 'protection' }) : (protection.folders ?? []).join(', ');
  const settings = settingChangesOf(operation).map(({ key, from, to }) => `${key}: ${from} → ${to}`);
  if (settings.length > 0) return settings.join(' · ');
  const parts = Step.shape.type.options.flatMap((type) => {
    const count = counts[type];
    if (!count || type === 'copy') return [];
    return t(`counts.${type}`, { ns, count, size: formatBytes(sizeBytes) });
  });
  if (parts.length === 0) parts.push(t('activity.nothingChanged', { ns }));
  if (skippedCount > 0) parts.push(t('counts.skipped', { ns, count: skippedCount }));
  return [...parts, ...limitsOf(operation)].join(' · ');
}
