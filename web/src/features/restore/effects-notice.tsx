import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { CheckpointDetail } from '../../../../shared/api/history.ts';
import { groupByTopic, lastingEffects } from '../../../../shared/effects.ts';
import { Notice } from '../../ui/feedback/notice.tsx';
import { Popover } from '../../ui/layers/popover.tsx';
import { EffectList, NextSteps } from './effect-list.tsx';

/** One line that says what no restore of this turn takes back, and opens the whole list. */
export function EffectsNotice({ checkpoint: { effects } }: { checkpoint: CheckpointDetail }): ReactNode {
  const { t } = useTranslation('restore');
  const lasting = lastingEffects(effects);
  const named = lasting.length > 0 ? lasting : effects.filter(({ topic }) => topic === 'subagent-edit');
  if (named.length === 0) return null;
  const labels = new Set(groupByTopic(named).flatMap(([, group]) => group.map(({ label }) => label)));
  const summary = t(lasting.length > 0 ? 'effects.count' : 'effects.subagentCount', { count: named.length });
  const trigger = (
    <button type="button" className="group flex w-full gap-2 rounded text-left">
      <span className="shrink-0 font-medium">{summary}</span>
      <span className="min-w-0 flex-1 truncate font-mono">{[...labels].join(', ')}</span>
      <span className="shrink-0 underline underline-offset-2 group-hover:no-underline">{t('effects.details')}</span>
    </button>
  );
  return (
    <Notice banner tone={lasting.length > 0 ? 'warn' : 'neutral'}>
      <Popover label={summary} trigger={trigger} className="w-130 max-w-[80vw] space-y-4 p-4">
        <EffectList effects={effects} />
        <NextSteps commands={[...new Set(effects.flatMap(({ nextStep }) => nextStep ?? []))]} />
      </Popover>
    </Notice>
  );
}
