import type { Problem } from '../../../shared/model.ts';
import { shortCommand } from '../../domain/effects/shorten.ts';
import { resolveRecorded } from '../../domain/recorded-path.ts';
import type { Scan, ScannedTurn, SessionEntry } from '../store.ts';
import { digestOf } from '../support/survey.ts';
import { commandsOf, pathsOf } from './actions.ts';
import { type Exchange, readConversation } from './conversation.ts';
import type { Moment, Place } from './listing.ts';
import { type Entry, type Manifest, manifestIn } from './manifest.ts';

export interface Opening extends Entry {
  /** Taken for this very prompt. Otherwise it is only the latest before it. */
  isOwn: boolean;
  /** The checkpoint before it. */
  follows?: string;
  /** The files that other turns are known to have changed since. */
  outdated: string[];
}

/** A turn between the checkpoints that open and close it. */
export interface Turn extends Exchange {
  paths: string[];
  opening?: Opening;
  closing?: Moment;
  nextPromptAtMs?: number;
}

export interface Session {
  manifest?: Manifest;
  workspace: string;
  turns: Turn[];
  problems: Problem[];
  isNewer: boolean;
}

const firstWriteMs = ({ calls, endedAtMs }: Exchange): number => calls[0]?.toMs ?? endedAtMs;

/** Checkpoints go to turns by time: a prompt on an unchanged tree gets none, and nor does the first after an undo. */
function openingOf(exchange: Exchange, history: Entry[], earlier: Turn[]): Opening | undefined {
  const index = history.findLastIndex(({ createdAt }) => createdAt <= firstWriteMs(exchange));
  const entry = history[index];
  if (!entry) return undefined;
  // A tree that was clean again leaves no new checkpoint, whatever happened to it in between.
  const since = entry.kind === 'stash' ? earlier.filter((turn) => turn.endedAtMs > entry.createdAt) : [];
  const outdated = [...new Set(since.flatMap(({ paths }) => paths))];
  return { ...entry, isOwn: entry.createdAt >= exchange.startedAtMs, follows: history[index - 1]?.ref, outdated };
}

export function readSession({ folder, foreign }: Place): Session {
  const read = manifestIn(folder);
  if (read.state !== 'ok')
    return { workspace: '', turns: [], problems: read.state === 'failed' ? [read.problem] : [], isNewer: false };
  const { cwd, history, newer } = read.value;
  const workspace = cwd && resolveRecorded(cwd, '.');
  const { exchanges, problems } = readConversation(folder);
  if (newer) problems.unshift(newer);
  const isNewer = problems.some(({ code }) => code === 'unknown-format');
  const moments = [...history, ...foreign].sort((a, b) => a.createdAt - b.createdAt);
  const turns: Turn[] = [];
  for (const [index, exchange] of exchanges.entries()) {
    const next = exchanges[index + 1];
    const closing = moments.find(({ createdAt }) => createdAt > exchange.endedAtMs);
    // It must come before the next turn could write. A prompt with no answer yet has only its own checkpoint to come.
    const isAnswered = next && next.endedAtMs > next.startedAtMs;
    const latestMs = isAnswered ? firstWriteMs(next) : (exchanges[index + 2]?.startedAtMs ?? Infinity);
    turns.push({
      ...exchange,
      paths: isNewer ? [] : [...new Set(exchange.calls.flatMap((call) => pathsOf(call, workspace)))],
      opening: openingOf(exchange, history, turns),
      closing: closing && closing.createdAt <= latestMs ? closing : undefined,
      nextPromptAtMs: next?.startedAtMs,
    });
  }
  return { manifest: read.value, workspace, turns, problems, isNewer };
}

export function scanSession({ place, modifiedAtMs }: SessionEntry<Place>): Scan<null, string> {
  const { manifest, workspace, turns, problems, isNewer } = readSession(place);
  const scanned = turns.map((turn, index): ScannedTurn<string> => {
    const { id, prompt, startedAtMs, endedAtMs, paths, calls } = turn;
    // Tools of MCP servers are named `server__tool`.
    const outsideTools = calls.map(({ name }) => name).filter((name) => name.includes('__'));
    return {
      nativeId: id,
      parentId: turns[index - 1]?.id ?? null,
      prompt,
      startedAtMs,
      endedAtMs,
      paths,
      commands: calls.flatMap(commandsOf).map(shortCommand),
      ...(outsideTools.length > 0 && { outsideTools }),
      ...(isNewer && { unrecorded: true }),
      lineage: id,
      // The conversation is one document, so the reader reads it again and needs no offsets.
      locator: digestOf(turn),
    };
  });
  const createdAtMs = manifest?.startedAtMs || turns[0]?.startedAtMs || modifiedAtMs;
  const session = manifest && {
    title: manifest.title,
    workspace: workspace || null,
    createdAtMs,
    updatedAtMs: Math.max(createdAtMs, turns.at(-1)?.endedAtMs ?? 0),
    ...(manifest.origin && { forkedFrom: manifest.origin.id }),
  };
  // Every launch makes a session, whether or not anything is typed.
  const isSession = session && (turns.length > 0 || problems.length > 0);
  return { session: isSession ? session : null, turns: scanned, problems, cursor: null };
}
