import { stat } from 'node:fs/promises';
import { and, eq } from 'drizzle-orm';
import type { RestorePreview } from '../../../shared/api/restore.ts';
import { RewindowError } from '../../../shared/errors.ts';
import { type SessionRow, sessions } from '../../db/index-schema.ts';
import { isNativePath, relativeInside } from '../../domain/recorded-path.ts';
import { refusalWords } from '../../domain/restore/words.ts';
import type { Core } from '../core.ts';
import { linkTo } from './timeline.ts';

export type Refusal = RestorePreview['refusals'][number];

type Place = Pick<SessionRow, 'id' | 'workspace'>;

const overlap = (a: string, b: string): boolean => relativeInside(a, b) !== null || relativeInside(b, a) !== null;

/** A turn under way in the workspace, in a folder above or below it, or where one of these files is. */
async function runningTurn(core: Core, session: Place, paths: string[]): Promise<Refusal | undefined> {
  const places = session.workspace === null ? paths : [session.workspace, ...paths];
  const running = core.index
    .select()
    .from(sessions)
    .where(and(eq(sessions.running, true), eq(sessions.visible, true)))
    .all();
  for (const other of running) {
    const { workspace, entry } = other;
    const store = core.sessions.storeOf(other);
    const isHere = other.id === session.id || (workspace !== null && places.some((place) => overlap(workspace, place)));
    if (!store || entry === null || !isHere) continue;
    if (!(await core.pool.tasks('indexing').midTurn(store, JSON.parse(entry), core.now()))) continue;
    const row = core.checkpoints.rowsOf(other.id).at(-1);
    return { code: 'running', turn: row && linkTo({ row, session: other }) };
  }
  return undefined;
}

export async function refuseWhileRunning(core: Core, session: Place, paths: string[]): Promise<void> {
  const running = await runningTurn(core, session, paths);
  if (running) throw new RewindowError('plan_blocked', refusalWords(running.code, running.turn));
}

/** Why nothing can be written to a session's workspace just now. */
export async function workspaceRefusal(core: Core, session: SessionRow, paths: string[]): Promise<Refusal | undefined> {
  const { workspace } = session;
  if (workspace !== null) {
    if (!isNativePath(workspace)) return { code: 'foreign-path' };
    const folder = await stat(workspace).catch(() => undefined);
    if (!folder?.isDirectory()) return { code: 'workspace-gone' };
  }
  return runningTurn(core, session, paths);
}
