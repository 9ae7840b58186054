import { Link } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import type { TurnLink } from '../../../../shared/api/restore.ts';
import { promptLine } from '../../lib/format.ts';
import { toCheckpoint } from '../../lib/links.ts';

/** Leads to the turn that is in the way. */
export function TurnAnchor({ turn, path }: { turn: TurnLink | undefined; path?: string }): ReactNode {
  if (!turn) return null;
  return (
    <Link
      {...toCheckpoint({ id: turn.checkpointId, sessionId: turn.sessionId }, path)}
      className="block w-fit max-w-full truncate underline underline-offset-2"
    >
      #{turn.number} {promptLine(turn.prompt)}
    </Link>
  );
}
