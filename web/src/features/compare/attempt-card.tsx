import { Link } from '@tanstack/react-router';
import clsx from 'clsx';
import { ArrowUpRight, Folder, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { Attempt, AttemptTurn } from '../../../../shared/api/compare.ts';
import { lastingEffects } from '../../../../shared/effects.ts';
import { promptLine, titleOf } from '../../lib/format.ts';
import { toCheckpoint } from '../../lib/links.ts';
import { splitPath } from '../../lib/paths.ts';
import { Select } from '../../ui/controls/select.tsx';
import { LineCounts } from '../../ui/facts/line-counts.tsx';
import { Badge } from '../../ui/feedback/badge.tsx';
import { AttemptNote } from './attempt-note.tsx';

const NAMED_FILES = 6;

/** An attempt, as far as the turn at which it is compared. */
export interface ChosenAttempt {
  attempt: Attempt;
  turns: AttemptTurn[];
}

interface TurnChoiceProps {
  turn: AttemptTurn;
  group: string;
  state: 'included' | 'last' | 'later';
  onChoose(): void;
}

function TurnChoice({ turn, group, state, onChoose }: TurnChoiceProps): ReactNode {
  const { t } = useTranslation(['find', 'common']);
  const { paths, effects, number } = turn;
  const more = paths.length > NAMED_FILES ? [t('attempts.moreFiles', { total: paths.length - NAMED_FILES })] : [];
  return (
    <li className="flex items-start gap-2 rounded-md px-2 py-1.5 hover:bg-subtle">
      <label title={t('attempts.upToHere')} className="flex min-w-0 flex-1 cursor-pointer items-start gap-2">
        <input
          type="radio"
          name={group}
          checked={state === 'last'}
          onChange={onChoose}
          className="mt-0.75 size-3.5 shrink-0 accent-accent"
        />
        <span className="min-w-0 flex-1">
          <span className={clsx('wrap-anywhere line-clamp-2', state === 'later' ? 'text-muted' : 'font-medium')}>
            <span className="mr-1.5 font-normal text-muted tabular-nums">#{number}</span>
            {promptLine(turn.prompt)}
          </span>
          <span className="flex gap-2 text-muted text-xs">
            <span className="truncate">
              {[...paths.slice(0, NAMED_FILES), ...more].join(', ') || t('attempts.noFiles')}
            </span>
            <LineCounts lines={turn.lines} />
          </span>
          {[...new Set(lastingEffects(effects).map(({ command }) => command))].map((command) => (
            <span key={command} title={command} className="flex items-center gap-1.5 text-warn">
              <TriangleAlert role="img" aria-label={t('attempts.effect')} className="size-3" />
              <code className="truncate text-2xs">{command}</code>
            </span>
          ))}
        </span>
      </label>
      <Link
        {...toCheckpoint(turn)}
        aria-label={t('attempts.open', { number })}
        title={t('attempts.open', { number })}
        className="rounded p-1 text-muted hover:text-ink"
      >
        <ArrowUpRight />
      </Link>
    </li>
  );
}

interface AttemptCardProps extends ChosenAttempt {
  letter: string;
  /** Its workspace, where the other attempt is in another. */
  folder?: string | null;
  /** All that could take its place, itself included. */
  choices: Attempt[];
  /** With the turn at which to compare. */
  onChoose(checkpointId: string): void;
  actions: ReactNode;
}

export function AttemptCard({
  letter,
  folder,
  attempt,
  turns,
  choices,
  onChoose,
  actions,
}: AttemptCardProps): ReactNode {
  const { t } = useTranslation(['find', 'common']);
  const title = t('attempts.named', { letter });
  const endOf = (each: Attempt) => each.turns.at(-1)?.id ?? '';
  const nameOf = ({ turns: [first] }: Attempt) => `#${first?.number} ${promptLine(first?.prompt ?? '').slice(0, 60)}`;
  const session = turns[0]?.session;
  const onDisk = attempt.turns.find(({ id }) => id === attempt.onDiskUpTo);
  const stateAt = (count: number) => (count === turns.length ? 'last' : count < turns.length ? 'included' : 'later');
  return (
    <section
      aria-label={title}
      className="min-w-0 grid-cols-1 grid-rows-subgrid overflow-clip rounded-lg border sm:row-span-2 sm:grid sm:min-h-0"
    >
      <div className="flex flex-wrap content-start items-center gap-x-2 gap-y-1.5 border-b bg-canvas py-2 pr-2 pl-3">
        <h2 className="font-semibold">{title}</h2>
        {choices.length > 1 && (
          <Select
            aria-label={t('attempts.another', { letter })}
            value={endOf(attempt)}
            options={choices.map((each) => ({ value: endOf(each), label: nameOf(each) }))}
            onChange={onChoose}
            className="w-40"
          />
        )}
        {attempt.cause && <Badge title={session && titleOf(session)}>{t(`attempts.causes.${attempt.cause}`)}</Badge>}
        {folder && (
          <Badge icon={Folder} title={folder}>
            {splitPath(folder).name}
          </Badge>
        )}
        {onDisk && <Badge tone="success">{t('attempts.onDisk', { number: onDisk.number })}</Badge>}
        <span className="wide:ml-auto flex flex-wrap gap-1.5 max-wide:w-full">{actions}</span>
        <AttemptNote checkpointId={attempt.turns[0]?.id ?? ''} note={attempt.note} letter={letter} />
      </div>
      <ol className="max-h-[min(14rem,24vh)] overflow-y-auto p-1">
        {attempt.turns.map((turn, index) => (
          <TurnChoice
            key={turn.id}
            turn={turn}
            group={letter}
            state={stateAt(index + 1)}
            onChoose={() => onChoose(turn.id)}
          />
        ))}
      </ol>
    </section>
  );
}
