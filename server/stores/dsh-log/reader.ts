import { LRUCache } from 'lru-cache';
import { turnNumberOf } from '../dsh/home.ts';
import type { LogPlace } from '../dsh/sessions.ts';
import { readTranscript, type TranscriptTurn } from '../dsh/transcript.ts';
import { Evidence, NEIGHBOURS } from '../evidence/evidence.ts';
import type { Action, Copies, TurnLog } from '../evidence/turn-log.ts';
import type { ScannedTurn, SessionEntry, SessionReader, Store } from '../store.ts';
import { actionsOf, type Reading } from './actions.ts';
import { type Call, type LoggedCalls, readCalls } from './calls.ts';
import { LastNewlines } from './last-newlines.ts';

const DELEGATING = new Set(['subagent', 'subagent_fork']);

interface WholeSession extends Omit<LoggedCalls, 'calls'> {
  workspace: string;
  turns: (Pick<TranscriptTurn, 'number' | 'startedAtMs' | 'endedAtMs'> & { calls: Call[] })[];
}

/** Each file that is opened asks anew, so the last few sessions are kept. */
const wholeSessions = new LRUCache<string, WholeSession>({ max: 2 });

/** A subagent's calls take the place of the call that started it. */
function withDelegated(own: Call[], delegated: Call[]): Call[] {
  if (delegated.length === 0) return own;
  const isShown = ({ name, fromMs, toMs }: Call) =>
    DELEGATING.has(name) && delegated.some((call) => call.fromMs > fromMs && call.toMs <= toMs);
  return [...own, ...delegated].filter((call) => !isShown(call)).sort((a, b) => a.fromMs - b.fromMs);
}

async function readWhole(place: LogPlace): Promise<WholeSession> {
  const { conversation, logs } = await readTranscript(place);
  const readable = logs.filter((log) => log.offset > 0);
  const [own = { calls: [], keepsShell: false, isNewer: false }, ...subagents] = readable.map(({ file }) =>
    readCalls(file, file !== place.log),
  );
  const delegated = subagents.flatMap(({ calls }) => calls);
  const byTurn = new Map<number, Call[]>(conversation.turns.map(({ number }) => [number, []]));
  for (const call of own.calls) byTurn.get(call.turn)?.push(call);
  const turns = conversation.turns.map(({ number, startedAtMs, endedAtMs }, at) => {
    const untilMs = conversation.turns[at + 1]?.startedAtMs ?? Infinity;
    const within = delegated.filter(({ fromMs }) => fromMs >= startedAtMs && fromMs < untilMs);
    return { number, startedAtMs, endedAtMs, calls: withDelegated(byTurn.get(number) ?? [], within) };
  });
  return { keepsShell: own.keepsShell, isNewer: own.isNewer, workspace: conversation.cwd ?? '/', turns };
}

/** DSH takes no copies, but its tools say when they found no file. */
function copiesIn(actions: Action[], path: string): Copies {
  const first = actions.find((action) => action.type === 'edit' && action.path === path);
  return first?.type === 'edit' && !first.bySubagent && first.load()?.created
    ? { atFirstChange: { state: 'absent' } }
    : {};
}

const pathsIn = (actions: Action[]): string[] =>
  actions.flatMap((action) => ((action.type === 'edit' || action.type === 'tool') && action.path) || []);

function turnLogsOf({ workspace, turns, isNewer }: WholeSession, reading: Reading): TurnLog[] {
  return turns.map(({ startedAtMs, endedAtMs, calls }, at): TurnLog => {
    const own = calls.flatMap((call) => actionsOf(call, reading));
    // A newer format may record writes in ways that are not known.
    const lost: Action = { type: 'lost', fromMs: startedAtMs, toMs: endedAtMs };
    const actions = isNewer ? [lost, ...own, lost] : own;
    return {
      ...{ workspace, startedAtMs, endedAtMs, nextPromptAtMs: turns[at + 1]?.startedAtMs },
      paths: [...new Set(pathsIn(actions))],
      actions: () => actions,
      copiesOf: (path) => copiesIn(actions, path),
    };
  });
}

/** Tells the shared evidence what the log's calls did. */
export async function openLog(store: Store, entry: SessionEntry<LogPlace>): Promise<SessionReader> {
  const key = `${entry.place.log} ${entry.fingerprint}`;
  const whole = wholeSessions.get(key) ?? (await readWhole(entry.place));
  if (whole.turns.length > 0) wholeSessions.set(key, whole);
  const newlines = new LastNewlines(
    store,
    whole.workspace,
    whole.turns.flatMap(({ calls }) => calls),
  );
  const logs = turnLogsOf(whole, {
    keepsShell: whole.keepsShell,
    joinerOf: (path, atMs) => newlines.joinerOf(path, atMs),
  });
  const logOf = ({ nativeId }: ScannedTurn) =>
    logs[whole.turns.findIndex(({ number }) => number === turnNumberOf(nativeId))];
  const evidence = new Evidence(store, {
    around(log) {
      const at = logs.indexOf(log);
      return {
        earlier: logs.slice(Math.max(at - NEIGHBOURS, 0), at).reverse(),
        later: logs.slice(at + 1, at + 1 + NEIGHBOURS),
      };
    },
    isEditedElsewhere: () => false,
  });
  return {
    async *changes(turn, wants) {
      const log = logOf(turn);
      if (!log) {
        const gone = { state: 'unknown', reason: 'backup-missing' } as const;
        for (const path of turn.paths.filter(wants)) yield { path, before: gone, after: gone };
        return;
      }
      await newlines.learn(log.paths.filter(wants), log.startedAtMs);
      yield* evidence.changes(log, wants);
    },
    async gaps(turn) {
      const log = logOf(turn);
      return log ? evidence.gaps(log) : [{ reason: 'record-missing' }];
    },
    async close() {
      await Promise.all([evidence.close(), newlines.close()]);
    },
  };
}
