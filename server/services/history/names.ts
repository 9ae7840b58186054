import type { Named, NameQuery } from '../../../shared/api/workspace.ts';
import { RewindowError } from '../../../shared/errors.ts';
import { nearMatches } from '../../domain/near-matches.ts';
import type { History } from './history.ts';

interface Candidate extends Named {
  nativeId: string;
  label: string;
}

const SHORTEST_START = 4;
const MOST_TURNS = 5000;

function candidatesFor({ turns, sessions }: History, start: string, kind: NameQuery['kind']): Candidate[] {
  const seen = new Set<string>();
  const ofTurns = (kind === 'session' ? [] : turns.startingWith(start, MOST_TURNS))
    // The agent's id of a turn stands for its original, in the first store that has it.
    .filter(({ id, nativeId }) => id.startsWith(start) || (!seen.has(nativeId) && seen.add(nativeId)))
    .map(
      ({ id, nativeId, number, prompt }): Candidate => ({
        kind: 'checkpoint',
        id,
        nativeId,
        label: `#${number} ${prompt}`,
      }),
    );
  const ofSessions = sessions
    .startingWith(start)
    .map(({ id, nativeId, title }): Candidate => ({ kind: 'session', id, nativeId, label: `session ${title}` }));
  return [...(kind === 'checkpoint' ? [] : ofSessions), ...ofTurns];
}

function lastTurn({ workspaces }: History, { name, kind, folder }: NameQuery, back: number): Named {
  if (folder === undefined) throw new RewindowError('bad_request', `"${name}" needs a folder.`);
  const { path } = workspaces.holding(folder);
  const [turn] = workspaces.turnsIn(path, {}, { offset: back, limit: 1 });
  if (!turn) throw new RewindowError('not_found', `${path} has no turn that "${name}" could stand for.`);
  return kind === 'session' ? { kind, id: turn.sessionId } : { kind: 'checkpoint', id: turn.id };
}

const describe = ({ id, label }: Candidate): string => `${id} (${label.slice(0, 50).trim()})`;

/** What a name typed on the command line stands for. */
export function resolveName(history: History, query: NameQuery): Named {
  const { name, kind } = query;
  const last = /^last(?:~(\d{1,9}))?$/.exec(name);
  if (last) return lastTurn(history, query, Number(last[1] ?? 0));
  const matches = candidatesFor(history, name, kind);
  const whole = matches.filter(({ id, nativeId }) => id === name || nativeId === name);
  // Some agents name a turn after its session, so the start of that name is the session's.
  const sessions = matches.filter((match) => match.kind === 'session');
  const isOneSession =
    sessions.length === 1 && matches.every(({ nativeId }) => nativeId.startsWith(sessions[0]?.nativeId ?? ''));
  const [only, ...others] = whole.length > 0 ? whole : isOneSession ? sessions : matches;
  if (only && others.length === 0 && (whole.length > 0 || name.length >= SHORTEST_START))
    return { kind: only.kind, id: only.id };
  if (only) {
    const listed = [only, ...others].slice(0, 5).map(describe).join(', ');
    throw new RewindowError(
      'bad_request',
      `"${name}" is too short to tell. It may be ${listed}${others.length > 4 ? ', …' : '.'}`,
    );
  }
  const [other] = kind ? candidatesFor(history, name, undefined) : [];
  if (other)
    throw new RewindowError(
      'not_found',
      `${describe(other)} is a ${other.kind}, and this needs a ${kind}. "rewindow list" shows both.`,
    );
  const close = candidatesFor(history, name.slice(0, 2), kind);
  const byName = new Map(
    [...(close.length > 0 ? close : candidatesFor(history, '', kind))].flatMap((each) => [
      [each.id, each] as const,
      [each.nativeId, each] as const,
    ]),
  );
  const near = nearMatches(name, [...byName.keys()], (id) => describe(byName.get(id) as Candidate));
  throw new RewindowError('not_found', `No ${kind ?? 'checkpoint or session'} has the id "${name}".${near}`);
}
