import { ArrowDown, ArrowUp, Binary, Columns2, EyeOff, FileQuestion, Rows2, Weight } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { LIMITS } from '../../../../shared/limits.ts';
import type { FileChange } from '../../../../shared/model.ts';
import { formatBytes } from '../../lib/format.ts';
import { usePreference } from '../../lib/preference.ts';
import { useShortcut } from '../../lib/shortcuts.ts';
import { useResize } from '../../lib/use-resize.ts';
import { useShortPath } from '../../lib/use-short-path.ts';
import { Button, IconButton } from '../controls/button.tsx';
import { CopyButton } from '../controls/copy-button.tsx';
import { FilePath } from '../facts/file-path.tsx';
import { Notice } from '../feedback/notice.tsx';
import { EmptyState } from '../feedback/states.tsx';
import { hiddenChanges, presentationOf, presentSides } from './change-facts.ts';
import { DiffOptions } from './diff-options.tsx';
import { layoutPreference } from './diff-preferences.ts';
import { useEncodings } from './encodings.ts';
import { ImageDiff } from './image-diff.tsx';
import type { DiffHandle } from './monaco-views.tsx';
import { DownloadButton, SIDE_NAMES, type SideName, SideSummary } from './side-summary.tsx';
import { TextDiff } from './text-diff.tsx';

const SPLIT_MIN_WIDTH_PX = 680;

export interface FileDiffProps {
  change: FileChange;
  /** The change that is likely to be shown next. */
  upcoming?: FileChange;
  /** Other words for "Before" and "After". */
  labels?: Record<SideName, string>;
  /** Shows the `after` side alone, for a change whose `before` is unknown. */
  single?: boolean;
  /** Goes in the toolbar. */
  actions?: ReactNode;
  aboveSides?: ReactNode;
  /** Goes beside a side's download button. */
  sideActions?(side: SideName): ReactNode;
}

/** What the user chose for one change. It does not carry over to the next. */
interface Choices {
  key: string;
  uncovered?: boolean;
  asText?: boolean;
}

/** One file's change. It fills a flex parent, which must bound its height. */
export function FileDiff({
  change,
  upcoming,
  labels,
  single,
  actions,
  aboveSides,
  sideActions,
}: FileDiffProps): ReactNode {
  const { t } = useTranslation();
  const diff = useRef<DiffHandle>(null);
  const [remembered, remember] = useState<Choices>();
  const key = [change.path, ...presentSides(change).map(({ contentId }) => contentId)].join();
  const choices: Choices = remembered?.key === key ? remembered : { key };
  const [encodingOf, chooseEncoding] = useEncodings();
  const [hasRoom, setHasRoom] = useState(true);
  const frame = useResize(({ clientWidth }) => setHasRoom(clientWidth >= SPLIT_MIN_WIDTH_PX));
  const split = usePreference(layoutPreference) === 'split';

  const toggleLayout = () => layoutPreference.set(split ? 'inline' : 'split');
  const goTo = (direction: 'next' | 'previous') => () => diff.current?.goToChange(direction);
  useShortcut({ keys: 'n', label: t('diff.nextChange'), group: 'screen' }, goTo('next'));
  useShortcut({ keys: 'p', label: t('diff.previousChange'), group: 'screen' }, goTo('previous'));
  useShortcut({ keys: 'v', label: t('diff.toggleLayout'), group: 'screen' }, toggleLayout);

  const natural = presentationOf(change);
  const presentation = natural === 'binary' && choices.asText ? 'text' : natural;
  const covered = change.sensitive && !choices.uncovered && presentation !== 'nothing';
  const comparing = presentation === 'text' && !covered && presentSides(change).length === 2;
  const downloads = SIDE_NAMES.map((name) => <DownloadButton key={name} change={change} name={name} showLabel />);

  function body(): ReactNode {
    if (covered) {
      const uncover = <Button onClick={() => remember({ ...choices, uncovered: true })}>{t('diff.uncover')}</Button>;
      return (
        <EmptyState icon={EyeOff} title={t('diff.covered')} action={uncover}>
          {t('diff.coveredHint')}
        </EmptyState>
      );
    }
    switch (presentation) {
      case 'text':
        return (
          <TextDiff ref={diff} change={change} upcoming={upcoming} encodingOf={encodingOf} split={split && hasRoom} />
        );
      case 'image':
        return <ImageDiff change={change} />;
      case 'nothing':
        return (
          <EmptyState icon={FileQuestion} title={t('diff.nothing')}>
            {t('diff.nothingHint')}
          </EmptyState>
        );
      case 'too-large':
        return (
          <EmptyState icon={Weight} title={t('diff.tooLarge')} action={downloads}>
            {t('diff.tooLargeHint', { limit: formatBytes(LIMITS.diffBytes) })}
          </EmptyState>
        );
      case 'binary':
        return (
          <EmptyState icon={Binary} title={t('diff.binary')} action={downloads}>
            <button type="button" className="link" onClick={() => remember({ ...choices, asText: true })}>
              {t('diff.showAsText')}
            </button>
          </EmptyState>
        );
    }
  }

  return (
    <section ref={frame} aria-label={t('diff.title')} className="flex min-h-0 min-w-0 flex-1 flex-col bg-surface">
      <div className="flex min-h-10 shrink-0 items-center gap-0.5 max-sm:flex-wrap border-b bg-canvas pr-2 pl-4">
        <FilePath path={change.displayPath} className="mr-1 font-medium" />
        <CopyButton text={change.path} label={t('diff.copyPath')} />
        <span className="flex-1" />
        {actions}
        <IconButton
          icon={ArrowUp}
          label={t('diff.previousChange')}
          keys="p"
          disabled={!comparing}
          onClick={goTo('previous')}
        />
        <IconButton
          icon={ArrowDown}
          label={t('diff.nextChange')}
          keys="n"
          disabled={!comparing}
          onClick={goTo('next')}
        />
        {hasRoom && (
          <IconButton
            icon={split ? Rows2 : Columns2}
            label={t(split ? 'diff.showInline' : 'diff.showSplit')}
            keys="v"
            disabled={!comparing}
            onClick={toggleLayout}
          />
        )}
        <DiffOptions
          change={change}
          encodingOf={encodingOf}
          onEncoding={(side, encoding) => {
            chooseEncoding(side, encoding);
            remember({ ...choices, asText: true });
          }}
        />
      </div>
      {aboveSides}
      <div className="grid shrink-0 auto-cols-fr grid-flow-col divide-x border-b">
        {SIDE_NAMES.slice(single ? 1 : 0).map((name) => (
          <SideSummary key={name} change={change} name={name} label={labels?.[name]} actions={sideActions?.(name)} />
        ))}
      </div>
      <HiddenChangesNotice change={change} />
      {body()}
    </section>
  );
}

function HiddenChangesNotice({ change }: { change: FileChange }): ReactNode {
  const { t } = useTranslation();
  const shortPath = useShortPath();
  const word = (value: string | null) =>
    value === null || value === 'mixed' ? t(`diff.${value ?? 'none'}`) : value.toUpperCase();
  const facts = hiddenChanges(change).map(({ what, from, to }) =>
    t(`diff.hidden.${what}`, { from: word(from), to: word(to) }),
  );
  const [before, after] = presentSides(change);
  if (before?.contentId !== after?.contentId && [before, after].every((side) => side?.format.lineEnding === 'mixed'))
    facts.push(t('diff.bothMixed'));
  if (change.renamedFrom) facts.unshift(t('diff.renamedFrom', { path: shortPath(change.renamedFrom) }));
  return (
    facts.length > 0 && (
      <Notice banner tone="accent">
        {facts.join(' · ')}
      </Notice>
    )
  );
}
