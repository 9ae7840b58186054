import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { useNavigate, useSearch } from '@tanstack/react-router';
import clsx from 'clsx';
import { FileClock, FileX, MessageSquare, SquareTerminal } from 'lucide-react';
import { Fragment, type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import type { CheckpointDetail } from '../../../../shared/api/history.ts';
import { fileKey } from '../../../../shared/file-key.ts';
import { isSureGap, type Session } from '../../../../shared/model.ts';
import { checkpointQuery } from '../../lib/common-queries.ts';
import { toFileHistory } from '../../lib/links.ts';
import { IconButton } from '../../ui/controls/button.tsx';
import { fileToShow } from '../../ui/diff/change-facts.ts';
import { ChangesView } from '../../ui/diff/changes-view.tsx';
import { GapsNotice } from '../../ui/feedback/gaps-notice.tsx';
import { EmptyState, Loaded } from '../../ui/feedback/states.tsx';
import { CheckpointHeader, CommandList } from './checkpoint-header.tsx';
import type { SessionSlots } from './slots.ts';

function NoFiles({ turn: { commands, status, changesUnknown } }: { turn: CheckpointDetail }): ReactNode {
  const { t } = useTranslation('history');
  if (!changesUnknown && commands.length === 0) {
    return (
      <EmptyState icon={MessageSquare} title={t(status === 'open' ? 'turn.noChangesYet' : 'turn.changedNothing')} />
    );
  }
  return (
    <div className="min-h-0 flex-1 overflow-y-auto px-6 pb-10">
      <EmptyState
        icon={changesUnknown ? FileX : SquareTerminal}
        title={changesUnknown ? t('turn.changesUnknown') : t('turn.shellOnly', { count: commands.length })}
      >
        {t(changesUnknown ? 'turn.changesUnknownHint' : 'turn.shellOnlyHint')}
      </EmptyState>
      <div className="mx-auto -mt-4 max-w-xl">
        <CommandList commands={commands} />
      </div>
    </div>
  );
}

interface CheckpointPaneProps {
  checkpointId: string;
  session: Session;
  slots: SessionSlots;
}

export function CheckpointPane({ checkpointId, session, slots }: CheckpointPaneProps): ReactNode {
  const { t } = useTranslation('history');
  const navigate = useNavigate({ from: '/sessions/$sessionId' });
  const chosenKey = useSearch({ from: '/sessions/$sessionId', select: ({ file }) => file });
  // The turn that was on show stays until the next has come, so that stepping through turns does not flash.
  const query = useQuery({ ...checkpointQuery(checkpointId, session.id), placeholderData: keepPreviousData });
  // The file that a turn opened on stays, whatever else its agent goes on to change.
  const [opened, setOpened] = useState<{ turnId: string; key: string }>();
  const first = query.data && fileToShow(query.data.files);
  if (query.data && first && opened?.turnId !== query.data.id)
    setOpened({ turnId: query.data.id, key: fileKey(first.path) });
  const selectedKey = chosenKey ?? opened?.key;
  return (
    <section
      aria-label={t('turn.label')}
      aria-busy={query.isPlaceholderData}
      inert={query.isPlaceholderData}
      className={clsx(
        'flex min-h-0 min-w-0 flex-1 flex-col',
        query.isPlaceholderData && 'opacity-50 transition-opacity delay-200',
      )}
    >
      <Loaded query={query}>
        {(turn) => (
          <>
            <Fragment key={turn.id}>
              <CheckpointHeader
                turn={turn}
                actions={slots.turnActions(turn, session, fileToShow(turn.files, selectedKey)?.path)}
              />
              {slots.aboveFiles(turn)}
            </Fragment>
            {turn.files.length > 0 && <GapsNotice banner gaps={turn.gaps.filter(isSureGap)} />}
            {turn.files.length === 0 && <NoFiles turn={turn} />}
            {turn.files.length > 0 && (
              <ChangesView
                files={turn.files}
                selectedKey={selectedKey}
                onSelect={(file) => navigate({ search: (search) => ({ ...search, file }), replace: true })}
                actions={({ path }) => (
                  <IconButton
                    icon={FileClock}
                    label={t('turn.fileHistory')}
                    onClick={() => navigate(toFileHistory(path))}
                  />
                )}
                sideActions={(file, side) => file[side].state === 'present' && slots.sideActions(turn, file.path, side)}
              />
            )}
          </>
        )}
      </Loaded>
    </section>
  );
}
