import { Link } from '@tanstack/react-router';
import clsx from 'clsx';
import {
  ChevronsDownUp,
  ChevronsUpDown,
  Flag,
  FoldVertical,
  GitFork,
  type LucideIcon,
  OctagonPause,
  Settings2,
  Shield,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { Checkpoint, Mark, Session } from '../../../../shared/model.ts';
import { formatNumber, promptLine, titleOf } from '../../lib/format.ts';
import { toSession } from '../../lib/links.ts';
import { Expiry, hasFewTurnsLeft } from '../../ui/facts/expiry.tsx';
import { Time } from '../../ui/facts/time.tsx';
import { TurnBadges, TurnSize } from '../../ui/facts/turn-facts.tsx';
import { Popover } from '../../ui/layers/popover.tsx';
import { prefetchTurn } from './prefetch-turn.ts';
import type { TimelineRow } from './timeline-rows.ts';

/** Draws the row's piece of the graph, with this node on it. */
type DrawRail = (node?: ReactNode) => ReactNode;

const ROW = 'flex w-full rounded-md pr-2.5 text-left -outline-offset-2';
const NOTE = 'min-w-0 flex-1 py-2 text-muted text-xs';

const MARK_ICONS = {
  compaction: FoldVertical,
  manual: Flag,
  guard: Shield,
  settings: Settings2,
  interrupted: OctagonPause,
};

function IconNode({ icon: Icon }: { icon: LucideIcon }): ReactNode {
  return (
    <span className="rounded-full bg-surface p-0.5 text-muted">
      <Icon className="size-3" />
    </span>
  );
}

export function TurnRow({ turn, selected, rail }: { turn: Checkpoint; selected: boolean; rail: DrawRail }): ReactNode {
  const changed = turn.fileCount > 0;
  const fill = changed && !turn.abandoned ? 'border-faint bg-faint' : 'border-faint bg-surface';
  const node = selected ? 'border-accent bg-accent ring-3 ring-accent/20' : fill;
  return (
    <Link
      from="/sessions/$sessionId"
      search={({ status }) => ({ status, checkpoint: turn.id })}
      onPointerEnter={() => prefetchTurn(turn)}
      className={clsx(ROW, selected ? 'bg-accent-soft' : 'hover:bg-subtle')}
    >
      {rail(<span className={clsx('size-2.25 rounded-full border-[1.5px]', node)} />)}
      <span className="min-w-0 flex-1 space-y-0.5 py-1.5">
        <span className={clsx('wrap-anywhere line-clamp-2', changed && !turn.abandoned ? 'font-medium' : 'text-muted')}>
          <span className="mr-1.5 font-normal text-muted tabular-nums">#{turn.number}</span>
          {promptLine(turn.prompt)}
        </span>
        <span className="flex min-h-4.5 flex-wrap items-center gap-x-1.5 text-muted text-xs">
          <TurnSize turn={turn} />
          <TurnBadges turn={turn} />
          <Time atMs={turn.startedAtMs} className="ml-auto whitespace-nowrap tabular-nums" />
        </span>
        {changed && turn.pinnedBy !== 'rewindow' && hasFewTurnsLeft(turn) && (
          <span className="flex text-xs">
            <Expiry of={turn} />
          </span>
        )}
      </span>
    </Link>
  );
}

interface FoldRowProps {
  row: Extract<TimelineRow, { kind: 'fold' }>;
  rail: DrawRail;
  onToggle(): void;
}

export function FoldRow({ row: { turns, open }, rail, onToggle }: FoldRowProps): ReactNode {
  const { t } = useTranslation('history');
  const commandCount = turns.reduce((total, turn) => total + (turn.changesUnknown ? 0 : turn.commandCount), 0);
  const mayHaveChanged = commandCount > 0 || turns.some(({ changesUnknown }) => changesUnknown);
  return (
    <button type="button" aria-expanded={open} onClick={onToggle} className={clsx(ROW, 'hover:bg-subtle')}>
      {rail(<IconNode icon={open ? ChevronsDownUp : ChevronsUpDown} />)}
      <span className={NOTE}>
        {t(mayHaveChanged ? 'timeline.foldedUnsure' : 'timeline.folded', { turns: formatNumber(turns.length) })}
        {commandCount > 0 && <span className="block">{t('turn.shellOnly', { count: commandCount })}</span>}
      </span>
    </button>
  );
}

export function MarkRow({ mark, rail }: { mark: Mark; rail: DrawRail }): ReactNode {
  const { t } = useTranslation('history');
  const name = t(`marks.${mark.kind}`);
  const content = (
    <>
      {rail(<IconNode icon={MARK_ICONS[mark.kind]} />)}
      <span className={clsx(NOTE, 'truncate')}>
        <span className="mr-1.5 font-medium">{name}</span>
        {mark.kind !== 'settings' && mark.text.slice(0, 200)}
      </span>
    </>
  );
  if (!mark.text) return <div className={ROW}>{content}</div>;
  const trigger = (
    <button type="button" className={clsx(ROW, 'hover:bg-subtle aria-expanded:bg-subtle')}>
      {content}
    </button>
  );
  return (
    <Popover label={name} trigger={trigger} className="w-130 max-w-[80vw] p-4">
      <div className="mb-2 flex justify-between gap-4">
        <span className="font-semibold">{name}</span>
        <Time atMs={mark.atMs} className="text-muted" />
      </div>
      <p className="wrap-anywhere whitespace-pre-wrap">{mark.text}</p>
    </Popover>
  );
}

export function BranchRow({ parent, rail }: { parent: Checkpoint | undefined; rail: DrawRail }): ReactNode {
  const { t } = useTranslation('history');
  return (
    <div className={ROW}>
      {rail()}
      <span className={NOTE}>
        {parent ? t('timeline.rewoundTo', { number: parent.number }) : t('timeline.rewoundToStart')}
      </span>
    </div>
  );
}

export function InheritedRow({ session, rail }: { session: Session; rail: DrawRail }): ReactNode {
  const { t } = useTranslation('history');
  return (
    <div className={ROW}>
      {rail(<IconNode icon={GitFork} />)}
      <span className={clsx(NOTE, 'truncate')}>
        {t(session.forkedFrom ? 'timeline.inheritedFrom' : 'timeline.inherited')}{' '}
        {session.forkedFrom && (
          <Link {...toSession(session.forkedFrom.id)} className="link">
            {titleOf(session.forkedFrom)}
          </Link>
        )}
      </span>
    </div>
  );
}
