import { useQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { getOperation, type OperationDetail, type Skipped, type Step } from '../../../../shared/api/plans.ts';
import { RestoreSkipReason } from '../../../../shared/api/restore.ts';
import { groupSteps } from '../../../../shared/cleanup-groups.ts';
import { KeepReason } from '../../../../shared/reasons.ts';
import { summaryOf, titleOfOperation } from '../../lib/describe-operation.ts';
import { formatBytes, formatDateTime, turnList } from '../../lib/format.ts';
import { localText } from '../../lib/language.ts';
import { toCheckpointId, toSession } from '../../lib/links.ts';
import { queryFor } from '../../lib/query.ts';
import { Button, buttonClass } from '../../ui/controls/button.tsx';
import { CommandLine } from '../../ui/controls/copy-button.tsx';
import { FilePath } from '../../ui/facts/file-path.tsx';
import { Notice } from '../../ui/feedback/notice.tsx';
import { Loaded } from '../../ui/feedback/states.tsx';
import { Dialog } from '../../ui/layers/dialog.tsx';
import { Card } from '../../ui/layout/page.tsx';
import { OperationBadges } from './operation-badges.tsx';
import { UndoButton } from './undo-button.tsx';

const PAGE_ROWS = 100;

type Row = (Step | Skipped) & { label: string; sizeBytes?: number; turnNumbers?: number[] };

function Rows({ title, rows }: { title: string; rows: Row[] }): ReactNode {
  const { t } = useTranslation();
  const [shown, setShown] = useState(PAGE_ROWS);
  if (rows.length === 0) return null;
  return (
    <section aria-label={title} className="space-y-1.5">
      <h3 className="font-medium text-xs">{title}</h3>
      <Card>
        {rows.slice(0, shown).map(({ label, path, title, note, sizeBytes = 0, turnNumbers }, position) => (
          <div key={position} className="flex items-baseline gap-3 px-3 py-1.5 text-xs">
            <span className="w-28 shrink-0 text-muted">{label}</span>
            <div className="min-w-0 flex-1">
              {title && <p className="truncate">{title}</p>}
              {turnNumbers && <p className="text-muted">{turnList(turnNumbers)}</p>}
              {note && <p className="wrap-anywhere">{localText(note)}</p>}
              {path && <FilePath path={path} />}
            </div>
            {sizeBytes > 0 && <span className="shrink-0 text-muted tabular-nums">{formatBytes(sizeBytes)}</span>}
          </div>
        ))}
      </Card>
      {rows.length > shown && (
        <Button size="sm" onClick={() => setShown(shown + PAGE_ROWS)}>
          {t('showMore')}
        </Button>
      )}
    </section>
  );
}

/** A cleanup has a step for each file of a store, and is shown by session. */
function foldedSteps({ kind, steps, reverses, counts }: OperationDetail): Step[] {
  if (kind !== 'cleanup' && kind !== 'retention') return steps;
  const type = reverses ? 'put-back' : counts.purge ? 'purge' : 'trash';
  return groupSteps({ steps }).map(({ paths, ...group }) => {
    const turnNumbers = steps.find((step) => step.sessionId === group.sessionId && step.turnNumbers)?.turnNumbers;
    return {
      ...group,
      turnNumbers,
      type,
      path: paths.length === 1 || !(group.title || group.note) ? paths[0] : undefined,
    };
  });
}

function Details({ operation }: { operation: OperationDetail }): ReactNode {
  const { t } = useTranslation(['operations', 'common', 'storage', 'restore']);
  const { state, failure, skipped } = operation;
  const resume = state === 'done' && !operation.reverses && !operation.undoneBy && operation.subject.continued?.resume;
  const stepLabel = ({ type, status, statusBefore }: Step) =>
    type === 'status'
      ? [statusBefore, status].flatMap((each) => (each ? t(`common:status.${each}`) : [])).join(' → ')
      : t(`steps.${type}`);
  function skipLabel({ reason }: Skipped): string {
    const kept = KeepReason.safeParse(reason).data;
    return kept ? t(`storage:kept.${kept}`) : t(`restore:skipLabels.${RestoreSkipReason.parse(reason)}`);
  }
  return (
    <>
      <div className="flex flex-wrap items-center gap-2">
        {summaryOf(operation)}
        <OperationBadges operation={operation} />
      </div>
      {resume && <CommandLine command={resume.line} />}
      {failure && (
        <Notice tone="warn" title={t(state === 'incomplete' ? 'states.incompleteHint' : 'states.rolledBackHint')}>
          {failure}
        </Notice>
      )}
      {operation.partial && (
        <Notice tone="warn" title={t('states.partialHint')}>
          {operation.subject.doubts?.join(', ')}
        </Notice>
      )}
      <Rows
        title={t(state === 'done' ? 'activity.steps' : 'activity.plannedSteps')}
        rows={foldedSteps(operation).map((step) => ({ ...step, label: stepLabel(step) }))}
      />
      <Rows title={t('activity.skipped')} rows={skipped.map((item) => ({ ...item, label: skipLabel(item) }))} />
    </>
  );
}

export function OperationDialog({ id, onClose }: { id: string; onClose(): void }): ReactNode {
  const { t } = useTranslation(['operations', 'common']);
  const query = useQuery(queryFor(getOperation, { params: { id } }, { topics: ['operations'] }));
  const operation = query.data;
  const { title, sessionId, checkpointId } = operation?.subject ?? {};
  const link = checkpointId ? toCheckpointId(checkpointId) : sessionId && toSession(sessionId);
  const footer = operation && (link || operation.undoable) && (
    <>
      {link && (
        <Link {...link} className={buttonClass({ variant: 'ghost' })}>
          {t('activity.open')}
        </Link>
      )}
      <UndoButton operation={operation} />
    </>
  );
  return (
    <Dialog
      title={operation ? titleOfOperation(operation) : t('common:nav.activity')}
      description={operation && [title, formatDateTime(operation.startedAtMs)].filter(Boolean).join(' · ')}
      footer={footer}
      onClose={onClose}
    >
      <Loaded query={query}>{(loaded) => <Details operation={loaded} />}</Loaded>
    </Dialog>
  );
}
