import { useQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { CircleCheck, Pin } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { type ExpiringSession, listExpiring, PINNING } from '../../../../shared/api/pins.ts';
import { HISTORY } from '../../lib/common-queries.ts';
import { allItemsFor } from '../../lib/query.ts';
import { usePlanProgress } from '../../lib/server-events.ts';
import { Button, buttonClass } from '../../ui/controls/button.tsx';
import { Expiry } from '../../ui/facts/expiry.tsx';
import { ProgressBar } from '../../ui/feedback/progress-bar.tsx';
import { Loaded } from '../../ui/feedback/states.tsx';
import { Card, Section } from '../../ui/layout/page.tsx';
import { usePinning } from '../../ui/pins/pinning.tsx';
import { SessionLine } from './session-line.tsx';

const FIRST_ROWS = 6;
const MORE_ROWS = 100;

function ExpiringRow({ session }: { session: ExpiringSession }): ReactNode {
  const { t } = useTranslation(['operations', 'common']);
  const pinning = usePinning();
  return (
    <div className="flex items-center gap-x-4 gap-y-1 px-4 py-2 max-sm:flex-wrap">
      <SessionLine session={session} />
      <span className="flex shrink-0 text-xs">
        <Expiry of={session} />
      </span>
      <span className="w-22 shrink-0 text-right text-muted text-xs tabular-nums">
        {t('common:count.checkpoints', { count: session.checkpointCount })}
      </span>
      <Button size="sm" busy={pinning.busy} onClick={() => pinning.pin({ expiring: [session.id] })}>
        {t('pin.action')}
      </Button>
      {pinning.dialog}
    </div>
  );
}

export function ExpiringSection(): ReactNode {
  const { t } = useTranslation(['operations', 'common']);
  const query = useQuery(allItemsFor(listExpiring, {}, HISTORY));
  const pinning = usePinning();
  const progress = usePlanProgress(PINNING);
  const [shown, setShown] = useState(FIRST_ROWS);
  const count = query.data?.reduce((sum, session) => sum + session.checkpointCount, 0) ?? 0;
  const actions = (
    <>
      <Link to="/settings" hash="protection" className={buttonClass({ variant: 'ghost' })}>
        {t('expiring.rules')}
      </Link>
      {count > 0 && (
        <Button variant="primary" icon={Pin} busy={pinning.busy} onClick={() => pinning.pin({ expiring: 'all' })}>
          {t('expiring.pinAll', { count })}
        </Button>
      )}
    </>
  );
  return (
    <Section title={t('expiring.title')} description={t('expiring.hint')} actions={actions}>
      {pinning.busy && <ProgressBar label={t('expiring.copying')} progress={progress} />}
      <Loaded query={query}>
        {(sessions) => (
          <Card>
            {sessions.length === 0 && (
              <p className="flex items-center gap-2 px-4 py-3 text-muted">
                <CircleCheck className="text-added" />
                {t('expiring.none')}
              </p>
            )}
            {sessions.slice(0, shown).map((session) => (
              <ExpiringRow key={session.id} session={session} />
            ))}
            {sessions.length > shown && (
              <div className="px-2 py-1.5">
                <Button variant="ghost" size="sm" onClick={() => setShown(shown + MORE_ROWS)}>
                  {t('expiring.more', { count: sessions.length - shown })}
                </Button>
              </div>
            )}
          </Card>
        )}
      </Loaded>
      {pinning.dialog}
    </Section>
  );
}
