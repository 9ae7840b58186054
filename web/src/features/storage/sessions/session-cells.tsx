import { Pin } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import type { SessionUsage } from '../../../../../shared/api/storage.ts';
import { titleOf } from '../../../lib/format.ts';
import { useShortPath } from '../../../lib/use-short-path.ts';
import { Button } from '../../../ui/controls/button.tsx';
import { Checkbox } from '../../../ui/controls/toggles.tsx';
import { AgentBadge } from '../../../ui/facts/agent-badge.tsx';
import { Badge } from '../../../ui/feedback/badge.tsx';
import type { Column } from '../../../ui/layout/table.tsx';

/** A session's title, which is the child, over its store and workspace. */
export function SessionCell({ session, children }: { session: SessionUsage; children: ReactNode }): ReactNode {
  const { t } = useTranslation();
  const short = useShortPath();
  return (
    <>
      <div className="flex items-center gap-2">
        {children}
        {session.running && <Badge tone="success">{t('sessionStates.running')}</Badge>}
        {session.pinnedCount > 0 && (
          <Badge tone="accent" icon={Pin} title={t('nav.pinned')}>
            {session.pinnedCount}
          </Badge>
        )}
      </div>
      <div className="flex items-center gap-2 text-muted text-xs *:first:shrink-0">
        <AgentBadge source={session.source} />
        <span className="truncate">{short(session.workspace ?? '')}</span>
      </div>
    </>
  );
}

/** A column of checkboxes. Only rows that are on screen and can be cleaned count as chosen. */
export function useChosenSessions(rows: SessionUsage[]) {
  const { t } = useTranslation('storage');
  const [ticked, setTicked] = useState<ReadonlySet<string>>(new Set());
  const choosable = rows.filter(({ running }) => !running).map(({ id }) => id);
  const ids = choosable.filter((id) => ticked.has(id));
  const column: Column<SessionUsage> = {
    header: t('sessions.chooseAll'),
    control: (
      <Checkbox
        hideLabel
        label={t('sessions.chooseAll')}
        checked={ids.length > 0 && ids.length === choosable.length}
        onChange={(checked) => setTicked(new Set(checked ? choosable : []))}
      />
    ),
    cell: (row) => (
      <Checkbox
        hideLabel
        label={t('sessions.choose', { title: titleOf(row) })}
        disabled={row.running}
        checked={ticked.has(row.id) && !row.running}
        onChange={(checked) => setTicked(new Set(checked ? [...ids, row.id] : ids.filter((id) => id !== row.id)))}
      />
    ),
  };
  return { ids, column, clear: () => setTicked(new Set()) };
}

export function ShowMore({ shown, busy, onClick }: { shown: boolean; busy: boolean; onClick(): unknown }): ReactNode {
  const { t } = useTranslation();
  return (
    shown && (
      <Button className="w-full" variant="ghost" busy={busy} onClick={onClick}>
        {t('showMore')}
      </Button>
    )
  );
}
