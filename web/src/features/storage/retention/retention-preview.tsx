import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import clsx from 'clsx';
import { ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import {
  goingCount,
  isGoing,
  previewRetention,
  previewSessionRetention,
  type RetentionPolicy,
  type SessionVerdicts,
  Verdict,
  type VerdictCounts,
} from '../../../../../shared/api/retention.ts';
import { useSource } from '../../../lib/common-queries.ts';
import { formatBytes, formatNumber, promptLine, titleOf } from '../../../lib/format.ts';
import { localText } from '../../../lib/language.ts';
import { toCheckpoint } from '../../../lib/links.ts';
import { allItemsFor, queryFor } from '../../../lib/query.ts';
import { AgentBadge } from '../../../ui/facts/agent-badge.tsx';
import { Time } from '../../../ui/facts/time.tsx';
import { Badge } from '../../../ui/feedback/badge.tsx';
import { Loaded } from '../../../ui/feedback/states.tsx';
import { Card } from '../../../ui/layout/page.tsx';
import { RewindLoss } from '../cleanup/plan-preview.tsx';
import { MEASURED } from '../queries.ts';
import { ShowMore } from '../sessions/session-cells.tsx';
import { toStorage } from '../storage-search.ts';
import { useGrowingLimit } from '../use-growing-limit.ts';

function VerdictBadge({ verdict, count }: { verdict: Verdict; count?: number }): ReactNode {
  const { t } = useTranslation('storage');
  return (
    <Badge tone={isGoing(verdict) ? 'warn' : verdict === 'pinned' ? 'accent' : 'neutral'}>
      {t(`verdicts.${verdict}`)}
      {count !== undefined && <span className="font-semibold tabular-nums">{formatNumber(count)}</span>}
    </Badge>
  );
}

function VerdictBadges({ counts }: { counts: VerdictCounts }): ReactNode {
  return Verdict.options.map(
    (verdict) => counts[verdict] && <VerdictBadge key={verdict} verdict={verdict} count={counts[verdict]} />,
  );
}

function SessionTurns({ sessionId, policy }: { sessionId: string; policy: RetentionPolicy }): ReactNode {
  const turns = useQuery({
    ...allItemsFor(previewSessionRetention, { params: { id: sessionId }, body: { policy } }, MEASURED),
    placeholderData: keepPreviousData,
  });
  return (
    <Loaded query={turns}>
      {(items) => (
        <div className="max-h-80 overflow-y-auto border-t bg-canvas py-1">
          {items.map(({ id, number, prompt, startedAtMs, verdict }) => (
            <Link
              key={id}
              {...toCheckpoint({ id, sessionId })}
              className="flex items-center gap-3 py-1 pr-3 pl-8.5 hover:bg-subtle"
            >
              <span className="w-8 text-muted text-xs tabular-nums">#{number}</span>
              <span className="flex-1 truncate">{promptLine(prompt)}</span>
              <Time atMs={startedAtMs} className="text-muted text-xs" />
              <span className="flex w-32 justify-end">
                <VerdictBadge verdict={verdict} />
              </span>
            </Link>
          ))}
        </div>
      )}
    </Loaded>
  );
}

function SessionRow({ session, policy }: { session: SessionVerdicts; policy: RetentionPolicy }): ReactNode {
  const [open, setOpen] = useState(false);
  const whyNot = useSource(session.source)?.unsupported.retention;
  return (
    <details className="group" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary className="flex h-9 items-center gap-2 px-3 hover:bg-canvas">
        <ChevronRight className="text-faint group-open:rotate-90" />
        <span className="truncate">{titleOf(session)}</span>
        <span className="mr-auto flex shrink-0">
          <AgentBadge source={session.source} />
        </span>
        <VerdictBadges counts={session.counts} />
      </summary>
      {whyNot && <p className="px-8.5 pb-2 text-muted text-xs">{localText(whyNot)}</p>}
      {open && <SessionTurns sessionId={session.id} policy={policy} />}
    </details>
  );
}

export function RetentionPreview({ policy, bySession }: { policy: RetentionPolicy; bySession: boolean }): ReactNode {
  const { t } = useTranslation('storage');
  const { limit, canGrow, grow } = useGrowingLimit(10);
  const preview = useQuery({
    ...queryFor(previewRetention, { query: { limit }, body: { policy } }, MEASURED),
    placeholderData: keepPreviousData,
  });
  // The bytes take longer than the verdicts, so they are asked for apart, and afterwards.
  const measured = useQuery({
    ...queryFor(previewRetention, { query: { limit: 1 }, body: { policy, measure: true } }, { topics: ['operations'] }),
    enabled: bySession && !preview.isFetching,
  });
  const freedBytes = measured.data?.freedBytes ?? undefined;
  const freed = freedBytes === undefined ? t('measuring') : t('retention.frees', { size: formatBytes(freedBytes) });
  return (
    <Loaded query={preview}>
      {({ counts, losingSources, items, nextCursor }) => (
        <section
          aria-label={t('retention.preview')}
          aria-busy={preview.isPlaceholderData}
          className={clsx('space-y-3 pt-3', preview.isPlaceholderData && 'animate-pulse')}
        >
          <div className="flex items-baseline gap-2">
            <h3 className="font-medium">{t('retention.goes', { count: goingCount(counts) })}</h3>
            <span className="flex-1 text-muted">
              {bySession && goingCount(counts) > 0 && !measured.isError && freed}
            </span>
            {!bySession && (
              <Link {...toStorage({ view: 'retention' })} className="link text-xs">
                {t('retention.bySession')}
              </Link>
            )}
          </div>
          <div className="flex flex-wrap gap-1.5">
            <VerdictBadges counts={counts} />
          </div>
          <RewindLoss sources={losingSources} />
          {bySession && items.length > 0 && (
            <>
              <Card>
                {items.map((session) => (
                  <SessionRow key={session.id} session={session} policy={policy} />
                ))}
              </Card>
              <ShowMore shown={canGrow && nextCursor !== null} busy={preview.isFetching} onClick={grow} />
            </>
          )}
        </section>
      )}
    </Loaded>
  );
}
