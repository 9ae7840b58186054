import type { Mark, Problem } from '../../../shared/model.ts';
import type { ScannedSession, ScannedTurn, SessionEntry, Store } from '../store.ts';
import { turnId } from './home.ts';
import { type Conversation, emptyConversation, type LoggedTurn } from './log-events.ts';
import { readLog, type SessionLog } from './session-log.ts';
import type { LogPlace } from './sessions.ts';
import { cachedTitle } from './storages.ts';

const PROMPT_TITLE_CHARS = 80;
const CUT_SHORT = new Set(['aborted', 'interrupted']);

/** A logged turn together with what its subagents did. */
export interface TranscriptTurn extends LoggedTurn {
  subagentPaths: string[];
}

export interface Transcript {
  conversation: Conversation;
  turns: Map<number, TranscriptTurn>;
  problems: Problem[];
  /** Where the next reading goes on from. */
  logs: SessionLog[];
}

/** What a plugin knows of a turn. The log supplies the rest. */
export interface RecordedTurn<Locator> extends Partial<ScannedTurn<Locator>> {
  locator: Locator;
}

export async function readTranscript(place: LogPlace, previous: SessionLog[] = []): Promise<Transcript> {
  const logs: SessionLog[] = [];
  for (const file of place.log === null ? [] : [place.log, ...place.subagentLogs]) {
    logs.push(await readLog(file, { previous: previous.find((log) => log.file === file) }));
  }
  const [conversation = emptyConversation(), ...subagents] = logs.map((log) => log.conversation);
  const turns = conversation.turns.map((turn): TranscriptTurn => ({ ...turn, subagentPaths: [] }));
  for (const delegated of subagents.flatMap((subagent) => subagent.turns).filter(({ inherited }) => !inherited)) {
    const turn = turns.findLast(({ startedAtMs }) => startedAtMs <= delegated.startedAtMs);
    if (!turn) continue;
    turn.opaque = true;
    turn.commands = [...turn.commands, ...delegated.commands].sort((a, b) => a.atMs - b.atMs);
    turn.outsideTools = [...new Set([...turn.outsideTools, ...delegated.outsideTools])];
    turn.subagentPaths = [...turn.subagentPaths, ...delegated.writes.map(({ path }) => path)];
  }
  return {
    conversation,
    turns: new Map(turns.map((turn) => [turn.number, turn])),
    problems: logs.flatMap((log) => log.conversation.problems),
    logs,
  };
}

/** Every turn that the log or the plugin has, in order. `describe` is called for each, oldest first. */
export async function scanTurns<Locator>(
  sessionId: string,
  transcript: Transcript,
  recordedNumbers: Iterable<number>,
  describe: (number: number, logged?: TranscriptTurn) => RecordedTurn<Locator> | Promise<RecordedTurn<Locator>>,
): Promise<ScannedTurn<Locator>[]> {
  const turns: ScannedTurn<Locator>[] = [];
  for (const number of [...new Set([...transcript.turns.keys(), ...recordedNumbers])].sort((a, b) => a - b)) {
    const logged = transcript.turns.get(number);
    const recorded = await describe(number, logged);
    const marks: Mark[] = [...(recorded.marks ?? [])];
    if (logged && CUT_SHORT.has(logged.ending ?? '')) {
      marks.push({ kind: 'interrupted', text: '', atMs: logged.endedAtMs });
    }
    turns.push({
      nativeId: turnId(sessionId, number),
      parentId: turns.at(-1)?.nativeId ?? null,
      paths: [],
      commands: logged?.commands.map(({ text }) => text) ?? [],
      ...(logged?.outsideTools.length && { outsideTools: logged.outsideTools }),
      ...(logged?.inherited && { inherited: true }),
      ...recorded,
      startedAtMs: recorded.startedAtMs ?? logged?.startedAtMs ?? 0,
      endedAtMs: recorded.endedAtMs ?? logged?.endedAtMs ?? 0,
      prompt: logged?.prompt || recorded.prompt || '',
      ...(marks.length > 0 && { marks: marks.sort((a, b) => a.atMs - b.atMs) }),
    });
  }
  return turns;
}

export function describeSession(
  store: Store,
  entry: SessionEntry<LogPlace>,
  { conversation }: Transcript,
  turns: ScannedTurn[],
  recordedWorkspace: string | undefined,
): ScannedSession {
  const { header } = conversation;
  const firstPrompt = turns.find(({ prompt }) => prompt.trim())?.prompt ?? '';
  const promptTitle = firstPrompt.trim().replace(/\s+/g, ' ').slice(0, PROMPT_TITLE_CHARS);
  const createdAtMs = header?.createdAtMs || turns[0]?.startedAtMs || Math.round(entry.modifiedAtMs);
  return {
    title: conversation.title || cachedTitle(store.root, entry.nativeId) || promptTitle.replace(/[\ud800-\udbff]$/, ''),
    workspace: conversation.cwd ?? recordedWorkspace ?? null,
    createdAtMs,
    updatedAtMs: Math.max(createdAtMs, conversation.updatedAtMs, turns.at(-1)?.endedAtMs ?? 0),
    ...(header?.parentId && (header.isSubagent ? { subagentOf: header.parentId } : { forkedFrom: header.parentId })),
  };
}
