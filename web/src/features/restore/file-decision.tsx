import { Check } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { RestoreFile } from '../../../../shared/api/restore.ts';
import { doubtAbout } from '../../lib/describe-side.ts';
import { titleOf } from '../../lib/format.ts';
import { Button } from '../../ui/controls/button.tsx';
import { Notice } from '../../ui/feedback/notice.tsx';
import { type ChoiceProps, canTick, decide, offersLastKnown, tick } from './choices.ts';
import { TurnAnchor } from './turn-anchor.tsx';

/** Says why the file on show is skipped or in conflict, and what can be done about it. */
export function FileDecision({ file, choices, onChoose }: ChoiceProps & { file: RestoreFile }): ReactNode {
  const { t } = useTranslation(['restore', 'common']);
  const { skipReason, conflict, offers, chosen, blocked } = file;
  const skip = (
    <Button
      size="sm"
      aria-pressed={skipReason === 'left-out'}
      icon={skipReason === 'left-out' ? Check : undefined}
      onClick={() => onChoose(tick(choices, file, false))}
    >
      {t('file.skip')}
    </Button>
  );

  if (skipReason && skipReason !== 'left-out') {
    const lastKnown = offersLastKnown(file);
    const include = canTick(file) && (
      <Button size="sm" onClick={() => onChoose(tick(choices, file, true))}>
        {t(lastKnown ? 'file.useLastKnown' : 'file.includeOutside')}
      </Button>
    );
    const action = (
      <>
        {include}
        {blocked && skip}
      </>
    );
    return (
      <Notice banner tone={blocked ? 'warn' : 'neutral'} title={t(`skipReasons.${skipReason}`)} action={action}>
        {lastKnown ? t('file.lastKnownHint') : skipReason === 'unknown-content' && doubtAbout(file.after)}
        {blocked && ` ${t('file.mustSkip')}`}
      </Notice>
    );
  }
  if (!conflict && file.leftInferred && file.action !== 'unchanged') {
    return (
      <Notice banner title={t('file.leftInferred')}>
        {t(`common:inferredReasons.${file.leftInferred}`)}
      </Notice>
    );
  }
  if (!conflict || offersLastKnown(file)) return null;

  const { cause, turn } = conflict;
  const title = t(`conflicts.${cause}`, {
    number: turn?.number,
    session: titleOf({ title: turn?.sessionTitle ?? '' }),
  });
  const advice = skipReason
    ? 'skipped'
    : (chosen ?? (offers.length === 0 ? 'stuck' : offers.includes('merge') ? 'canMerge' : 'open'));
  const action = (
    <>
      {offers.toReversed().map((offer) => (
        <Button
          key={offer}
          size="sm"
          aria-pressed={chosen === offer}
          icon={chosen === offer ? Check : undefined}
          onClick={() => onChoose(decide(choices, [file], [offer, 'outside']))}
        >
          {t(offer === 'overwrite' && file.action === 'unchanged' ? 'file.accept' : `file.${offer}`)}
        </Button>
      ))}
      {skip}
    </>
  );
  return (
    <Notice banner tone={blocked ? 'warn' : 'neutral'} title={title} action={action}>
      <TurnAnchor turn={turn} path={file.path} />
      {t(`advice.${advice}`)}
    </Notice>
  );
}
