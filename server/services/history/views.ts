import type { Checkpoint } from '../../../shared/model.ts';
import type { CheckpointRow, SessionRow } from '../../db/index-schema.ts';
import { scannedTurnOf } from '../../db/turn-row.ts';
import { checkpointIdOf } from '../../domain/ids.ts';

export type ExpiryOfSession = Pick<
  SessionRow,
  'expiresAtMs' | 'turnAgeMs' | 'keepsLast' | 'countsOnlyChanges' | 'checkpointCount' | 'changedCount'
>;

export function checkpointOf(row: CheckpointRow, session: ExpiryOfSession): Checkpoint {
  const turn = scannedTurnOf(row);
  const cleaned = turn.cleaned ?? false;
  const gone = cleaned || row.vaultOnly;
  const deadlines = [
    session.expiresAtMs,
    session.turnAgeMs === null ? null : row.startedAtMs + session.turnAgeMs,
  ].filter((atMs) => atMs !== null);
  const laterTurns = session.countsOnlyChanges
    ? Math.max(0, session.changedCount - row.changeNumber)
    : session.checkpointCount - row.number;
  return {
    id: row.id,
    nativeId: turn.nativeId,
    sessionId: row.sessionId,
    number: row.number,
    parentId: turn.parentId === null ? null : checkpointIdOf(row.sessionId, turn.parentId),
    prompt: row.prompt,
    status: row.status,
    pinned: row.storePinned || row.copied,
    copied: row.copied,
    abandoned: turn.abandoned ?? false,
    inherited: row.inherited,
    cleaned,
    changesUnknown: row.fileCount === 0 && Boolean(cleaned || turn.standIn || turn.unrecorded),
    startedAtMs: row.startedAtMs,
    endedAtMs: turn.endedAtMs || row.startedAtMs,
    commandCount: row.commandCount,
    fileCount: row.fileCount,
    lines: row.resolved ? { added: row.addedLines, deleted: row.deletedLines } : null,
    marks: turn.marks ?? [],
    expiresAtMs: gone || deadlines.length === 0 ? null : Math.min(...deadlines),
    // The agent's own pin flag shields a turn from its count limit.
    expiresInTurns:
      gone || row.storePinned || session.keepsLast === null ? null : Math.max(0, session.keepsLast - laterTurns),
  };
}
