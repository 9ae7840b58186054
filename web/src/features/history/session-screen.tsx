import { useQuery } from '@tanstack/react-query';
import { useNavigate, useParams, useSearch } from '@tanstack/react-router';
import { MessageSquareDashed, SquareTerminal } from 'lucide-react';
import { type ReactNode, useEffect } from 'react';
import { useTranslation } from 'react-i18next';
import type { SessionDetail } from '../../../../shared/api/history.ts';
import type { Checkpoint } from '../../../../shared/model.ts';
import { sessionCheckpointsQuery, sessionQuery } from '../../lib/common-queries.ts';
import { titleOf } from '../../lib/format.ts';
import { usePageTitle } from '../../lib/use-page-title.ts';
import { CopyButton } from '../../ui/controls/copy-button.tsx';
import { Notice } from '../../ui/feedback/notice.tsx';
import { EmptyState, Loaded } from '../../ui/feedback/states.tsx';
import { CheckpointPane } from './checkpoint-pane.tsx';
import { ForkLinks } from './fork-links.tsx';
import { SessionHeader } from './session-header.tsx';
import type { SessionSlots } from './slots.ts';
import { matchesFilter } from './status-filter.ts';
import { Timeline } from './timeline.tsx';
import { TimelineFilter } from './timeline-filter.tsx';
import { newestChange } from './timeline-rows.ts';

const from = '/sessions/$sessionId';

interface SessionViewProps {
  session: SessionDetail;
  turns: Checkpoint[];
  slots: SessionSlots;
}

function SessionView({ session, turns, slots }: SessionViewProps): ReactNode {
  const { t } = useTranslation('history');
  const navigate = useNavigate({ from });
  const checkpoint = useSearch({ from, select: (search) => search.checkpoint });
  const status = useSearch({ from, select: (search) => search.status });
  const selectedId =
    checkpoint ?? (newestChange(turns.filter((turn) => matchesFilter(turn, status))) ?? turns.at(-1))?.id;
  usePageTitle(titleOf(session));

  // Once in the address, the selection holds still when a newer turn arrives.
  useEffect(() => {
    if (!checkpoint && selectedId) {
      void navigate({ search: (search) => ({ ...search, checkpoint: selectedId }), replace: true });
    }
  }, [checkpoint, selectedId, navigate]);

  return (
    <>
      {slots.aboveSession(session)}
      <div className="panes">
        <div className="list-pane sm:w-72 xl:w-84">
          <SessionHeader session={session} actions={slots.besideTitle(session)} />
          <div className="flex h-9 shrink-0 items-center gap-0.5 border-y px-2">
            <TimelineFilter turns={turns} filter={status} />
            <span className="flex-1" />
            {slots.besideFilter(session)}
            {session.resumeCommand && (
              <CopyButton text={session.resumeCommand} icon={SquareTerminal} label={t('session.copyResume')} />
            )}
          </div>
          {session.changedCount === 0 && session.commandCount > 0 && !turns.some(({ cleaned }) => cleaned) && (
            <Notice banner>{t('turn.shellOnly', { count: session.commandCount })}</Notice>
          )}
          <Timeline
            session={session}
            turns={turns}
            filter={status}
            selectedId={selectedId}
            belowTurn={(turn) => (
              <>
                <ForkLinks session={session} checkpointId={turn.id} />
                {slots.belowTurn(turn, session)}
              </>
            )}
          />
        </div>
        {selectedId ? (
          <CheckpointPane checkpointId={selectedId} session={session} slots={slots} />
        ) : (
          <EmptyState icon={MessageSquareDashed} title={t('session.nothingToShow')}>
            {t(session.state === 'deleted' ? 'session.nothingToShowDeleted' : 'session.nothingToShowHint')}
          </EmptyState>
        )}
      </div>
    </>
  );
}

export function SessionScreen({ slots }: { slots: SessionSlots }): ReactNode {
  const sessionId = useParams({ from, select: (params) => params.sessionId });
  const session = useQuery(sessionQuery(sessionId));
  const turns = useQuery(sessionCheckpointsQuery(sessionId));
  return (
    <Loaded query={session}>
      {(session) => (
        <Loaded query={turns}>
          {(turns) => <SessionView key={session.id} session={session} turns={turns} slots={slots} />}
        </Loaded>
      )}
    </Loaded>
  );
}
