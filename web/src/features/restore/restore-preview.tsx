import { MessageSquare, TriangleAlert } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import type { RestorePreview } from '../../../../shared/api/restore.ts';
import { titleOf } from '../../lib/format.ts';
import { localText } from '../../lib/language.ts';
import { FileDiff } from '../../ui/diff/file-diff.tsx';
import { Notice } from '../../ui/notice.tsx';
import { EffectList, NextSteps } from './effect-list.tsx';
import { FileDecision } from './file-decision.tsx';
import { type ChoiceProps, RestoreFiles } from './restore-files.tsx';
import { TurnAnchor } from './turn-anchor.tsx';
import type { Request } from './use-restore-dialog.tsx';

interface PreviewProps {
  kind: Request['kind'];
  preview: RestorePreview;
}

export function Refusals({ preview, banner }: { preview: RestorePreview; banner: boolean }): ReactNode {
  const { t } = useTranslation('restore');
  return preview.refusals.map(({ code, turn, note }) => {
    const facts = { number: turn?.number, session: titleOf({ title: turn?.sessionTitle ?? '' }) };
    return (
      <Notice key={code} banner={banner} tone="danger" title={t(`refusals.${code}`, facts)}>
        {note && localText(note)}
        <TurnAnchor turn={turn} />
      </Notice>
    );
  });
}

/** What the restore leaves as it is: the turns' other effects, and the conversation. */
export function LeftAsItIs({ kind, preview }: PreviewProps): ReactNode {
  const { t } = useTranslation('restore');
  const { effects, nextSteps, onlyPins, rewindHint } = preview;
  const heading = t(kind === 'redo' ? 'effects.notRedone' : 'effects.notUndone');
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
      <div className="flex gap-2 text-xs">
        <MessageSquare className="mt-px text-muted" />
        <p className="min-w-0 text-muted">
          <span className="block font-medium text-ink">{t('conversationStays')}</span>
          {localText(rewindHint)}
        </p>
      </div>
    </>
  );
}

export function FilesPreview({ kind, preview, ...choosing }: PreviewProps & ChoiceProps): ReactNode {
  const { t } = useTranslation('restore');
  const { files } = preview;
  const [path, select] = useState(
    () => (files.find(({ blocked }) => blocked) ?? files.find(({ lines, sensitive }) => lines && !sensitive))?.path,
  );
  const selected = files.find((file) => file.path === path) ?? files[0];
  if (!selected) return null;
  const labels = { before: t('sides.disk'), after: t(selected.action === 'skip' ? 'sides.skipped' : 'sides.result') };
  return (
    <div className="flex min-h-0 flex-1">
      <div className="flex w-[38%] max-w-100 shrink-0 flex-col border-r">
        <RestoreFiles files={files} selected={selected} onSelect={select} {...choosing} />
        {kind !== 'save-copy' && (
          <div
            // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard has to reach it
            tabIndex={0}
            className="min-h-0 flex-1 space-y-4 overflow-y-auto border-t bg-canvas p-4 -outline-offset-2"
          >
            <LeftAsItIs kind={kind} preview={preview} />
          </div>
        )}
      </div>
      <div className="flex min-w-0 flex-1 flex-col">
        <FileDecision file={selected} {...choosing} />
        <FileDiff change={selected} labels={labels} />
      </div>
    </div>
  );
}
