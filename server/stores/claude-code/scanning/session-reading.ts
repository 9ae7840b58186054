import { dirname, join, posix } from 'node:path';
import type { Problem } from '../../../../shared/model.ts';
import { causeOf, isMissing } from '../../../domain/system-error.ts';
import { TrackedPaths } from '../transcript/checkpoints.ts';
import type { Fact } from '../transcript/facts.ts';
import { logNameOf, subagentLogsIn, subagentLogsNamedBy } from '../transcript/subagents.ts';
import { type SavedTranscript, Transcript } from '../transcript/transcript.ts';
import { stepsOf } from './activity.ts';
import { conversationOf, type Exchange } from './conversation.ts';
import { copiedFrom, type Turn, turnsOf } from './turns.ts';

/**
 * Where to go on from. Turns that no ordinary new row can alter are settled, and taken from the previous scan;
 * only the facts of the rest are kept here. A new row that reaches further back, as a rewind does, means a full scan.
 */
export interface Cursor {
  transcript: SavedTranscript;
  subagents: Record<string, SavedTranscript>;
  settled: { turnCount: number; untilMs: number; checkpointsUntilMs: number; nextParentId: string | null } | null;
  origin: Origin;
}

/** What is gathered from all rows, the settled ones too. */
export interface Origin {
  firstAtMs?: number;
  lastAtMs?: number;
  hasMessages?: true;
}

export interface Reading {
  transcript: Transcript;
  tracked: TrackedPaths;
  turns: Turn[];
  forkedFrom: string | undefined;
  problems: Problem[];
  cursor: Cursor;
}

export interface EarlierReading {
  cursor: Cursor;
  turns: Turn[];
  forkedFrom: string | undefined;
}

function originOf(facts: Fact[], earlier: Origin = {}): Origin {
  const origin = { ...earlier };
  for (const fact of facts) {
    origin.hasMessages = true;
    if (fact.atMs === 0) continue;
    origin.firstAtMs = Math.min(origin.firstAtMs ?? fact.atMs, fact.atMs);
    origin.lastAtMs = Math.max(origin.lastAtMs ?? 0, fact.atMs);
  }
  return origin;
}

/** Undefined where one of them no longer goes on from what was saved. */
function readSubagents(project: string, names: string[], saved: Cursor['subagents'], problems: Problem[]) {
  const logs = new Map<string, Transcript>();
  for (const name of [...new Set([...Object.keys(saved), ...names])].sort()) {
    const log = new Transcript(join(project, name), saved[name]);
    try {
      if (!log.catchUp()) return undefined;
      logs.set(name, log);
      problems.push(...log.problems);
    } catch (error) {
      if (saved[name]) return undefined;
      if (!isMissing(error)) problems.push({ code: 'cannot-read', file: log.file, detail: causeOf(error) });
    }
  }
  return logs;
}

/** The latest turn such that everything before it is complete, and wholly above it in the file. */
function firstUnsettled(exchanges: Exchange[], turns: Map<Exchange, Turn>, hasCheckpoints: boolean) {
  for (let index = exchanges.length - 1; index > 0 && index >= exchanges.length - 10; index--) {
    const exchange = exchanges[index] as Exchange;
    const { checkpoint, firstIndex, prompt } = exchange;
    if (!turns.has(exchange) || !exchange.facts.some(({ type }) => type === 'reply')) continue;
    if (!checkpoint && (hasCheckpoints || index === exchanges.length - 1)) continue;
    const sinceMs = checkpoint?.atMs ?? 0;
    const isCleanCut = exchanges.every((other, position) =>
      position < index
        ? other.lastIndex < firstIndex && other.prompt.atMs < prompt.atMs && (other.checkpoint?.atMs ?? -1) < sinceMs
        : other.firstIndex >= firstIndex && (other.checkpoint?.atMs ?? sinceMs) >= sinceMs,
    );
    if (isCleanCut) return exchange;
  }
  return undefined;
}

/** Reads a session's transcripts. Given an earlier reading, it reads only new bytes, or gives undefined where it cannot. */
export function readSession(file: string, sessionId: string, earlier?: EarlierReading): Reading | undefined {
  const project = dirname(file);
  const saved = earlier?.cursor;
  const settled = saved?.settled ?? null;
  const settledTurns = earlier?.turns.slice(0, settled?.turnCount ?? 0) ?? [];
  const transcript = new Transcript(file, saved?.transcript);
  if (!transcript.catchUp()) return undefined;
  const { book, heading } = transcript;
  const problems = [...transcript.problems];
  const names = [...subagentLogsIn(project, sessionId), ...subagentLogsNamedBy(project, transcript.facts)];
  const subagents = readSubagents(project, names, saved?.subagents ?? {}, problems);
  if (!subagents) return undefined;

  const { facts, exchanges, hasLooseEnds, hasRow } = conversationOf(transcript.facts, book);
  const checkpoints = book.inOrder();
  for (const summary of heading.summaries) summary.isOwn ||= hasRow(summary.leaf);
  const logNames = new Set([...subagents.keys()].map((name) => posix.basename(name)));
  const hasLog = (agentId: string) => logNames.has(logNameOf(agentId));
  const subagentSteps = [...subagents].flatMap(([name, log]) => stepsOf(log.facts, hasLog, name));

  if (saved && settled) {
    const reachesBack =
      hasLooseEnds ||
      settledTurns.length < settled.turnCount ||
      checkpoints.some(({ atMs }) => atMs < settled.checkpointsUntilMs) ||
      settledTurns.some(({ nativeId }) => book.byId.has(nativeId)) ||
      heading.summaries.slice(saved.transcript.heading.summaries.length).some(({ isOwn }) => !isOwn) ||
      [...subagents.values()].some((log) => log.facts.some(({ atMs }) => atMs < settled.untilMs));
    if (reachesBack) return undefined;
  }

  const origin = originOf(facts, saved?.origin);
  const startFolder = heading.folders.start ?? '/';
  const tracked = new TrackedPaths(book.files, startFolder);
  const firstParentId = settled?.nextParentId ?? null;
  const fresh = turnsOf({
    sessionId,
    startFolder,
    exchanges,
    checkpoints,
    tracked,
    subagentSteps,
    hasLog,
    firstParentId,
  });
  const turns = [...settledTurns, ...fresh.values()];
  const lastCopied = exchanges.findLast((exchange) => copiedFrom(exchange, sessionId));

  const cut = firstUnsettled(exchanges, fresh, checkpoints.length > 0);
  const cutTurn = cut && fresh.get(cut);
  const nowSettled = cutTurn
    ? {
        turnCount: turns.lastIndexOf(cutTurn),
        untilMs: cut.prompt.atMs,
        checkpointsUntilMs: cut.checkpoint?.atMs ?? 0,
        nextParentId: cutTurn.parentId,
      }
    : settled;
  const isUnsettled = ({ atMs }: Fact) => atMs >= (nowSettled?.untilMs ?? 0);
  const cursor: Cursor = {
    transcript: transcript.save(
      cut ? facts.slice(cut.firstIndex) : transcript.facts,
      nowSettled?.checkpointsUntilMs ?? 0,
    ),
    subagents: Object.fromEntries(
      [...subagents].map(([name, log]) => [name, log.save(log.facts.filter(isUnsettled), 0)]),
    ),
    settled: nowSettled,
    origin,
  };
  const forkedFrom = lastCopied ? copiedFrom(lastCopied, sessionId) : earlier?.forkedFrom;
  return { transcript, tracked, turns, forkedFrom, problems, cursor };
}
