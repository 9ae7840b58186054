import { useInfiniteQuery } from '@tanstack/react-query';
import { Link, useNavigate, useSearch } from '@tanstack/react-router';
import clsx from 'clsx';
import {
  Activity,
  BrushCleaning,
  Check,
  Copy,
  FileClock,
  GitBranch,
  History,
  type LucideIcon,
  MessageSquareReply,
  Pin,
  PinOff,
  Redo2,
  Settings2,
  ShieldCheck,
  ShieldOff,
  Trash2,
  Undo2,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { listOperations, type Operation } from '../../../../shared/api/plans.ts';
import { summaryOf, titleOfOperation } from '../../lib/describe-operation.ts';
import { daysAgo, formatDay } from '../../lib/format.ts';
import { pagesFor } from '../../lib/query.ts';
import { Time } from '../../ui/facts/time.tsx';
import { EmptyState, Loaded } from '../../ui/feedback/states.tsx';
import { Page } from '../../ui/layout/page.tsx';
import { VirtualList } from '../../ui/layout/virtual-list.tsx';
import { OperationBadges } from './operation-badges.tsx';
import { OperationDialog } from './operation-dialog.tsx';
import { UndoButton } from './undo-button.tsx';

const ICONS: Record<Operation['kind'], LucideIcon> = {
  cleanup: BrushCleaning,
  retention: BrushCleaning,
  'agent-settings': Settings2,
  'empty-trash': Trash2,
  keep: Check,
  undo: Undo2,
  redo: Redo2,
  revert: History,
  rewind: History,
  'restore-files': FileClock,
  'save-copy': Copy,
  'save-branch': GitBranch,
  continue: MessageSquareReply,
  pin: Pin,
  protect: ShieldCheck,
  unprotect: ShieldOff,
  unpin: PinOff,
};

function OperationRow({ operation }: { operation: Operation }): ReactNode {
  const { id, kind, subject, reverses, undoneBy, state } = operation;
  const Icon = reverses ? Undo2 : ICONS[kind];
  return (
    <div className="relative flex items-center gap-3 rounded-lg px-3 py-2 hover:bg-subtle">
      <span className="rounded-md border bg-canvas p-1.5 text-muted">
        <Icon />
      </span>
      <div className="min-w-0 flex-1">
        <div className="flex items-center gap-2">
          <Link to="/activity" search={{ operation: id }} className="truncate rounded before:absolute before:inset-0">
            <span className={clsx('font-medium', (undoneBy || state === 'rolled-back') && 'text-muted')}>
              {titleOfOperation(operation)}
            </span>
            {subject.title && <span className="ml-2 text-muted">{subject.title}</span>}
          </Link>
          <OperationBadges operation={operation} />
        </div>
        <p className="truncate text-muted text-xs">{summaryOf(operation)}</p>
      </div>
      <UndoButton operation={operation} size="sm" />
      <Time atMs={operation.startedAtMs} className="min-w-14 shrink-0 text-right text-muted text-xs tabular-nums" />
    </div>
  );
}

export function ActivityScreen(): ReactNode {
  const { t } = useTranslation(['operations', 'common']);
  const query = useInfiniteQuery(pagesFor(listOperations, {}, { topics: ['operations'] }));
  const { operation: openId } = useSearch({ from: '/activity' });
  const navigate = useNavigate();

  function list(operations: Operation[]): ReactNode {
    if (operations.length === 0) {
      return (
        <EmptyState icon={Activity} title={t('activity.none')}>
          {t('activity.noneHint')}
        </EmptyState>
      );
    }
    const beginsDay = (index: number, { startedAtMs }: Operation) =>
      daysAgo(startedAtMs) !== daysAgo(operations[index - 1]?.startedAtMs ?? 0);
    return (
      <VirtualList
        label={t('common:nav.activity')}
        items={operations}
        keyOf={({ id }) => id}
        rowHeight={54}
        pages={query}
      >
        {(operation, index) => (
          <div className="mx-auto max-w-4xl px-3">
            {beginsDay(index, operation) && (
              <h2 className="px-3 pt-6 pb-1.5 font-medium text-muted text-xs">{formatDay(operation.startedAtMs)}</h2>
            )}
            <OperationRow operation={operation} />
          </div>
        )}
      </VirtualList>
    );
  }

  return (
    <Page title={t('common:nav.activity')} description={t('activity.hint')} layout="fill">
      <Loaded query={query}>{list}</Loaded>
      {openId && <OperationDialog id={openId} onClose={() => navigate({ to: '/activity' })} />}
    </Page>
  );
}
