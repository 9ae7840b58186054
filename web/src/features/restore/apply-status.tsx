import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { Plan } from '../../../../shared/api/plans.ts';
import type { RestoreFile } from '../../../../shared/api/restore.ts';
import { usePlanProgress } from '../../lib/server-events.ts';
import { Button } from '../../ui/controls/button.tsx';
import { ProgressBar } from '../../ui/feedback/progress-bar.tsx';
import { type ChoiceProps, decide } from './choices.ts';

/** Counts the files that wait for a decision, and offers one for all of them. */
function Undecided({ files, choices, onChoose }: ChoiceProps & { files: RestoreFile[] }): ReactNode {
  const { t } = useTranslation('restore');
  const forAll = (decision: 'merge' | 'overwrite' | 'skip') =>
    (decision === 'skip' || files.every(({ offers, skipReason }) => !skipReason && offers.includes(decision))) && (
      <Button size="sm" onClick={() => onChoose(decide(choices, files, [decision, 'outside']))}>
        {t(`all.${decision}`)}
      </Button>
    );
  return (
    <>
      <span className="mr-1 truncate font-medium text-warn">{t('undecided', { count: files.length })}</span>
      {files.length > 1 && (
        <>
          {forAll('merge')}
          {forAll('overwrite')}
          {forAll('skip')}
        </>
      )}
    </>
  );
}

/** The left of a dialog's footer: what the plan waits for, or how far it has come. */
export function ApplyStatus({
  plan,
  isApplying,
  ...choosing
}: ChoiceProps & { plan?: Plan; isApplying: boolean }): ReactNode {
  const { t } = useTranslation('restore');
  const progress = usePlanProgress(plan?.id);
  const { files = [], refusals = [] } = plan?.restore ?? {};
  const undecided = refusals.length > 0 ? [] : files.filter(({ blocked }) => blocked);
  return (
    <div role="status" className="mr-auto flex min-w-0 flex-1 items-center gap-2 pr-4 text-muted text-xs">
      {isApplying && <ProgressBar label={t('applying')} progress={progress} />}
      {!isApplying && undecided.length > 0 && <Undecided files={undecided} {...choosing} />}
    </div>
  );
}
