import { useQueries, useQuery } from '@tanstack/react-query';
import { File } from 'lucide-react';
import { type ReactNode, type Ref, useMemo } from 'react';
import { useTranslation } from 'react-i18next';
import type { FileChange } from '../../../../shared/model.ts';
import { contentQuery } from '../../lib/common-queries.ts';
import { queryClient } from '../../lib/query.ts';
import { Notice } from '../feedback/notice.tsx';
import { EmptyState, ErrorState, LoadingState } from '../feedback/states.tsx';
import { kindOf, presentationOf, presentSides } from './change-facts.ts';
import type { DiffTexts } from './diff-editors.ts';
import { type EncodingOf, isValidIn } from './encodings.ts';
import { monacoQuery } from './monaco-query.ts';
import type { DiffHandle } from './monaco-views.tsx';

/** Drawing a larger file ahead of time would hold up the one on show. */
const DRAW_AHEAD_BYTES = 200_000;

const isOpenText = (change: FileChange) => !change.sensitive && presentationOf(change) === 'text';

const isWorthDrawingAhead = (change: FileChange) =>
  isOpenText(change) && presentSides(change).filter(({ sizeBytes }) => sizeBytes <= DRAW_AHEAD_BYTES).length === 2;

/** Fetches a change's text ahead of time. Covered files are not fetched until they are asked for. */
export function prefetchChange(change: FileChange | undefined): void {
  if (!change || !isOpenText(change)) return;
  for (const { contentId } of presentSides(change)) void queryClient.prefetchQuery(contentQuery(contentId));
}

/** A change's text once its bytes have come. With one side present, `before` and `after` are both that side. */
function useTexts(change: FileChange | undefined, encodingOf: EncodingOf) {
  const sides = change ? presentSides(change) : [];
  const ids = [...new Set(sides.map(({ contentId }) => contentId))];
  const contents = useQueries({ queries: ids.map(contentQuery) });
  const [first, last] = [contents[0]?.data, contents.at(-1)?.data];
  const [firstEncoding, lastEncoding] = [sides[0], sides.at(-1)].map((side) => side && encodingOf(side));
  const decoded = useMemo(() => {
    if (!change || !first || !last || !firstEncoding || !lastEncoding) return undefined;
    const texts: DiffTexts = {
      path: change.path,
      before: new TextDecoder(firstEncoding).decode(first),
      after: new TextDecoder(lastEncoding).decode(last),
    };
    return {
      texts,
      invalidIn: !isValidIn(firstEncoding, first) ? firstEncoding : !isValidIn(lastEncoding, last) && lastEncoding,
    };
  }, [change, first, last, firstEncoding, lastEncoding]);
  return { ...decoded, failed: contents.find(({ error }) => error) };
}

const endsLine = (text: string) => /[\r\n]/.test(text.slice(-1));

interface TextDiffProps {
  change: FileChange;
  upcoming: FileChange | undefined;
  encodingOf: EncodingOf;
  split: boolean;
  ref: Ref<DiffHandle>;
}

export function TextDiff({ change, upcoming, encodingOf, split, ref }: TextDiffProps): ReactNode {
  const { t } = useTranslation();
  const sides = presentSides(change);
  const monaco = useQuery(monacoQuery);
  const current = useTexts(change, encodingOf);
  const next = useTexts(upcoming && isWorthDrawingAhead(upcoming) ? upcoming : undefined, encodingOf);

  const failed = monaco.error ? monaco : current.failed;
  if (failed) return <ErrorState error={failed.error} onRetry={() => failed.refetch()} />;
  if (!monaco.data || !current.texts) return <LoadingState />;
  const { before: first, after: last } = current.texts;
  if (first === '' && last === '') return <EmptyState icon={File} title={t('diff.emptyFile')} />;

  const { OneSide, TwoSides } = monaco.data;
  const kind = kindOf(change);
  const sameLines = first.replace(/\r\n?/g, '\n') === last.replace(/\r\n?/g, '\n');
  const undecodable = current.invalidIn;
  return (
    <>
      {undecodable && <Notice banner>{t('diff.undecodable', { encoding: undecodable })}</Notice>}
      {sides.length === 2 && sameLines && !undecodable && <Notice banner>{t('diff.sameText')}</Notice>}
      {first !== '' && last !== '' && endsLine(first) !== endsLine(last) && (
        <Notice banner>{t(endsLine(last) ? 'diff.finalNewlineAdded' : 'diff.finalNewlineRemoved')}</Notice>
      )}
      {sameLines ? (
        <OneSide
          path={change.path}
          text={last}
          tint={(kind === 'added' || kind === 'deleted') && sides.length === 1 ? kind : undefined}
        />
      ) : (
        <TwoSides ref={ref} texts={current.texts} upcoming={next.texts} split={split} />
      )}
    </>
  );
}
