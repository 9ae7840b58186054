import { Link } from '@tanstack/react-router';
import clsx from 'clsx';
import { Rewind } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { ListedCheckpoint } from '../../../../shared/api/history.ts';
import { promptLine, titleOf } from '../../lib/format.ts';
import { toCheckpoint } from '../../lib/links.ts';
import { IconButton } from '../../ui/controls/button.tsx';
import { AgentBadge } from '../../ui/facts/agent-badge.tsx';
import { Time } from '../../ui/facts/time.tsx';
import { TurnBadges, TurnSize } from '../../ui/facts/turn-facts.tsx';
import { VirtualList } from '../../ui/layout/virtual-list.tsx';

interface TurnListProps {
  /** Newest first. */
  turns: ListedCheckpoint[];
  /** Those that changed the file on show. */
  markedIds: string[];
  onTakeBack(checkpointId: string): void;
}

const keyOf = ({ id }: ListedCheckpoint) => id;

export function TurnList({ turns, markedIds, onTakeBack }: TurnListProps): ReactNode {
  const { t } = useTranslation('workspace');
  if (turns.length === 0) return <p className="p-6 text-center text-muted">{t('noTurns')}</p>;
  return (
    <VirtualList
      label={t('turns')}
      items={turns}
      keyOf={keyOf}
      rowHeight={56}
      arrowKeys
      className="min-h-0 flex-1 px-2 pb-2"
    >
      {(turn, index) => (
        <>
          {turn.sessionId !== turns[index - 1]?.sessionId && (
            <p className="flex justify-between gap-3 px-2 pt-3 pb-1 text-muted text-xs">
              <span className="truncate font-medium">{titleOf(turn.session)}</span>
              <AgentBadge source={turn.session.source} />
            </p>
          )}
          <div className="group relative flex gap-2 rounded-md py-1.5 pr-1 pl-2 hover:bg-subtle">
            <span
              className={clsx(
                'mt-1.5 size-2 shrink-0 rounded-full',
                markedIds.includes(turn.id) ? 'bg-accent ring-3 ring-accent/20' : 'bg-line-strong',
              )}
            />
            <div className="min-w-0 flex-1 space-y-0.5">
              <Link
                {...toCheckpoint(turn)}
                className={clsx(
                  'wrap-anywhere line-clamp-2 rounded before:absolute before:inset-0',
                  turn.fileCount > 0 && !turn.abandoned ? 'font-medium' : 'text-muted',
                )}
              >
                {promptLine(turn.prompt)}
              </Link>
              <div className="flex flex-wrap items-center gap-x-1.5 text-muted text-xs">
                <TurnSize turn={turn} />
                <TurnBadges turn={turn} />
                <Time atMs={turn.startedAtMs} className="ml-auto whitespace-nowrap tabular-nums" />
              </div>
            </div>
            <IconButton size="sm" icon={Rewind} label={t('takeBack')} onClick={() => onTakeBack(turn.id)} />
          </div>
        </>
      )}
    </VirtualList>
  );
}
