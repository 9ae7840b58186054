import type { Conflict } from '../../../shared/api/restore.ts';
import type { Side } from '../../../shared/model.ts';
import { hasSameBytes } from '../../domain/sides.ts';
import type { Turn } from '../../domain/turn.ts';
import type { History } from '../history/history.ts';
import { linkTo } from '../history/views.ts';

/** How many turns are resolved to learn who changed a file, or what it last held. */
const MAX_LOOKS = 12;

/** The turns of every session that name a file, newest first. A turn that a fork inherited is listed once. */
export const turnsNaming = ({ turns }: History, path: string): Turn[] =>
  turns
    .naming([path])
    .filter((turn) => !turn.inherited)
    .reverse();

export async function* changesIn(
  { resolver }: History,
  turns: Turn[],
  path: string,
  how: 'cached' | 'read' = 'cached',
) {
  for (const turn of turns.slice(0, MAX_LOOKS)) {
    const file = (await resolver[how]([turn]))[0]?.files.get(path);
    if (file) yield { turn, file };
  }
}

/** The turn that left a file as `found`, after `sinceMs`. */
export async function whoChanged(
  history: History,
  { session }: Turn,
  path: string,
  { sinceMs, found }: { sinceMs: number; found: Side },
): Promise<Conflict | undefined> {
  const candidates = turnsNaming(history, path).filter(
    (other) =>
      other.status !== 'undone' &&
      // Another store's record of this same conversation is not another session.
      (other.sessionId === session.id || other.session.conversationId !== session.conversationId) &&
      other.endedAtMs > sinceMs,
  );
  for await (const { turn, file } of changesIn(history, candidates, path)) {
    if (!hasSameBytes(file.after, found)) continue;
    return { cause: turn.sessionId === session.id ? 'later-turn' : 'other-session', turn: linkTo(turn) };
  }
  return undefined;
}

/** The newest content that any turn before `beforeMs` recorded for a file. */
export async function lastKnownContent(history: History, path: string, beforeMs: number): Promise<Side | undefined> {
  const earlier = turnsNaming(history, path).filter((turn) => turn.startedAtMs < beforeMs);
  // A version that only the workspace had may be gone since it was cached.
  for await (const { file } of changesIn(history, earlier, path, 'read')) {
    const side = [file.after, file.before].find(({ state }) => state === 'present');
    if (side?.state === 'present') return { ...side, certainty: 'inferred', reason: 'last-known-content' };
  }
  return undefined;
}
