import { useQuery } from '@tanstack/react-query';
import { Link, useNavigate, useParams, useSearch } from '@tanstack/react-router';
import { GitCommitHorizontal } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { type Attempt, type Attempts, getAttempts, type Range, rangeOver } from '../../../../shared/api/compare.ts';
import { HISTORY } from '../../lib/common-queries.ts';
import { promptLine, titleOf } from '../../lib/format.ts';
import { toCheckpoint } from '../../lib/links.ts';
import { queryFor } from '../../lib/query.ts';
import { EmptyState, Loaded } from '../../ui/feedback/states.tsx';
import { Page } from '../../ui/layout/page.tsx';
import { AttemptCard, type ChosenAttempt } from './attempt-card.tsx';
import { ComparisonView } from './comparison-view.tsx';
import { PinAttemptButton } from './pin-attempt-button.tsx';

const ROUTE = '/attempts/$checkpointId';

interface AttemptsSlots {
  exportButton(range: Range, title: string): ReactNode;
  restoreButton(checkpointIds: string[]): ReactNode;
}

/** The attempt that holds this turn, up to it; or else all of `fallback`. */
function choose(attempts: Attempt[], turnId: string | undefined, fallback: Attempt): ChosenAttempt {
  for (const attempt of attempts) {
    const end = attempt.turns.findIndex(({ id }) => id === turnId);
    if (end >= 0) return { attempt, turns: attempt.turns.slice(0, end + 1) };
  }
  return { attempt: fallback, turns: fallback.turns };
}

const idsOf = ({ turns }: ChosenAttempt): string[] => turns.map(({ id }) => id);

const folderOf = ({ turns }: ChosenAttempt) => turns[0]?.session.workspace;

function rangeOf(chosen: ChosenAttempt): Range {
  const [first = '', ...later] = idsOf(chosen);
  return rangeOver(first, later.at(-1));
}

function SideBySide({ start, attempts, exportButton, restoreButton }: Attempts & AttemptsSlots): ReactNode {
  const { t } = useTranslation('find');
  const { checkpointId } = useParams({ from: ROUTE });
  const search = useSearch({ from: ROUTE });
  const navigate = useNavigate({ from: ROUTE });
  const change = (changes: typeof search) => navigate({ search: { ...search, ...changes }, replace: true });
  const position = Math.max(
    1,
    attempts.findIndex(({ turns }) => turns[0]?.id === checkpointId),
  );
  const [earlier, later] = [attempts[position - 1], attempts[position]];
  if (!earlier || !later) return <EmptyState icon={GitCommitHorizontal} title={t('attempts.none')} />;
  const [a, b] = [choose(attempts, search.a, earlier), choose(attempts, search.b, later)];
  const between = { from: rangeOf(a).to, to: rangeOf(b).to };

  const card = (name: 'a' | 'b', own: ChosenAttempt, other: ChosenAttempt) => (
    <AttemptCard
      {...own}
      letter={name.toUpperCase()}
      folder={folderOf(own) === folderOf(other) ? undefined : folderOf(own)}
      choices={attempts.filter((attempt) => attempt !== other.attempt)}
      onChoose={(id) => change({ [name]: id })}
      actions={
        <>
          <PinAttemptButton turns={own.turns} />
          {exportButton(rangeOf(own), own.turns[0]?.prompt ?? '')}
          {restoreButton(idsOf(own))}
        </>
      }
    />
  );
  return (
    <>
      <div className="shrink-0 space-y-2.5 border-b px-4 py-3">
        <div className="flex items-center gap-2">
          <GitCommitHorizontal className="text-muted" />
          <span className="shrink-0 text-muted">{t(start ? 'attempts.start' : 'attempts.startOfSession')}</span>
          {start && (
            <Link {...toCheckpoint(start)} className="truncate font-medium hover:underline">
              #{start.number} {promptLine(start.prompt)}
            </Link>
          )}
          <Link to="/compare" search={between} className="link ml-auto shrink-0 text-xs">
            {t('attempts.openInCompare')}
          </Link>
        </div>
        <div className="grid gap-x-3 max-sm:max-h-[40vh] max-sm:gap-y-2 max-sm:overflow-y-auto sm:grid-cols-2">
          {card('a', a, b)}
          {card('b', b, a)}
        </div>
      </div>
      <ComparisonView
        range={between}
        labels={{ before: t('attempts.named', { letter: 'A' }), after: t('attempts.named', { letter: 'B' }) }}
        selectedKey={search.file}
        onSelect={(file) => change({ file })}
      />
    </>
  );
}

export function AttemptsScreen(slots: AttemptsSlots): ReactNode {
  const { t } = useTranslation('find');
  const { checkpointId } = useParams({ from: ROUTE });
  const query = useQuery(queryFor(getAttempts, { params: { id: checkpointId } }, HISTORY));
  const own = query.data?.attempts.map(({ turns }) => turns[0]).find((turn) => turn?.id === checkpointId);
  const back = own && (
    <Link {...toCheckpoint(own)} className="link">
      {titleOf(own.session)}
    </Link>
  );
  return (
    <Page title={t('attempts.title')} description={back} layout="fill">
      <Loaded query={query}>{(data) => <SideBySide {...data} {...slots} />}</Loaded>
    </Page>
  );
}
