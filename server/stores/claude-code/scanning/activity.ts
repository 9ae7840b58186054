import type { ByteRange } from '../../support/byte-range.ts';
import type { Call, Fact, Result } from '../transcript/facts.ts';

/** Where a tool call is written down. */
export interface CallRows {
  call: ByteRange;
  /** Left out while the call has no answer. */
  result?: ByteRange;
  /** The subagent's transcript, relative to the folder of the session's own. */
  log?: string;
}

/** Something in a turn that changed a file, may have, or shows what one held. It began at `atMs` and took `ms`. */
export type Step = { atMs: number; ms: number } & (
  | ({ type: 'edit'; path: string } & CallRows)
  | ({ type: 'read'; path: string } & CallRows)
  | { type: 'notice'; path: string }
  | ({ type: 'shell'; command: string; paths?: string[]; failed?: true; inBackground?: true } & CallRows)
  /** `path` is the file of the edit that the hook was run for, or of an edit that was never answered. */
  | { type: 'hook'; command?: string; path?: string }
  | { type: 'tool'; name: string; path?: string }
  | { type: 'lost' }
);

export const mayWriteAnything = ({ type }: Step): boolean => type !== 'edit' && type !== 'read' && type !== 'notice';

/** How long a hook is given whose start is the last thing that the turn recorded. */
const UNFINISHED_HOOK_MS = 2000;

interface Answer {
  fact: Fact & Result;
  outcome: string;
}

function stepOf(call: Call, rows: CallRows, atMs: number, answer: Answer | undefined, endMs: number): Step | undefined {
  const ms = (answer?.fact.atMs ?? endMs) - atMs;
  const isDone = answer?.outcome === 'done';
  switch (call.kind) {
    case 'edit':
    case 'read':
      if (isDone) return { type: call.kind, atMs, ms, path: call.path, ...rows };
      return call.kind === 'edit' && !answer ? { type: 'tool', atMs, ms, name: 'Edit', path: call.path } : undefined;
    case 'shell': {
      const step: Step = { type: 'shell', atMs, ms, command: call.command, paths: answer?.fact.shellPaths, ...rows };
      if (call.inBackground) return { ...step, ms: endMs - atMs, inBackground: true };
      return isDone ? step : { ...step, failed: true };
    }
    default:
      return { type: 'tool', atMs, ms, name: call.kind === 'other' ? call.name : 'Agent' };
  }
}

/** The steps among the rows of one log, in order. `hasLog` says whether a subagent's own steps are known. */
export function stepsOf(facts: Fact[], hasLog: (agentId: string) => boolean, log?: string): Step[] {
  const answers = new Map<number, Answer>();
  for (const fact of facts) {
    if (fact.type === 'result') for (const { key, outcome } of fact.outcomes) answers.set(key, { fact, outcome });
  }
  const firstReply = facts.findIndex(({ type }) => type === 'reply');
  const lastReply = facts.findLastIndex(({ type }) => type === 'reply');
  const endMs = facts.findLast(({ type }) => type === 'reply' || type === 'result')?.atMs ?? 0;
  const steps: Step[] = [];
  let latest: { atMs: number; call?: Call } | undefined;
  let openHooks: Step[] = [];
  for (const [index, fact] of facts.entries()) {
    const { atMs } = fact;
    if (fact.type === 'lost') steps.push({ type: 'lost', atMs, ms: 0 });
    // A notice before the first reply, or after the last, is about a change between turns.
    if (fact.type === 'notice' && index > firstReply && index < lastReply) {
      steps.push({ type: 'notice', atMs, ms: 0, path: fact.path });
    }
    // A hook's row can come before or after its work, which lies between two replies.
    if (fact.type === 'hook' && latest) {
      const path = fact.isAfterTool && latest.call?.kind === 'edit' ? latest.call.path : undefined;
      const ms = atMs - latest.atMs + (fact.isStarting ? UNFINISHED_HOOK_MS : 0);
      for (const command of fact.commands.length > 0 ? fact.commands : [undefined]) {
        const step: Step = { type: 'hook', atMs: latest.atMs, ms, command, path };
        steps.push(step);
        openHooks.push(step);
      }
    }
    if (fact.type !== 'reply') continue;
    for (const hook of openHooks) hook.ms = atMs - hook.atMs;
    openHooks = [];
    latest = { atMs, call: fact.calls.at(-1) };
    for (const call of fact.calls) {
      const answer = answers.get(call.key);
      if (!fact.row || answer?.outcome === 'refused') continue;
      if (call.kind === 'agent' && answer?.fact.agentId && hasLog(answer.fact.agentId)) continue;
      const step = stepOf(call, { call: fact.row, result: answer?.fact.row, log }, atMs, answer, endMs);
      if (step) steps.push(step);
    }
  }
  return steps;
}
