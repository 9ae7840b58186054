import { useQuery } from '@tanstack/react-query';
import clsx from 'clsx';
import { ChevronDown, HardDrive } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { WORKSPACE_POINT } from '../../../../shared/api/compare.ts';
import { listSessions } from '../../../../shared/api/history.ts';
import type { Checkpoint } from '../../../../shared/model.ts';
import { HISTORY, sessionCheckpointsQuery, useSources, workspacesQuery } from '../../lib/common-queries.ts';
import { formatMoment, promptLine, titleOf } from '../../lib/format.ts';
import { allItemsFor } from '../../lib/query.ts';
import { useHomeOf } from '../../lib/use-home-of.ts';
import { useShortPath } from '../../lib/use-short-path.ts';
import { Button } from '../../ui/controls/button.tsx';
import { Select } from '../../ui/controls/select.tsx';
import { Loaded } from '../../ui/feedback/states.tsx';
import { Popover } from '../../ui/layers/popover.tsx';
import { VirtualList } from '../../ui/layout/virtual-list.tsx';
import type { DescribedPoint } from './use-point.ts';

interface PickerProps {
  chosen: DescribedPoint;
  /** The other end, which decides the workspace. */
  other: DescribedPoint;
  onChoose(point: string): void;
}

const keyOf = (turn: Checkpoint) => turn.id;

function TurnChoices({ sessionId, chosen, onChoose }: Omit<PickerProps, 'other'> & { sessionId: string }): ReactNode {
  const { t } = useTranslation(['find', 'common']);
  const drawTurn = (turn: Checkpoint) => (
    <div className="flex h-8 items-center gap-1.5 rounded-md pr-1 pl-2 hover:bg-subtle">
      <span className="text-muted tabular-nums">#{turn.number}</span>
      <span className={clsx('flex-1 truncate', (turn.fileCount === 0 || turn.abandoned) && 'text-muted')}>
        {promptLine(turn.prompt)}
      </span>
      {(['before', 'after'] as const).map((side) => (
        <Button
          key={side}
          size="sm"
          variant={chosen.point === `${turn.id}:${side}` ? 'primary' : 'secondary'}
          aria-label={t(`compare.${side}Turn`, { number: turn.number })}
          onClick={() => onChoose(`${turn.id}:${side}`)}
        >
          {t(`common:diff.${side}`)}
        </Button>
      ))}
    </div>
  );
  return (
    <Loaded query={useQuery(sessionCheckpointsQuery(sessionId))}>
      {(turns) => (
        <VirtualList
          label={t('compare.turns')}
          items={turns.toReversed()}
          keyOf={keyOf}
          rowHeight={32}
          activeKey={chosen.turn?.id}
          className="max-h-80 p-1.5"
        >
          {drawTurn}
        </VirtualList>
      )}
    </Loaded>
  );
}

function Choices({ chosen, other, onChoose }: PickerProps): ReactNode {
  const { t } = useTranslation('find');
  const shortPath = useShortPath();
  const sources = useSources();
  const homeOf = useHomeOf();
  const near = chosen.session ?? other.session;
  const [picked, pick] = useState<{ workspaceId?: string; sessionId?: string }>({});
  const workspaces = useQuery(workspacesQuery).data ?? [];
  const workspaceId =
    picked.workspaceId ?? (workspaces.find(({ path }) => path === near?.workspace) ?? workspaces[0])?.id;
  const listed = useQuery({
    ...allItemsFor(listSessions, { query: { workspaceId } }, HISTORY),
    enabled: workspaceId !== undefined,
  });
  const sessions = (listed.data ?? []).filter(({ checkpointCount }) => checkpointCount > 0);
  const sessionId = (sessions.find(({ id }) => id === (picked.sessionId ?? near?.id)) ?? sessions[0])?.id;
  const sessionOptions = sessions.map((session) => {
    const agent = sources.find(({ source }) => source === session.source)?.label;
    return {
      value: session.id,
      label: [
        titleOf(session).slice(0, 80),
        session.forkedFrom && t('attempts.causes.fork'),
        agent,
        formatMoment(session.updatedAtMs),
        homeOf(session),
      ]
        .filter(Boolean)
        .join(' · '),
    };
  });
  return (
    <>
      <div className="flex flex-col gap-2 border-b p-2.5">
        {!other.session && workspaces.length > 1 && (
          <Select
            aria-label={t('search.filters.workspace')}
            value={workspaceId ?? ''}
            options={workspaces.map(({ id, path }) => ({ value: id, label: shortPath(path) }))}
            onChange={(id) => pick({ workspaceId: id })}
          />
        )}
        <div className="flex gap-2">
          <Select
            aria-label={t('search.session')}
            value={sessionId ?? ''}
            options={sessionOptions}
            onChange={(id) => pick({ ...picked, sessionId: id })}
            className="flex-1"
          />
          <Button
            icon={HardDrive}
            variant={chosen.point === WORKSPACE_POINT ? 'primary' : 'secondary'}
            disabled={other.point === WORKSPACE_POINT}
            onClick={() => onChoose(WORKSPACE_POINT)}
          >
            {t('compare.workspaceNow')}
          </Button>
        </div>
      </div>
      {sessionId ? (
        <TurnChoices key={sessionId} sessionId={sessionId} chosen={chosen} onChoose={onChoose} />
      ) : (
        <p className="p-6 text-center text-muted">{!listed.isFetching && t('compare.noTurns')}</p>
      )}
    </>
  );
}

export function PointPicker({ name, chosen, other, onChoose }: PickerProps & { name: 'from' | 'to' }): ReactNode {
  const { t } = useTranslation('find');
  const [open, setOpen] = useState(false);
  const { label, turn, session } = chosen;
  const trigger = (
    <button
      type="button"
      className="flex h-12 min-w-0 flex-1 items-center gap-3 rounded-md border border-line-strong bg-raised px-3 text-left shadow-control hover:bg-subtle"
    >
      <span className="min-w-0 flex-1">
        <span className="block truncate text-muted text-xs">
          {[t(`compare.${name}`), session && titleOf(session)].filter(Boolean).join(' · ')}
        </span>
        <span className="block truncate">
          <span className="mr-2 font-medium">{label ?? t('compare.choose')}</span>
          {turn && promptLine(turn.prompt)}
        </span>
      </span>
      <ChevronDown className="text-muted" />
    </button>
  );
  const choose = (point: string) => {
    setOpen(false);
    onChoose(point);
  };
  return (
    <Popover
      label={t('compare.choose')}
      trigger={trigger}
      open={open}
      onOpenChange={setOpen}
      className="w-130 max-w-[90vw]"
    >
      <Choices chosen={chosen} other={other} onChoose={choose} />
    </Popover>
  );
}
