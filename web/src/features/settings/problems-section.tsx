import { useInfiniteQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { type ListedProblem, listProblems } from '../../../../shared/api/status.ts';
import { language } from '../../lib/language.ts';
import { toSession } from '../../lib/links.ts';
import { pagesFor } from '../../lib/query.ts';
import { useShortPath } from '../../lib/use-short-path.ts';
import { CopyButton } from '../../ui/controls/copy-button.tsx';
import { Loaded } from '../../ui/feedback/states.tsx';
import { Card, Section } from '../../ui/layout/page.tsx';
import { VirtualList } from '../../ui/layout/virtual-list.tsx';

const problemsQuery = pagesFor(listProblems, {}, { topics: ['status', 'history'] });

function ProblemRow({ problem: { code, file, line, detail, sessionId } }: { problem: ListedProblem }): ReactNode {
  const { t } = useTranslation(['settings', 'common']);
  const shortPath = useShortPath();
  return (
    <div className="flex items-start gap-2.5 border-b py-2.5 pr-2 pl-4">
      <TriangleAlert className="mt-0.75 text-warn" />
      <div className="wrap-anywhere min-w-0 flex-1 space-y-0.5 text-muted text-xs">
        <p className="font-medium text-ink text-sm">{t(`problems.codes.${code}`)}</p>
        {language === 'en' ? (
          <p>{detail}</p>
        ) : (
          <details>
            <summary>{t('problems.inEnglish')}</summary>
            <p lang="en">{detail}</p>
          </details>
        )}
        <code className="block text-2xs">
          {shortPath(file)}
          {line !== undefined && `:${line}`}
        </code>
      </div>
      {sessionId && (
        <Link {...toSession(sessionId)} className="link mt-1 shrink-0 text-xs">
          {t('problems.openSession')}
        </Link>
      )}
      <CopyButton text={file} label={t('common:diff.copyPath')} />
    </div>
  );
}

/** Shows only while there is a problem. */
export function ProblemsSection(): ReactNode {
  const { t } = useTranslation('settings');
  const query = useInfiniteQuery(problemsQuery);
  if (query.isPending || query.data?.length === 0) return null;
  return (
    <Section id="problems" title={t('problems.title')} description={t('problems.description')}>
      <Loaded query={query}>
        {(problems) => (
          <Card>
            <VirtualList
              label={t('problems.title')}
              items={problems}
              keyOf={({ storeId, code, file, line }) => [storeId, code, file, line].join()}
              rowHeight={78}
              pages={query}
              arrowKeys
              className="-mb-px max-h-112"
            >
              {(problem) => <ProblemRow problem={problem} />}
            </VirtualList>
          </Card>
        )}
      </Loaded>
    </Section>
  );
}
