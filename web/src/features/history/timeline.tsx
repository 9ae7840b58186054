import { useNavigate } from '@tanstack/react-router';
import { type ReactNode, useEffect, useMemo, useState } from 'react';
import { useTranslation } from 'react-i18next';
import type { Checkpoint, Session } from '../../../../shared/model.ts';
import { useShortcut } from '../../lib/shortcuts.ts';
import { VirtualList } from '../../ui/layout/virtual-list.tsx';
import { prefetchTurn } from './prefetch-turn.ts';
import type { StatusFilter } from './status-filter.ts';
import { Rail } from './timeline-rail.tsx';
import { BranchRow, FoldRow, InheritedRow, MarkRow, TurnRow } from './timeline-row.tsx';
import { type TimelineRow, timelineRows } from './timeline-rows.ts';

interface TimelineProps {
  session: Session;
  /** Oldest first. */
  turns: Checkpoint[];
  filter: StatusFilter | undefined;
  selectedId: string | undefined;
  belowTurn(turn: Checkpoint): ReactNode;
}

const keyOf = (row: TimelineRow) => row.key;

export function Timeline({ session, turns, filter, selectedId, belowTurn }: TimelineProps): ReactNode {
  const { t } = useTranslation('history');
  const navigate = useNavigate({ from: '/sessions/$sessionId' });
  const [folds, setFolds] = useState<Record<string, boolean>>({});
  const rows = useMemo(() => timelineRows(turns, { filter, selectedId, folds }), [turns, filter, selectedId, folds]);

  const shown = rows.filter((row) => row.kind === 'turn').map((row) => row.turn);
  const selectedNumber = turns.find(({ id }) => id === selectedId)?.number ?? Infinity;
  const older = shown.find(({ number }) => number < selectedNumber);
  const newer = shown.findLast(({ number }) => number > selectedNumber);
  const select = (turn: Checkpoint | undefined) =>
    turn && navigate({ search: { status: filter, checkpoint: turn.id }, replace: true });
  useShortcut({ keys: 'j', label: t('timeline.older'), group: 'screen' }, () => select(older));
  useShortcut({ keys: 'k', label: t('timeline.newer'), group: 'screen' }, () => select(newer));
  useEffect(() => [older, newer].forEach(prefetchTurn), [older, newer]);

  function drawRow(row: TimelineRow, index: number): ReactNode {
    const isLast = index === rows.length - 1;
    const rail = (node?: ReactNode) => <Rail row={row} above={rows[index - 1]} isLast={isLast} node={node} />;
    switch (row.kind) {
      case 'turn':
        return (
          <>
            <TurnRow turn={row.turn} selected={row.key === selectedId} rail={rail} />
            <div className="flex has-[>div:empty]:hidden">
              <Rail row={row} above={isLast ? undefined : row} isLast={isLast} />
              <div className="min-w-0 py-1">{belowTurn(row.turn)}</div>
            </div>
          </>
        );
      case 'fold':
        return <FoldRow row={row} rail={rail} onToggle={() => setFolds({ ...folds, [row.key]: !row.open })} />;
      case 'mark':
        return <MarkRow mark={row.mark} rail={rail} />;
      case 'branch':
        return <BranchRow parent={row.parent} rail={rail} />;
      case 'inherited':
        return <InheritedRow session={session} rail={rail} />;
    }
  }

  if (rows.length === 0) {
    return <p className="p-6 text-center text-muted">{t(filter ? 'filters.noMatch' : 'session.noTurns')}</p>;
  }
  return (
    <VirtualList
      label={t('timeline.label')}
      items={rows}
      keyOf={keyOf}
      rowHeight={60}
      activeKey={selectedId}
      arrowKeys
      className="min-h-0 flex-1 p-2"
    >
      {drawRow}
    </VirtualList>
  );
}
