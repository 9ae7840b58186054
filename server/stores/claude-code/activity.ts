import type { ByteRange } from '../support/byte-range.ts';
import type { Fact, Result } from './facts.ts';

/** Where a tool call is written down. */
export interface CallRows {
  call: ByteRange;
  result: ByteRange;
  /** The subagent's transcript, relative to the folder of the session's own. */
  log?: string;
}

/** Something in a turn that changed a file, or may have. */
export type Step = { atMs: number } & (
  | { type: 'edit'; path: string; rows: CallRows }
  | { type: 'notice'; path: string }
  | { type: 'opaque'; command?: string; tool?: string; paths?: string[]; rows?: CallRows }
);

/** The steps among the rows of one log, in order. `hasLog` says whether a subagent's own steps are known. */
export function stepsOf(facts: Fact[], hasLog: (agentId: string) => boolean, log?: string): Step[] {
  const answers = new Map<number, { fact: Fact & Result; outcome: string }>();
  for (const fact of facts) {
    if (fact.type === 'result') for (const { key, outcome } of fact.outcomes) answers.set(key, { fact, outcome });
  }
  const firstReply = facts.findIndex(({ type }) => type === 'reply');
  const lastReply = facts.findLastIndex(({ type }) => type === 'reply');
  const steps: Step[] = [];
  let lingers = false;
  for (const [index, fact] of facts.entries()) {
    const { atMs } = fact;
    if (fact.type === 'opaque') steps.push({ type: 'opaque', atMs });
    // A notice before the first reply, or after the last, is about a change between turns.
    if (fact.type === 'notice' && index > firstReply && index < lastReply) {
      steps.push({ type: 'notice', atMs, path: fact.path });
    }
    if (fact.type !== 'reply' || !fact.row) continue;
    for (const call of fact.calls) {
      const answer = answers.get(call.key);
      if (answer?.outcome === 'refused') continue;
      const rows = answer && { call: fact.row, result: answer.fact.row, log };
      if (call.kind === 'edit') {
        if (!rows) steps.push({ type: 'opaque', atMs, paths: [call.path] });
        else if (answer.outcome === 'done') steps.push({ type: 'edit', atMs: answer.fact.atMs, path: call.path, rows });
        continue;
      }
      if (call.kind === 'agent' && answer?.fact.agentId && hasLog(answer.fact.agentId)) continue;
      const command = call.kind === 'shell' ? call.command : undefined;
      const tool = call.kind === 'other' ? call.name : undefined;
      steps.push({ type: 'opaque', atMs, command, tool, paths: answer?.fact.shellPaths, rows });
      // A subagent may edit while the call runs.
      if (answer) steps.push({ type: 'opaque', atMs: answer.fact.atMs });
      if (call.kind === 'shell' && call.inBackground) lingers = true;
    }
  }
  if (lingers) steps.push({ type: 'opaque', atMs: facts.at(-1)?.atMs ?? 0 });
  return steps;
}
