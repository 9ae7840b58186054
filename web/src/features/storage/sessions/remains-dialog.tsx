import { useQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { lazy, type ReactNode, Suspense, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { type CopyQuery, type DeletedSession, getBreakdown } from '../../../../../shared/api/storage.ts';
import { sessionCheckpointsQuery } from '../../../lib/common-queries.ts';
import { formatBytes, promptLine, titleOf } from '../../../lib/format.ts';
import { toCheckpoint, toSession } from '../../../lib/links.ts';
import { queryFor } from '../../../lib/query.ts';
import { Button, buttonClass } from '../../../ui/controls/button.tsx';
import { Time } from '../../../ui/facts/time.tsx';
import { Loaded } from '../../../ui/feedback/states.tsx';
import { Dialog } from '../../../ui/layers/dialog.tsx';
import { Card } from '../../../ui/layout/page.tsx';
import { MEASURED } from '../queries.ts';
import { toStorage } from '../storage-search.ts';
import { usePartName } from '../usage/use-part-name.ts';

const CopyDialog = lazy(async () => ({ default: (await import('./copy-dialog.tsx')).CopyDialog }));

const ROW = 'flex min-h-9 items-center gap-3 px-3';

function Prompts({ sessionId }: { sessionId: string }): ReactNode {
  const { t } = useTranslation(['storage', 'common']);
  return (
    <Loaded query={useQuery(sessionCheckpointsQuery(sessionId))}>
      {(turns) => (
        <Card>
          {turns.length === 0 && <p className={`${ROW} text-muted`}>{t('deleted.noPrompts')}</p>}
          {turns.map((turn) => (
            <Link key={turn.id} {...toCheckpoint(turn)} className={`${ROW} hover:bg-canvas`}>
              <span className="flex-1 truncate">{promptLine(turn.prompt)}</span>
              {turn.fileCount > 0 && (
                <span className="text-xs">{t('common:count.files', { count: turn.fileCount })}</span>
              )}
              <Time atMs={turn.startedAtMs} className="text-muted text-xs" />
            </Link>
          ))}
        </Card>
      )}
    </Loaded>
  );
}

function StoredData({ session }: { session: DeletedSession }): ReactNode {
  const { t } = useTranslation('storage');
  const nameOf = usePartName();
  const [copy, setCopy] = useState<CopyQuery>();
  const parts = useQuery(queryFor(getBreakdown, { query: { ...session.place, limit: 500 } }, MEASURED));
  return (
    <Loaded query={parts}>
      {({ items }) => (
        <Card>
          {items.length === 0 && <p className={`${ROW} text-muted`}>{t('breakdown.nothing')}</p>}
          {items.map((part) => (
            <div key={part.key} className={ROW}>
              <span className="flex-1 truncate">{nameOf(part)}</span>
              {part.kind === 'file' && (
                <Link {...toStorage(part.opens)} className="link text-xs">
                  {t('breakdown.versions', { count: part.fileCount })}
                </Link>
              )}
              {part.viewable && (
                <Button size="sm" onClick={() => setCopy({ session: session.id, file: part.key })}>
                  {t('copy.view')}
                </Button>
              )}
              <span className="w-16 text-right tabular-nums">{formatBytes(part.sizeBytes)}</span>
            </div>
          ))}
          <Suspense>{copy && <CopyDialog copy={copy} onClose={() => setCopy(undefined)} />}</Suspense>
        </Card>
      )}
    </Loaded>
  );
}

/** What can still be read of a deleted session. */
export function RemainsDialog({ session, onClose }: { session: DeletedSession; onClose(): void }): ReactNode {
  const { t } = useTranslation(['storage', 'common']);
  return (
    <Dialog
      title={titleOf(session)}
      description={session.deletedBecause && t(`common:deletedReasons.${session.deletedBecause}`)}
      onClose={onClose}
      footer={
        <Link {...toSession(session.id)} className={buttonClass()}>
          {t('openInHistory')}
        </Link>
      }
    >
      <h3 className="mb-1.5 font-medium text-xs">{t('deleted.stored')}</h3>
      <StoredData session={session} />
      <h3 className="mb-1.5 font-medium text-xs">{t('deleted.prompts')}</h3>
      <Prompts sessionId={session.id} />
    </Dialog>
  );
}
