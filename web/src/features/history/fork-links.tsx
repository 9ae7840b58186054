import { Link } from '@tanstack/react-router';
import { GitFork } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { SessionDetail } from '../../../../shared/api/history.ts';
import { titleOf } from '../../lib/format.ts';
import { toSession } from '../../lib/links.ts';
import { useShortPath } from '../../lib/use-short-path.ts';

/** The sessions that go on from this turn. */
export function ForkLinks({ session, checkpointId }: { session: SessionDetail; checkpointId: string }): ReactNode {
  const { t } = useTranslation('history');
  const shortPath = useShortPath();
  return session.forks
    .filter((fork) => fork.checkpointId === checkpointId)
    .map((fork) => (
      <p key={fork.id} className="flex items-center gap-1.5 py-0.5 pr-2.5 text-muted text-xs">
        <GitFork className="size-3" />
        <span className="shrink-0">{t('timeline.continuedIn')}</span>
        <Link {...toSession(fork.id)} title={titleOf(fork)} className="link truncate">
          {fork.workspace && fork.workspace !== session.workspace ? shortPath(fork.workspace) : titleOf(fork)}
        </Link>
      </p>
    ));
}
