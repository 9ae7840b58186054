import { Link, useNavigate, useSearch } from '@tanstack/react-router';
import { CircleCheck, FileClock, MessageSquare, RotateCcw } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { Review, ReviewedChange } from '../../../../shared/api/workspace.ts';
import { promptLine } from '../../lib/format.ts';
import { toCheckpoint, toFileHistory } from '../../lib/links.ts';
import { IconButton } from '../../ui/controls/button.tsx';
import { Segmented } from '../../ui/controls/segmented.tsx';
import { fileToShow, totalLines } from '../../ui/diff/change-facts.ts';
import { ChangesView } from '../../ui/diff/changes-view.tsx';
import { LineCounts } from '../../ui/facts/line-counts.tsx';
import { Badge } from '../../ui/feedback/badge.tsx';
import { GapsNotice } from '../../ui/feedback/gaps-notice.tsx';
import { Notice } from '../../ui/feedback/notice.tsx';
import { EmptyState } from '../../ui/feedback/states.tsx';
import { TurnList } from './turn-list.tsx';

const from = '/workspace';
const NAMED_PROMPTS = 3;

const FILTERS = {
  all: () => true,
  deleted: ({ after }: ReviewedChange) => after.state === 'absent',
  unexplained: ({ unexplained }: ReviewedChange) => unexplained !== undefined,
};

interface ReviewViewProps {
  review: Review;
  onRestoreFile(checkpointId: string, path: string): void;
  onTakeBack(checkpointId: string): void;
}

function Prompts({ file, review }: { file: ReviewedChange; review: Review }): ReactNode {
  const { t } = useTranslation('workspace');
  const ids = new Set(file.checkpointIds);
  const turns = review.turns.filter(({ id }) => ids.has(id));
  return (
    <>
      {turns.length > 0 && (
        <ul
          aria-label={t('prompts')}
          className="flex shrink-0 flex-wrap gap-x-4 gap-y-1 border-b px-4 py-2 text-muted text-xs"
        >
          {turns.length > NAMED_PROMPTS && <li>{t('earlierPrompts', { count: turns.length - NAMED_PROMPTS })}</li>}
          {turns.slice(-NAMED_PROMPTS).map((turn) => (
            <li key={turn.id} className="flex min-w-0 max-w-80 items-center gap-1.5">
              <MessageSquare className="size-3" />
              <Link {...toCheckpoint(turn, file.path)} className="link truncate">
                {promptLine(turn.prompt)}
              </Link>
            </li>
          ))}
        </ul>
      )}
      {file.unexplained && (
        <Notice banner tone="warn">
          {t(`unexplainedHints.${file.unexplained}`)}
        </Notice>
      )}
    </>
  );
}

export function ReviewView({ review, onRestoreFile, onTakeBack }: ReviewViewProps): ReactNode {
  const { t } = useTranslation(['workspace', 'common', 'find']);
  const search = useSearch({ from });
  const navigate = useNavigate({ from });
  const { git } = review;
  const options = (['all', 'deleted', 'unexplained'] as const)
    .map((value) => ({ value, count: review.files.filter(FILTERS[value]).length }))
    .filter(({ count }) => count > 0);
  const only = options.find(({ value }) => value === search.only)?.value ?? 'all';
  const files = review.files.filter(FILTERS[only]);
  const actions = ({ path, checkpointIds: [firstId] }: ReviewedChange) => (
    <>
      {firstId && <IconButton icon={RotateCcw} label={t('restoreFile')} onClick={() => onRestoreFile(firstId, path)} />}
      {firstId && (
        <IconButton icon={FileClock} label={t('find:files.history')} onClick={() => navigate(toFileHistory(path))} />
      )}
    </>
  );
  return (
    <div className="panes">
      <div className="list-pane sm:w-72 xl:w-84">
        <TurnList
          turns={review.turns.toReversed()}
          markedIds={fileToShow(files, search.file)?.checkpointIds ?? []}
          onTakeBack={onTakeBack}
        />
      </div>
      <div className="flex min-h-0 min-w-0 flex-1 flex-col">
        {files.length > 0 && (
          <div className="flex min-h-11 shrink-0 flex-wrap items-center gap-x-2 gap-y-1 border-b py-1.5 pr-2 pl-4">
            <span className="font-medium">{t('common:count.files', { count: review.files.length })}</span>
            <LineCounts lines={totalLines(review.files)} />
            <span className="ml-1 flex-1 whitespace-nowrap text-muted text-xs">{t(git ? 'checked' : 'unchecked')}</span>
            {options.length > 1 && (
              <Segmented
                label={t('show')}
                value={only}
                options={options.map(({ value, count }) => ({ value, label: t(`filters.${value}`, { total: count }) }))}
                onChange={(value) =>
                  navigate({ search: { ...search, only: value === 'all' ? undefined : value }, replace: true })
                }
              />
            )}
          </div>
        )}
        {git && git.earlierCount > 0 && (
          <Notice banner>
            {t('earlier', { count: git.earlierCount })}{' '}
            <Link to={from} search={{ id: search.id, span: 'commit' }} className="underline">
              {t('spans.commit')}
            </Link>
          </Notice>
        )}
        <GapsNotice banner gaps={review.gaps} />
        {files.length === 0 && (
          <EmptyState icon={CircleCheck} title={t(search.span === 'commit' ? 'allCommitted' : 'noChanges')} />
        )}
        <ChangesView
          files={files}
          selectedKey={search.file}
          onSelect={(file) => navigate({ search: { ...search, file }, replace: true })}
          actions={actions}
          badge={({ unexplained }) => unexplained && <Badge tone="warn">{t(`unexplained.${unexplained}`)}</Badge>}
          aboveSides={(file) => <Prompts file={file} review={review} />}
        />
      </div>
    </div>
  );
}
