import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import type { Pin } from '../../../../shared/api/pins.ts';
import { titleOf } from '../../lib/format.ts';
import { toSession } from '../../lib/links.ts';
import { useShortPath } from '../../lib/use-short-path.ts';
import { AgentBadge } from '../../ui/facts/agent-badge.tsx';

export function SessionLine({ session }: { session: Pin['session'] }): ReactNode {
  const shortPath = useShortPath();
  return (
    <div className="flex min-w-0 flex-1 items-center gap-x-3 max-sm:basis-full max-sm:flex-wrap">
      <Link {...toSession(session.id)} className="truncate rounded font-medium hover:underline">
        {titleOf(session)}
      </Link>
      {session.workspace && (
        <span className="shrink-3 truncate text-muted text-xs">{shortPath(session.workspace)}</span>
      )}
      <span className="flex shrink-0">
        <AgentBadge source={session.source} />
      </span>
    </div>
  );
}
