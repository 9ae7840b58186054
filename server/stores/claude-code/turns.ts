import type { Mark } from '../../../shared/model.ts';
import type { ScannedTurn } from '../store.ts';
import { type Step, stepsOf } from './activity.ts';
import type { Checkpoint, TrackedPaths } from './checkpoints.ts';
import type { Exchange } from './conversation.ts';
import { fileNotesOf, type Locator } from './locator.ts';

export type Turn = ScannedTurn<Locator>;

export interface TurnSources {
  sessionId: string;
  exchanges: Exchange[];
  /** In order of time. */
  checkpoints: Checkpoint[];
  tracked: TrackedPaths;
  subagentSteps: Step[];
  hasLog(agentId: string): boolean;
  /** The parent of the first exchange, where earlier ones are not being read again. */
  firstParentId: string | null;
}

/** The session that a fork copied the exchange from, where its rows say so. */
export function copiedFrom({ prompt, facts }: Exchange, sessionId: string): string | undefined {
  if (prompt.writtenIn && prompt.writtenIn !== sessionId) return prompt.writtenIn;
  for (const fact of facts) {
    if (fact.type === 'reply' && fact.writtenIn && fact.writtenIn !== sessionId) return fact.writtenIn;
  }
  return undefined;
}

/** A subagent can outlast the turn that started it, so its steps go to the turn during which they happened. */
function stepsByExchange({ exchanges, subagentSteps, hasLog, tracked }: TurnSources): Step[][] {
  const steps = exchanges.map(({ facts }) => stepsOf(facts, hasLog));
  const mixed = new Set<Step[] | undefined>();
  for (const step of subagentSteps) {
    const own = steps[exchanges.findLastIndex(({ prompt }) => prompt.atMs <= step.atMs)];
    own?.push(step);
    mixed.add(own);
  }
  for (const own of mixed) own?.sort((a, b) => a.atMs - b.atMs);
  for (const [index, own] of steps.entries()) {
    const cwd = exchanges[index]?.prompt.cwd;
    for (const step of own) {
      if (step.type === 'opaque') step.paths &&= step.paths.map((path) => tracked.realPath(path, cwd));
      else step.path = tracked.realPath(step.path, cwd);
    }
  }
  return steps;
}

/** For each exchange, the files noticed as changed between its last reply and the next reply of any exchange. */
function lateNoticesOf(exchanges: Exchange[], tracked: TrackedPaths): Set<string>[] {
  let sinceReply = new Set<string>();
  return exchanges.map(({ facts, prompt }) => {
    for (const fact of facts) {
      if (fact.type === 'reply') sinceReply = new Set();
      else if (fact.type === 'notice') sinceReply.add(tracked.realPath(fact.path, prompt.cwd));
    }
    return sinceReply;
  });
}

function marksOf({ facts }: Exchange): Mark[] {
  const marks: Mark[] = [];
  let boundary: Mark | undefined;
  for (const fact of facts) {
    if (fact.type === 'boundary') {
      boundary = { kind: 'compaction', text: '', atMs: fact.atMs };
      marks.push(boundary);
    } else if (fact.type === 'compaction' && boundary?.text === '') boundary.text = fact.text;
    else if (fact.type === 'compaction' || fact.type === 'interrupted') {
      marks.push({ kind: fact.type, text: fact.text, atMs: fact.atMs });
    }
  }
  return marks;
}

function endOf({ prompt, facts }: Exchange, steps: Step[]): number {
  let endedAtMs = prompt.atMs;
  for (const { type, atMs } of facts) if (type === 'reply' || type === 'result') endedAtMs = Math.max(endedAtMs, atMs);
  for (const { atMs } of steps) endedAtMs = Math.max(endedAtMs, atMs);
  return endedAtMs;
}

/** One turn for each exchange but Claude Code's own commands, which show only where the model went on to act. */
export function turnsOf(sources: TurnSources): Map<Exchange, Turn> {
  const { exchanges, checkpoints, tracked } = sources;
  const allSteps = stepsByExchange(sources);
  const lateNotices = lateNoticesOf(exchanges, tracked);
  const nextCheckpoints = new Map(checkpoints.map((checkpoint, index) => [checkpoint, checkpoints[index + 1]]));
  const turns = new Map<Exchange, Turn>();
  const nearestTurns = new Map<Exchange | undefined, Turn | undefined>();

  for (const [index, exchange] of exchanges.entries()) {
    const { prompt, checkpoint } = exchange;
    const steps = allSteps[index] ?? [];
    const parent = nearestTurns.get(exchange.parent);
    const marks = marksOf(exchange);
    if (prompt.role === 'command' && !steps.some((step) => step.type === 'edit' || 'command' in step)) {
      if (parent && marks.length > 0) parent.marks = [...(parent.marks ?? []), ...marks];
      nearestTurns.set(exchange, parent);
      continue;
    }

    // A later turn that has no checkpoint of its own leaves its work in the next one.
    let following = index + 1;
    while (exchanges[following] && !exchanges[following]?.checkpoint && allSteps[following]?.length === 0) following++;
    const isFollowed = following < exchanges.length;
    const next = checkpoint && (!isFollowed || exchanges[following]?.checkpoint) && nextCheckpoints.get(checkpoint);
    const isLast = !next && !isFollowed;
    const notes = fileNotesOf(
      { steps, checkpoint, next: next || undefined, isLast, lateNotices: lateNotices[index] ?? new Set() },
      tracked,
    );

    const turn: Turn = {
      nativeId: prompt.id,
      parentId: index === 0 ? sources.firstParentId : (parent?.nativeId ?? null),
      prompt: prompt.text,
      startedAtMs: prompt.atMs,
      endedAtMs: endOf(exchange, steps),
      paths: [...notes.keys()],
      commands: [],
      locator: { files: [...notes.values()] },
    };
    for (const step of steps) {
      if (step.type !== 'opaque') continue;
      if (step.command !== undefined) turn.commands.push(step.command);
      if (step.tool?.startsWith('mcp__')) turn.outsideTools = [...(turn.outsideTools ?? []), step.tool];
    }
    if (marks.length > 0) turn.marks = marks;
    if (copiedFrom(exchange, sources.sessionId)) turn.inherited = true;
    else turn.lineage = prompt.id;
    if (notes.size > 0) turn.locator.version = prompt.version;
    if (notes.size > 0 && isLast) turn.locator.isLast = true;
    turns.set(exchange, turn);
    nearestTurns.set(exchange, turn);
  }
  return turns;
}
