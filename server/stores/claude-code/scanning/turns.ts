import type { Mark } from '../../../../shared/model.ts';
import type { ScannedTurn } from '../../store.ts';
import type { Checkpoint, TrackedPaths } from '../transcript/checkpoints.ts';
import { type Step, stepsOf } from './activity.ts';
import type { Exchange } from './conversation.ts';
import { fileNotesOf, type Locator } from './locator.ts';
import { packSteps } from './packed-steps.ts';

export type Turn = ScannedTurn<Locator>;

export interface TurnSources {
  sessionId: string;
  startFolder: string;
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
  const byTime = exchanges.map(({ prompt }, index) => ({ atMs: prompt.atMs, index })).sort((a, b) => a.atMs - b.atMs);
  const mixed = new Set<Step[] | undefined>();
  for (const step of subagentSteps) {
    const own = steps[byTime.findLast(({ atMs }) => atMs <= step.atMs)?.index ?? -1];
    own?.push(step);
    mixed.add(own);
  }
  for (const own of mixed) own?.sort((a, b) => a.atMs - b.atMs);
  for (const [index, own] of steps.entries()) {
    const prompt = exchanges[index]?.prompt ?? {};
    for (const step of own) {
      if (step.type === 'shell') step.paths &&= step.paths.map((path) => tracked.realPath(path, prompt));
      else if (step.type !== 'lost') step.path &&= tracked.realPath(step.path, prompt);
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
      else if (fact.type === 'notice') sinceReply.add(tracked.realPath(fact.path, prompt));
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
  for (const { type, atMs } of facts)
    if (type === 'reply' || type === 'result' || type === 'hook') endedAtMs = Math.max(endedAtMs, atMs);
  for (const { type, atMs, ms } of steps) if (type !== 'hook') endedAtMs = Math.max(endedAtMs, atMs + ms);
  return endedAtMs;
}

function endsWithHook({ facts }: Exchange): boolean {
  const last = facts.findLast(({ type }) => type === 'reply' || type === 'hook');
  return last?.type === 'hook' && !last.isAfterTool;
}

/** The prompt, and then each message that was typed while the turn ran. Some versions record one twice. */
function promptOf({ prompt, facts }: Exchange): string {
  const typed = new Set(facts.flatMap((fact) => (fact.type === 'typed' ? fact.text : [])));
  return [prompt.text, ...typed].join('\n\n');
}

/**
 * The order of the prompts says which checkpoint comes next, since a clock can be set back.
 * Only a checkpoint that has no prompt in this file is placed by its time.
 */
function nextCheckpointsOf({ exchanges, checkpoints }: TurnSources) {
  const prompted = new Set(exchanges.map(({ checkpoint }) => checkpoint));
  const byTime = new Map(checkpoints.map((checkpoint, index) => [checkpoint, checkpoints[index + 1]]));
  return (checkpoint: Checkpoint | undefined, following: Exchange | undefined): Checkpoint | undefined => {
    if (!checkpoint || (following && !following.checkpoint)) return undefined;
    const next = byTime.get(checkpoint);
    return next && !prompted.has(next) ? next : following?.checkpoint;
  };
}

/** One turn for each exchange but Claude Code's own commands, which show only where the model went on to act. */
export function turnsOf(sources: TurnSources): Map<Exchange, Turn> {
  const { exchanges, tracked } = sources;
  const allSteps = stepsByExchange(sources);
  const lateNotices = lateNoticesOf(exchanges, tracked);
  const nextCheckpoint = nextCheckpointsOf(sources);
  const isIdle = (index: number) => allSteps[index]?.every(({ type }) => type === 'read');
  const turns = new Map<Exchange, Turn>();
  const nearestTurns = new Map<Exchange | undefined, Turn | undefined>();

  for (const [index, exchange] of exchanges.entries()) {
    const { prompt, checkpoint } = exchange;
    const steps = allSteps[index] ?? [];
    const parent = nearestTurns.get(exchange.parent);
    const marks = marksOf(exchange);
    if (prompt.role === 'command' && !steps.some((step) => /^(?:edit|shell|tool)$/.test(step.type))) {
      if (parent && marks.length > 0) parent.marks = [...(parent.marks ?? []), ...marks];
      nearestTurns.set(exchange, parent);
      continue;
    }

    // A later turn that has no checkpoint of its own leaves its work in the next one.
    let following = index + 1;
    while (exchanges[following] && !exchanges[following]?.checkpoint && isIdle(following)) following++;
    const next = nextCheckpoint(checkpoint, exchanges[following]);
    const isLast = !next && following >= exchanges.length;
    const notes = fileNotesOf(
      { steps, checkpoint, next, isLast, lateNotices: lateNotices[index] ?? new Set() },
      tracked,
    );

    const turn: Turn = {
      nativeId: prompt.id,
      parentId: index === 0 ? sources.firstParentId : (parent?.nativeId ?? null),
      prompt: promptOf(exchange),
      startedAtMs: prompt.atMs,
      endedAtMs: endOf(exchange, steps),
      ...(endsWithHook(exchange) && { endsWithHook: true }),
      paths: [...notes.keys()],
      commands: [],
      locator: { files: [...notes.values()] },
    };
    for (const step of steps) {
      if (step.type === 'shell') turn.commands.push(step.command);
      if (step.type === 'tool' && step.name.startsWith('mcp__'))
        turn.outsideTools = [...(turn.outsideTools ?? []), step.name];
    }
    if (marks.length > 0) turn.marks = marks;
    if (copiedFrom(exchange, sources.sessionId)) turn.inherited = true;
    else turn.lineage = prompt.id;
    if (steps.length > 0) {
      Object.assign(turn.locator, {
        steps: packSteps(steps, turn),
        folder: prompt.movedTo ?? sources.startFolder,
        version: prompt.version,
        nextPromptAtMs: exchanges[following]?.prompt.atMs ?? next?.atMs,
        nextCheckpointId: next?.id,
      } satisfies Partial<Locator>);
    }
    turns.set(exchange, turn);
    nearestTurns.set(exchange, turn);
  }
  return turns;
}
