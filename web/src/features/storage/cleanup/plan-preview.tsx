import { ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import type { Plan } from '../../../../../shared/api/plans.ts';
import { groupSkipped, groupSteps, losingSources, type StepGroup } from '../../../../../shared/cleanup-groups.ts';
import { KeepReason } from '../../../../../shared/reasons.ts';
import { useSources } from '../../../lib/common-queries.ts';
import { formatBytes, titleOf } from '../../../lib/format.ts';
import { localText } from '../../../lib/language.ts';
import { useShortPath } from '../../../lib/use-short-path.ts';
import { Badge } from '../../../ui/feedback/badge.tsx';
import { Notice } from '../../../ui/feedback/notice.tsx';
import { Card } from '../../../ui/layout/page.tsx';

const SHOWN_ROWS = 100;
const SHOWN_PATHS = 30;

/** What each agent's own rewind loses, in its adapter's words. */
export function RewindLoss({ sources }: { sources: string[] }): ReactNode {
  const { t } = useTranslation('storage');
  const losing = useSources().filter(({ source }) => sources.includes(source));
  if (losing.length === 0) return null;
  return (
    <Notice tone="warn" title={t('clean.loses')}>
      {losing.map(({ source, label, cleanupWarning }) => (
        <p key={source} className="mt-0.5">
          {losing.length > 1 && <span className="mr-1.5 font-semibold">{label}</span>}
          {localText(cleanupWarning)}
        </p>
      ))}
    </Notice>
  );
}

function More({ count }: { count: number }): ReactNode {
  const { t } = useTranslation('storage');
  return count > 0 && <p className="px-3 py-1.5 text-muted text-xs">{t('andMore', { count })}</p>;
}

function GroupRow({ group: { sessionId, title = '', note, sizeBytes, paths } }: { group: StepGroup }): ReactNode {
  const { t } = useTranslation('storage');
  const short = useShortPath();
  const [open, setOpen] = useState(false);
  const unowned = note ? localText(note) : title || t('clean.cleanedData');
  return (
    <details className="group" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary className="flex items-center gap-2 px-3 py-1.5 hover:bg-canvas">
        <ChevronRight className="text-faint group-open:rotate-90" />
        <span className="flex-1 truncate">{sessionId ? titleOf({ title }) : unowned}</span>
        <span className="tabular-nums">{formatBytes(sizeBytes)}</span>
      </summary>
      {open && (
        <div className="pb-1.5 pl-5.5">
          {paths.slice(0, SHOWN_PATHS).map((path) => (
            <p key={path} className="wrap-anywhere px-3 font-mono text-2xs text-muted">
              {short(path)}
            </p>
          ))}
          <More count={paths.length - SHOWN_PATHS} />
        </div>
      )}
    </details>
  );
}

function SkippedRow({
  item: { reason, sessionId, title = '', note, path },
}: {
  item: Plan['skipped'][number];
}): ReactNode {
  const { t } = useTranslation('storage');
  const short = useShortPath();
  const kept = KeepReason.catch('changed').parse(reason);
  return (
    <div className="flex items-start gap-3 px-3 py-1.5">
      <div className="min-w-0 flex-1">
        <div className="truncate">{sessionId ? titleOf({ title }) : short(path ?? '') || t('clean.otherData')}</div>
        <div className="wrap-anywhere text-muted text-xs">{note ? localText(note) : t(`keptHints.${kept}`)}</div>
      </div>
      <Badge className="mt-px">{t(`kept.${kept}`)}</Badge>
    </div>
  );
}

export function PlanPreview({ plan }: { plan: Plan }): ReactNode {
  const { t } = useTranslation('storage');
  const [groups, skipped] = [groupSteps(plan), groupSkipped(plan)];
  const count = plan.cleanup?.lastCopyCount ?? 0;
  return (
    <>
      <RewindLoss sources={losingSources(plan)} />
      {count > 0 && <Notice tone="warn">{t('clean.lastCopies', { count })}</Notice>}
      {groups.length > 0 && (
        <section aria-label={t(plan.final ? 'clean.goesForGood' : 'clean.goes')} className="space-y-1.5">
          <h3 className="font-medium text-xs">{t(plan.final ? 'clean.goesForGood' : 'clean.goes')}</h3>
          <Card>
            {groups.slice(0, SHOWN_ROWS).map((group) => (
              <GroupRow key={group.key} group={group} />
            ))}
            <More count={groups.length - SHOWN_ROWS} />
          </Card>
        </section>
      )}
      {skipped.length > 0 && (
        <section aria-label={t('clean.stays')} className="space-y-1.5">
          <h3 className="font-medium text-xs">{t('clean.stays')}</h3>
          <Card>
            {skipped.slice(0, SHOWN_ROWS).map((item) => (
              <SkippedRow key={item.key} item={item} />
            ))}
            <More count={skipped.length - SHOWN_ROWS} />
          </Card>
        </section>
      )}
    </>
  );
}
