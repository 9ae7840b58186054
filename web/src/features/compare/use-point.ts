import { useQuery } from '@tanstack/react-query';
import { useTranslation } from 'react-i18next';
import { parsePoint, WORKSPACE_POINT } from '../../../../shared/api/compare.ts';
import type { Checkpoint, Session } from '../../../../shared/model.ts';
import { checkpointQuery, sessionQuery } from '../../lib/common-queries.ts';

export interface DescribedPoint {
  point: string | undefined;
  /** Such as "After #4". Undefined until it is known. */
  label?: string;
  turn?: Checkpoint;
  session?: Session;
}

export function usePoint(point: string | undefined): DescribedPoint {
  const { t } = useTranslation('find');
  const parsed = parsePoint(point ?? '');
  const turn = useQuery({ ...checkpointQuery(parsed?.checkpointId ?? ''), enabled: parsed !== null }).data;
  const session = useQuery({ ...sessionQuery(turn?.sessionId ?? ''), enabled: turn !== undefined }).data;
  if (point === WORKSPACE_POINT) return { point, label: t('compare.workspaceNow') };
  return {
    point,
    turn,
    session,
    label: turn && parsed ? t(`compare.${parsed.side}Turn`, { number: turn.number }) : undefined,
  };
}
