import clsx from 'clsx';
import { MessageSquare, TriangleAlert } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import type { RestoreFile, RestorePreview } from '../../../../shared/api/restore.ts';
import { titleOf } from '../../lib/format.ts';
import { localText } from '../../lib/language.ts';
import { useShortPath } from '../../lib/use-short-path.ts';
import { CopyButton } from '../../ui/controls/copy-button.tsx';
import { fileToShow } from '../../ui/diff/change-facts.ts';
import { FileDiff } from '../../ui/diff/file-diff.tsx';
import { Notice } from '../../ui/feedback/notice.tsx';
import type { ChoiceProps } from './choices.ts';
import { EffectList, NextSteps } from './effect-list.tsx';
import { FileDecision } from './file-decision.tsx';
import { RestoreFiles, Tally } from './restore-files.tsx';
import { TurnAnchor } from './turn-anchor.tsx';

interface PreviewProps {
  isRedo?: boolean;
  preview: RestorePreview;
}

export function Refusals({ preview, banner }: { preview: RestorePreview; banner: boolean }): ReactNode {
  const { t } = useTranslation('restore');
  const shortPath = useShortPath();
  return preview.refusals.map(({ code, turn, note, evidence }) => {
    const facts = { number: turn?.number, session: titleOf({ title: turn?.sessionTitle ?? '' }) };
    return (
      <Notice key={code} banner={banner} tone="danger" title={t(`refusals.${code}`, facts)}>
        {note && localText(note)}
        {evidence && (
          <p>
            {t(`evidence.${evidence.by}`, { file: shortPath(evidence.file) })}
            {evidence.pid !== undefined && ` (PID ${evidence.pid})`}
          </p>
        )}
        <TurnAnchor turn={turn} />
      </Notice>
    );
  });
}

/** What the turns did that the restore leaves as it is. */
export function LeftAsItIs({ isRedo, preview }: PreviewProps): ReactNode {
  const { t } = useTranslation('restore');
  const { effects, nextSteps, onlyPins } = preview;
  const heading = t(isRedo ? 'effects.notRedone' : 'effects.notUndone');
  return (
    <>
      {onlyPins && <Notice tone="warn">{t('onlyPins')}</Notice>}
      {effects.length > 0 && (
        <section aria-label={heading} className="space-y-2.5">
          <h3 className="flex items-center gap-2 font-medium text-warn">
            <TriangleAlert />
            {heading}
          </h3>
          <EffectList effects={effects} />
        </section>
      )}
      <NextSteps commands={nextSteps} />
    </>
  );
}

export function ConversationNote({ preview, className }: { preview: RestorePreview; className?: string }): ReactNode {
  const { t } = useTranslation('restore');
  return (
    <div className={clsx('flex shrink-0 items-center gap-2 text-muted text-xs', className)}>
      <MessageSquare />
      <p className="min-w-0 flex-1">
        <span className="font-medium text-ink">{t('conversationStays')}</span>{' '}
        {preview.canContinue ? preview.note && t('continuing.tellIt') : localText(preview.rewindHint)}
      </p>
      {preview.note && <CopyButton text={preview.note} label={t('continuing.copyNote')} showLabel />}
    </div>
  );
}

/** Conflicts first; last, outside files and those written only by name. No choice changes the order. */
const rankOf = ({ conflict, outside, offers }: RestoreFile): number =>
  outside ? 2 : conflict ? 0 : offers.length > 0 ? 2 : 1;

export function FilesPreview({ isRedo, preview, ...choosing }: PreviewProps & ChoiceProps): ReactNode {
  const { t } = useTranslation('restore');
  const files = preview.files.toSorted((a, b) => rankOf(a) - rankOf(b));
  const [path, select] = useState(() => (files.find(({ blocked }) => blocked) ?? fileToShow(files))?.path);
  const selected = files.find((file) => file.path === path) ?? files[0];
  if (!selected) return null;
  const labels = { before: t('sides.disk'), after: t(selected.action === 'skip' ? 'sides.skipped' : 'sides.result') };
  const leavesSomething = preview.onlyPins || preview.effects.length + preview.nextSteps.length > 0;
  return (
    <div className="panes">
      <div className="list-pane sm:w-[38%] sm:max-w-100">
        <Tally files={files} />
        <RestoreFiles files={files} selected={selected} onSelect={select} {...choosing} />
        {leavesSomething && (
          <div
            // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it
            tabIndex={0}
            className="min-h-0 flex-1 space-y-4 overflow-y-auto border-t bg-canvas p-4 -outline-offset-2"
          >
            <LeftAsItIs isRedo={isRedo} preview={preview} />
          </div>
        )}
      </div>
      <div className="flex min-w-0 flex-1 flex-col">
        {preview.refusals.every(({ code }) => code === 'unknown-content') && (
          <FileDecision file={selected} {...choosing} />
        )}
        <FileDiff change={selected} labels={labels} />
      </div>
    </div>
  );
}
