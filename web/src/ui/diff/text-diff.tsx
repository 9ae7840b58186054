import { queryOptions, useQueries, useQuery } from '@tanstack/react-query';
import { File } from 'lucide-react';
import { type ReactNode, type Ref, useMemo } from 'react';
import { useTranslation } from 'react-i18next';
import type { FileChange, PresentSide } from '../../../../shared/model.ts';
import { contentQuery } from '../../lib/common-queries.ts';
import { language } from '../../lib/language.ts';
import { queryClient } from '../../lib/query.ts';
import { Notice } from '../notice.tsx';
import { EmptyState, ErrorState, LoadingState } from '../states.tsx';
import { kindOf, presentationOf, presentSides } from './change-facts.ts';
import type { DiffHandle } from './monaco-views.tsx';

// A query rather than React.lazy, which holds a fallback on screen for 300 ms and cannot be retried.
const monacoQuery = queryOptions({
  queryKey: ['monaco'],
  queryFn: async () => {
    // The file only sets a global, and must do so before Monaco loads.
    if (language === 'zh') await import('monaco-editor/nls/lang/zh-cn');
    return import('./monaco-views.tsx');
  },
  gcTime: Number.POSITIVE_INFINITY,
  structuralSharing: false,
});

/** Fetches a change's text ahead of time. Covered files are not fetched until they are asked for. */
export function prefetchChange(change: FileChange | undefined): void {
  if (!change || change.sensitive || presentationOf(change) !== 'text') return;
  for (const { contentId } of presentSides(change)) void queryClient.prefetchQuery(contentQuery(contentId));
}

function useText(bytes: ArrayBuffer | undefined, side: PresentSide | undefined, encoding: string): string | undefined {
  const label = side?.format.bom ?? encoding;
  return useMemo(() => bytes && new TextDecoder(label).decode(bytes), [bytes, label]);
}

const endsLine = (text: string) => /[\r\n]/.test(text.slice(-1));

interface TextDiffProps {
  change: FileChange;
  encoding: string;
  split: boolean;
  ref: Ref<DiffHandle>;
}

export function TextDiff({ change, encoding, split, ref }: TextDiffProps): ReactNode {
  const { t } = useTranslation();
  const sides = presentSides(change);
  const ids = [...new Set(sides.map(({ contentId }) => contentId))];
  const monaco = useQuery(monacoQuery);
  const contents = useQueries({ queries: ids.map(contentQuery) });
  const first = useText(contents[0]?.data, sides[0], encoding);
  const last = useText(contents.at(-1)?.data, sides.at(-1), encoding);

  const failed = [monaco, ...contents].find(({ error }) => error);
  if (failed) return <ErrorState error={failed.error} onRetry={() => failed.refetch()} />;
  if (!monaco.data || first === undefined || last === undefined) return <LoadingState />;
  if (first === '' && last === '') return <EmptyState icon={File} title={t('diff.emptyFile')} />;

  const { OneSide, TwoSides } = monaco.data;
  const kind = kindOf(change);
  const sameLines = first.replace(/\r\n?/g, '\n') === last.replace(/\r\n?/g, '\n');
  const undecodable = first.includes('\uFFFD') || last.includes('\uFFFD');
  return (
    <>
      {undecodable && <Notice banner>{t('diff.undecodable', { encoding: encoding.toUpperCase() })}</Notice>}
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
        <TwoSides ref={ref} path={change.path} before={first} after={last} split={split} />
      )}
    </>
  );
}
