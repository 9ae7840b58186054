import { useQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { GitCompareArrows } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { listBranchPoints } from '../../../../shared/api/compare.ts';
import type { Checkpoint, Session } from '../../../../shared/model.ts';
import { HISTORY, sessionCheckpointsQuery } from '../../lib/common-queries.ts';
import { allItemsFor } from '../../lib/query.ts';
import { buttonClass } from '../../ui/button.tsx';

const allResolved = (turns: Checkpoint[]): boolean => turns.every(({ lines }) => lines !== null);

/** Renders nothing unless this turn is the first change of one of several attempts. */
export function CompareAttemptsButton({
  checkpoint,
  session,
}: {
  checkpoint: Checkpoint;
  session: Session;
}): ReactNode {
  const { t } = useTranslation('find');
  // Branch points need every turn's contents, which the server is already working out in the background.
  const ready = useQuery({ ...sessionCheckpointsQuery(session.id), select: allResolved }).data;
  const branchPoint = useQuery({
    ...allItemsFor(listBranchPoints, { params: { id: session.id } }, { ...HISTORY, sessionId: session.id }),
    enabled: ready === true,
  }).data?.findLast(({ firstChangeId }) => firstChangeId === checkpoint.id);
  if (!branchPoint) return null;
  return (
    <div className="space-y-1">
      {branchPoint.cause === 'code-rewind' && <p className="text-muted text-xs">{t('attempts.filesWentBack')}</p>}
      <Link
        to="/attempts/$checkpointId"
        params={{ checkpointId: branchPoint.checkpointId }}
        className={buttonClass({ size: 'sm' })}
      >
        <GitCompareArrows className="text-accent-ink" />
        {t('attempts.compare')}
      </Link>
    </div>
  );
}
