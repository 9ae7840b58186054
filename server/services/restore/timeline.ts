import { eq } from 'drizzle-orm';
import type { TurnLink } from '../../../shared/api/restore.ts';
import type { FileChange } from '../../../shared/model.ts';
import type { CheckpointRow, SessionRow } from '../../db/index-schema.ts';
import { standings } from '../../db/state-schema.ts';
import { scannedTurnOf } from '../../db/turn-row.ts';
import type { TurnActivity } from '../../domain/effects/effects.ts';
import { mapPath } from '../../domain/recorded-path.ts';
import type { ChainTurn } from '../../domain/restore/chain.ts';
import { adapterFor } from '../../stores/registry.ts';
import type { Store } from '../../stores/store.ts';
import type { Core } from '../core.ts';

const LINK_PROMPT_CHARS = 200;

export interface Turn extends ChainTurn, TurnActivity {
  row: CheckpointRow;
  session: SessionRow;
  cleaned: boolean;
}

/** One session's turns, and the one among them that a request names. */
export interface Timeline {
  session: SessionRow;
  turns: Turn[];
  subject: Turn;
  /** Set where the agent keeps statuses in records of its own, and so has rules that a restore must follow. */
  ruledBy: Store | undefined;
}

export function linkTo({ row, session }: Pick<Turn, 'row' | 'session'>): TurnLink {
  const prompt = Buffer.from(row.prompt.slice(0, LINK_PROMPT_CHARS)).toString();
  return { checkpointId: row.id, sessionId: session.id, number: row.number, prompt, sessionTitle: session.title };
}

export const isReversible = ({ before, after }: FileChange): boolean =>
  before.state !== 'unknown' && after.state !== 'unknown';

/** The files of each turn are as last resolved. Pass those that will be written from to `readAgain`. */
export async function loadTimeline(core: Core, checkpointId: string): Promise<Timeline> {
  const { row: subjectRow, session } = core.checkpoints.locate(checkpointId);
  const rows = core.checkpoints.rowsOf(session.id);
  const store = core.sessions.storeOf(session);
  const ruledBy = adapterFor(session.source).records && !subjectRow.vaultOnly ? store : undefined;
  const local = core.state.select().from(standings).where(eq(standings.sessionId, session.id)).all();
  const localStandings = new Map(local.map(({ checkpointId: id, standing }) => [id, standing]));
  const subjectFiles = await core.resolver.readTurn(session, subjectRow);
  const others = rows.filter((row) => row.id !== checkpointId && row.fileCount > 0);
  const otherFiles = await core.resolver.cachedTurns(session, others);
  const filesById = new Map(others.map((row, position) => [row.id, otherFiles[position]]));

  function turnOf(row: CheckpointRow, files: FileChange[] = []): Turn {
    const scanned = scannedTurnOf(row);
    return {
      row,
      session,
      files,
      id: row.id,
      nativeId: scanned.nativeId,
      parentId: scanned.parentId,
      number: row.number,
      status: row.status,
      undoneFrom: (localStandings.get(row.id) ?? scanned).undoneFrom,
      abandoned: scanned.abandoned ?? false,
      cleaned: scanned.cleaned ?? false,
      paths: ruledBy ? scanned.paths.map((path) => mapPath(ruledBy.pathMap, path)) : files.map(({ path }) => path),
      binding: ruledBy !== undefined || files.some(isReversible),
      startedAtMs: row.startedAtMs,
      endedAtMs: scanned.endedAtMs || row.startedAtMs,
      commands: scanned.commands,
      outsideTools: scanned.outsideTools,
    };
  }

  const subject = turnOf(subjectRow, subjectFiles);
  const turns = rows.map((row) => (row.id === checkpointId ? subject : turnOf(row, filesById.get(row.id))));
  return { session, turns, subject, ruledBy };
}

/** A backup may have gone, or the workspace moved on, since a turn was last resolved. */
export async function readAgain(core: Core, { session, subject }: Timeline, turns: readonly Turn[]): Promise<void> {
  const stale = turns.filter((turn) => turn !== subject && turn.paths.length > 0);
  const rows = stale.map(({ row }) => row);
  const files = await core.resolver.readTurns(session, rows);
  for (const [position, turn] of stale.entries()) turn.files = files[position] ?? [];
}
