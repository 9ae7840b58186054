import { Link } from '@tanstack/react-router';
import clsx from 'clsx';
import { t } from 'i18next';
import { CornerDownRight } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Appearance, FileVersion } from '../../../../shared/api/files.ts';
import { formatMoment, promptLine, titleOf } from '../../lib/format.ts';
import { AgentBadge } from '../../ui/facts/agent-badge.tsx';
import { CertaintyBadge } from '../../ui/facts/certainty-badge.tsx';
import { LineCounts } from '../../ui/facts/line-counts.tsx';
import { Time } from '../../ui/facts/time.tsx';
import { Badge } from '../../ui/feedback/badge.tsx';

/** The prompt that made a version, or what else did. */
export function causeOf({ origin, turn }: Appearance): string {
  return origin === 'turn' ? promptLine(turn?.prompt ?? '') : t(`files.origins.${origin}`, { ns: 'find' });
}

function placeOf({ origin, turn }: Appearance): string {
  if (!turn) return t('files.sinceLastTurn', { ns: 'find' });
  const name = `${titleOf(turn)} #${turn.number}`;
  return origin === 'turn' ? name : t('files.seenBefore', { ns: 'find', name });
}

interface VersionRowProps {
  /** The `fileKey`. */
  file: string;
  version: FileVersion;
  /** Not known until the oldest has been read. */
  number: number | undefined;
  selected: boolean;
}

export function VersionRow({ file, version, number, selected }: VersionRowProps): ReactNode {
  const { side, origin, turn, returns } = version;
  const lastReturn = returns.at(-1);
  return (
    <Link
      from="/files"
      search={(old) => ({ ...old, file, version: version.point })}
      replace
      className={clsx(
        'flex gap-2 rounded-md px-2 py-1.5 -outline-offset-2',
        selected ? 'bg-accent-soft' : 'hover:bg-subtle',
      )}
    >
      <span className="min-w-5 shrink-0 text-muted tabular-nums">{number && `v${number}`}</span>
      <span className="min-w-0 flex-1">
        <span className="flex items-center gap-2">
          <span className={clsx('truncate', origin === 'turn' ? 'font-medium' : 'text-muted')}>{causeOf(version)}</span>
          {side.state === 'absent' && (
            <Badge tone={origin === 'original' ? 'neutral' : 'danger'}>
              {origin === 'original' ? t('diff.absent') : t('changeKinds.deleted')}
            </Badge>
          )}
          {(side.state === 'unknown' || side.certainty === 'inferred') && <CertaintyBadge side={side} />}
          {version.current && side.state === 'present' && (
            <Badge tone="success">{t('files.current', { ns: 'find' })}</Badge>
          )}
          <span className="flex-1" />
          <LineCounts lines={version.lines} />
        </span>
        <span className="flex items-center gap-3 text-muted text-xs">
          <span className="truncate">{placeOf(version)}</span>
          {origin === 'turn' && turn && <AgentBadge source={turn.source} />}
          <Time atMs={version.atMs} className="ml-auto shrink-0 tabular-nums" />
        </span>
        {lastReturn && (
          <span
            title={returns.map((each) => `${formatMoment(each.atMs)}  ${causeOf(each)} (${placeOf(each)})`).join('\n')}
            className="flex items-center gap-1 text-muted text-xs"
          >
            <CornerDownRight className="size-3" />
            <span className="truncate">
              {t('files.returned', {
                ns: 'find',
                count: returns.length,
                cause: causeOf(lastReturn),
                place: placeOf(lastReturn),
              })}
            </span>
          </span>
        )}
      </span>
    </Link>
  );
}
