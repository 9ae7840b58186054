import type { Mark, Problem } from '../../../shared/model.ts';
import { fieldsOf, stringOf } from '../support/json-fields.ts';
import type { Inventory, RolloutFile, Thread } from './inventory.ts';
import { folderOf, type Step, type Turn } from './rollout.ts';
import { readRollout } from './rollout-files.ts';

export interface ThreadTurn extends Pick<Turn, 'id' | 'prompt' | 'startedAtMs' | 'endedAtMs' | 'steps'> {
  parentId: string | null;
  marks: Mark[];
  leavesRunning: boolean;
  inherited: boolean;
  abandoned: boolean;
  /** The rows from its parent's end to its own: the turns without a prompt or work, and then itself. */
  stretch: Turn[];
}

export interface ThreadReading {
  workspace: string | null;
  forkedFrom?: string;
  turns: ThreadTurn[];
  problems: Problem[];
}

const lostIn = ({ startedAtMs, endedAtMs }: Turn): Step => ({ type: 'lost', fromMs: startedAtMs, toMs: endedAtMs });

/** Work that never got a row may have gone on to the turn's end, and beyond. */
function stepsOf({ steps, pending, endedAtMs }: Turn): Step[] {
  const unfinished = [...pending.values()].map(
    (step): Step => ({ ...step, toMs: endedAtMs, ...(step.type === 'command' && { outcome: 'running' }) }),
  );
  return [...steps, ...unfinished];
}

/** Follows a thread through the files that it is spread over. Rewinds and forks point into older ones. */
class ThreadReader {
  readonly problems = new Map<string, Problem[]>();
  readonly #inventory: Inventory;
  readonly #chains = new Map<string, Turn[]>();
  readonly #files = new Map<string, RolloutFile>();
  readonly #delegated = new Map<string, Turn[]>();

  constructor(inventory: Inventory) {
    this.#inventory = inventory;
  }

  read(rollout: RolloutFile) {
    const { sink, problems } = readRollout(rollout.file);
    this.#files.set(rollout.file, rollout);
    if (!this.problems.has(rollout.file)) this.problems.set(rollout.file, [...problems]);
    return sink;
  }

  fileOf(turn: Turn): RolloutFile | undefined {
    return this.#files.get(turn.file);
  }

  /** The conversation as it stands at the end of a file. */
  chain(rollout: RolloutFile): Turn[] {
    const known = this.#chains.get(rollout.file);
    if (known) return known;
    // Ends a loop of files that point at each other.
    this.#chains.set(rollout.file, []);
    const { turns, meta = {} } = this.read(rollout);
    const { thread_id: baseId, end_ordinal_exclusive: end } = fieldsOf(meta.history_base);
    const base = this.#inventory.rollouts.get(String(baseId));
    if (baseId && !base) {
      const detail = `Its earlier turns are in the rollout ${baseId}, which is not there.`;
      this.problems.get(rollout.file)?.push({ code: 'broken-chain', file: rollout.file, detail });
    }
    // A legacy fork copies its parent's rows and dates them anew.
    const parent = baseId ? undefined : this.#inventory.threads.get(String(meta.forked_from_id))?.current;
    const originals = new Map(parent && parent.cwd === rollout.cwd ? this.chain(parent).map((it) => [it.id, it]) : []);
    const chain = [
      ...(base ? this.chain(base).filter(({ ordinal }) => ordinal < Number(end)) : []),
      ...turns.map((turn) => originals.get(turn.id) ?? turn),
    ];
    this.#chains.set(rollout.file, chain);
    return chain;
  }

  /** The turn's own steps and its subagents', as they began. */
  steps(turn: Turn): Step[] {
    const { threadId = '', novelty } = this.fileOf(turn) ?? {};
    const subagents = this.#inventory.threads.get(threadId)?.subagents ?? [];
    const delegated = this.#delegated.get(threadId) ?? subagents.flatMap((each) => this.read(each).turns);
    this.#delegated.set(threadId, delegated);
    const theirs = delegated.filter(({ id, rootId, startedAtMs }) =>
      rootId ? rootId === turn.id && id !== rootId : startedAtMs >= turn.startedAtMs && startedAtMs <= turn.endedAtMs,
    );
    const isPartial = novelty || turn.subagentIds.some((id) => !subagents.some((each) => each.threadId === id));
    return [
      ...stepsOf(turn),
      ...theirs.flatMap(stepsOf).map((step) => ({ ...step, bySubagent: true })),
      ...(isPartial ? [lostIn(turn)] : []),
    ].sort((a, b) => a.fromMs - b.fromMs);
  }
}

export function readThread(inventory: Inventory, { id, own, current }: Thread): ThreadReading {
  const reader = new ThreadReader(inventory);
  const [first = current] = own;
  const forkedFrom = stringOf(reader.read(first).meta?.forked_from_id);
  const standing = new Set(reader.chain(current).map((turn) => turn.id));
  const turns = new Map<string, ThreadTurn>();
  for (const rollout of own) {
    let parent: ThreadTurn | undefined;
    let stretch: Turn[] = [];
    for (const turn of reader.chain(rollout)) {
      const steps = reader.steps(turn);
      stretch.push(turn);
      // A compaction is a turn of its own to Codex, and only a mark on the one before it here.
      if (!turn.prompt && steps.length === 0) {
        parent?.marks.push(...turn.marks.filter((mark) => mark.kind === 'compaction' && !parent?.marks.includes(mark)));
        continue;
      }
      parent = turns.get(turn.id) ?? {
        ...{ id: turn.id, parentId: parent?.id ?? null, prompt: turn.prompt, startedAtMs: turn.startedAtMs },
        ...{ endedAtMs: steps.reduce((last, { toMs }) => Math.max(last, toMs), turn.endedAtMs), steps, stretch },
        marks: [...turn.marks],
        leavesRunning:
          [...turn.pending.keys()].some((key) => key.startsWith('process')) ||
          steps.some((step) => 'outcome' in step && step.outcome === 'running'),
        inherited: reader.fileOf(turn)?.threadId !== id || (!!forkedFrom && turn.startedAtMs < first.createdAtMs),
        abandoned: !standing.has(turn.id),
      };
      turns.set(turn.id, parent);
      stretch = [];
    }
  }
  const workspace = first.cwd ? folderOf(first.cwd, first.cwd) : null;
  return { workspace, forkedFrom, turns: [...turns.values()], problems: [...reader.problems.values()].flat() };
}

export const pathsIn = (steps: Step[]): string[] => [
  ...new Set(
    steps.flatMap((step) =>
      step.type === 'patch' ? step.changes.flatMap(({ path, movedTo }) => (movedTo ? [path, movedTo] : path)) : [],
    ),
  ),
];
