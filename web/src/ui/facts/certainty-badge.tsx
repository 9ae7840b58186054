import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { Side } from '../../../../shared/model.ts';
import { doubtAbout } from '../../lib/describe-side.ts';
import { Badge } from '../feedback/badge.tsx';

const TONES = { exact: 'neutral', inferred: 'warn', unknown: 'danger' } as const;

/** Exact, inferred or unknown, with the reason on hover. `doubtAbout` gives the reason as text. */
export function CertaintyBadge({ side }: { side: Side }): ReactNode {
  const { t } = useTranslation();
  const level = side.state === 'unknown' ? 'unknown' : side.certainty;
  return (
    <Badge tone={TONES[level]} title={doubtAbout(side) ?? t('certainty.exactHint')}>
      {t(`certainty.${level}`)}
    </Badge>
  );
}
