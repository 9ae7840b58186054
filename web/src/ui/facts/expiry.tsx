import clsx from 'clsx';
import { Hourglass } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { SOON_MS, SOON_TURNS } from '../../../../shared/expiry.ts';
import { formatRelative } from '../../lib/format.ts';

interface Deadlines {
  expiresAtMs: number | null;
  expiresInTurns?: number | null;
}

export const hasFewTurnsLeft = ({ expiresInTurns }: Deadlines): boolean => (expiresInTurns ?? Infinity) <= SOON_TURNS;

export const expiresSoon = (deadlines: Deadlines): boolean =>
  (deadlines.expiresAtMs ?? Infinity) - Date.now() < SOON_MS || hasFewTurnsLeft(deadlines);

/** When the agent is expected to drop a session or a turn: by count where that is near, else by age. */
export function Expiry({ of: deadlines }: { of: Deadlines }): ReactNode {
  const { t } = useTranslation('history');
  const { expiresAtMs, expiresInTurns } = deadlines;
  const leftMs = (expiresAtMs ?? Infinity) - Date.now();
  const byCount = hasFewTurnsLeft(deadlines) || expiresAtMs === null;

  function words(): string | undefined {
    if (leftMs <= 0 || expiresInTurns === 0) return t(leftMs <= 0 ? 'expiry.overdue' : 'expiry.overCount');
    if (byCount) return expiresInTurns ? t('expiry.inTurns', { count: expiresInTurns }) : undefined;
    return t('expiry.at', { when: formatRelative(expiresAtMs) });
  }
  const text = words();
  const soon = expiresSoon(deadlines);
  return (
    text && (
      <span title={t('expiry.hint')} className={clsx('inline-flex items-center gap-1.5', soon && 'text-warn')}>
        <Hourglass className="size-3" />
        {text}
      </span>
    )
  );
}
