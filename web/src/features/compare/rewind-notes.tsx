import { useQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { GitCompareArrows } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { listBranchPoints, listRewound } from '../../../../shared/api/compare.ts';
import type { Checkpoint, Session } from '../../../../shared/model.ts';
import { HISTORY, sessionCheckpointsQuery } from '../../lib/common-queries.ts';
import { allItemsFor } from '../../lib/query.ts';
import { buttonClass } from '../../ui/controls/button.tsx';
import { Badge } from '../../ui/feedback/badge.tsx';

const allResolved = (turns: Checkpoint[]): boolean => turns.every(({ lines }) => lines !== null);

/** Says what a rewind did with this turn's files, and leads to the attempts if it is the first change of one. */
export function RewindNotes({ checkpoint, session }: { checkpoint: Checkpoint; session: Session }): ReactNode {
  const { t } = useTranslation('find');
  // Branch points need every turn's contents, which the server is already working out in the background.
  const ready = useQuery({ ...sessionCheckpointsQuery(session.id), select: allResolved }).data;
  const branchPoint = useQuery({
    ...allItemsFor(listBranchPoints, { params: { id: session.id } }, { ...HISTORY, sessionId: session.id }),
    enabled: ready === true,
  }).data?.findLast(({ firstChangeId }) => firstChangeId === checkpoint.id);
  const rewound = useQuery({
    ...allItemsFor(listRewound, { params: { id: session.id } }, { ...HISTORY, sessionId: session.id }),
    enabled: ready === true,
  }).data?.find(({ checkpointId }) => checkpointId === checkpoint.id);
  if (!branchPoint && !rewound) return null;
  const fate = rewound && (!rewound.filesWentBack ? 'stayed' : rewound.toNumber === null ? 'toStart' : 'to');
  return (
    <div className="flex flex-col items-start gap-1">
      {fate && (
        <Badge tone={fate === 'stayed' ? 'neutral' : 'warn'}>
          {t(`attempts.rewound.${fate}`, { number: rewound.toNumber })}
        </Badge>
      )}
      {branchPoint && (
        <Link
          to="/attempts/$checkpointId"
          params={{ checkpointId: branchPoint.checkpointId }}
          className={buttonClass({ size: 'sm' })}
        >
          <GitCompareArrows className="text-accent-ink" />
          {t('attempts.compare')}
        </Link>
      )}
    </div>
  );
}
