import type { ListedCheckpoint } from '../../../shared/api/history.ts';
import type { TurnLink } from '../../../shared/api/restore.ts';
import type { Checkpoint } from '../../../shared/model.ts';
import { storableText } from '../../db/turn-row.ts';
import type { Turn } from '../../domain/turn.ts';

const LINK_PROMPT_CHARS = 200;

export function checkpointOf(turn: Turn): Checkpoint {
  const { id, nativeId, sessionId, number, parentId, prompt, status, abandoned, inherited, cleaned, incomplete } = turn;
  const { startedAtMs, endedAtMs, fileCount, lines, marks, expiresAtMs, expiresInTurns } = turn;
  return {
    ...{ id, nativeId, sessionId, number, parentId, prompt, status, abandoned, inherited, cleaned, incomplete },
    ...{ startedAtMs, endedAtMs, fileCount, lines, marks, expiresAtMs, expiresInTurns },
    pinned: turn.pinned || turn.flagged,
    pinnedBy: turn.pinned ? 'rewindow' : turn.flagged ? 'agent' : null,
    changesUnknown: fileCount === 0 && (cleaned || turn.unrecorded),
    snapshotted: turn.isSnapshotted,
    commandCount: turn.commands.length,
  };
}

export function listedCheckpointOf(turn: Turn): ListedCheckpoint {
  const { id, title, source, workspace } = turn.session;
  return { ...checkpointOf(turn), session: { id, title, source, workspace } };
}

export function linkTo({ id, sessionId, number, prompt, session }: Turn): TurnLink {
  const start = storableText(prompt, LINK_PROMPT_CHARS);
  return { checkpointId: id, sessionId, number, prompt: start, sessionTitle: session.title };
}
