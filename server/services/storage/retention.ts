import { and, eq, isNotNull } from 'drizzle-orm';
import pLimit from 'p-limit';
import type { Page, PageQuery } from '../../../shared/api/endpoint.ts';
import type { Skipped } from '../../../shared/api/plans.ts';
import {
  type CheckpointVerdict,
  goingCount,
  hasAnyLimit,
  isGoing,
  RetentionPolicy,
  type RetentionPreview,
  type Verdict,
  type VerdictCounts,
} from '../../../shared/api/retention.ts';
import { checkpoints, type SessionRow, sessions } from '../../db/index-schema.ts';
import { limitsOf, verdictsOf } from '../../domain/retention.ts';
import type { Core } from '../core.ts';
import type { Draft } from '../operations/draft.ts';
import type { Operations } from '../operations/operations.ts';
import { pagedArray } from '../paging.ts';
import type { Setting } from '../settings.ts';
import { removalDraft, type Selection } from './cleanup.ts';
import {
  type Choice,
  holdOf,
  isProtected,
  Removals,
  skippedSession,
  skippedTurn,
  supports,
  type Turn,
  turnsBySession,
} from './selection.ts';
import { type LimitedSession, turnsOverSize } from './size-limit.ts';
import type { Usage } from './usage.ts';

const POLICY: Setting<RetentionPolicy> = {
  key: 'retention',
  schema: RetentionPolicy,
  fallback: { keepLatest: null, maxAgeDays: null, maxBytes: null, auto: false, overrides: [] },
};
const PROMPT_CHARS = 300;

interface Subject extends LimitedSession {
  row: SessionRow;
}

interface Judged extends Subject {
  verdicts: Verdict[];
  /** Whether a limit reaches each turn, protected or not. */
  reached: boolean[];
}

function choiceOf({ row, turns }: Subject, goes: (id: string, position: number) => boolean): Choice[] {
  const turnIds = turns.filter(({ id }, position) => goes(id, position)).map((turn) => turn.nativeId);
  if (turnIds.length === 0) return [];
  return [{ row, turnIds: turnIds.length === row.checkpointCount ? 'all' : turnIds }];
}

function skippedOf({ row, turns, hold, reached }: Judged): Skipped[] {
  if (hold) return reached.includes(true) ? [skippedSession(row, hold, 'retention')] : [];
  return turns.filter((turn, at) => reached[at] && isProtected(turn)).map((turn) => skippedTurn(row, turn));
}

/** A turn with nothing stored loses nothing, unless a deleted session goes whole and takes the turn with it. */
function shownVerdicts({ row, turns, verdicts }: Judged): Verdict[] {
  if (row.state === 'deleted' && verdicts.every(isGoing)) return verdicts;
  return verdicts.map((verdict, position) => (isGoing(verdict) && turns[position]?.empty ? 'empty' : verdict));
}

function countOf(verdicts: Verdict[]): VerdictCounts {
  const counts: VerdictCounts = {};
  for (const verdict of verdicts) counts[verdict] = (counts[verdict] ?? 0) + 1;
  return counts;
}

export class Retention {
  /** The last preview, which the list of sessions, its bytes and each opened session all ask for. */
  private previewed: { key: string; judged: Promise<Judged[]> } | undefined;
  private previewedTurns: Map<string, Turn[]> | undefined;
  /** Controls that move quickly must not fill the workers. */
  private readonly onePreviewAtATime = pLimit(1);

  constructor(
    private readonly core: Core,
    private readonly operations: Operations,
    private readonly usage: Usage,
  ) {
    core.events.subscribe(({ topic }) => {
      if (topic === 'history') this.previewedTurns = undefined;
      if (topic === 'history' || topic === 'storage') this.previewed = undefined;
    });
  }

  policy(changes: Partial<RetentionPolicy> = {}): RetentionPolicy {
    return { ...this.core.settings.get(POLICY), ...changes };
  }

  save(changes: Partial<RetentionPolicy>): RetentionPolicy {
    this.core.settings.set(POLICY, this.policy(changes));
    return this.policy();
  }

  async draft(deleteNow?: boolean): Promise<Draft> {
    return removalDraft(await this.select(await this.judge(this.policy(), () => this.storedTurns())), deleteNow);
  }

  async runIfAutomatic(): Promise<void> {
    const policy = this.policy();
    if (!policy.auto || !hasAnyLimit(policy)) return;
    const plan = await this.operations.plan({ kind: 'retention' });
    if (plan.steps.length > 0) await this.operations.apply(plan.id, { automatic: true });
  }

  async preview(query: PageQuery, changes?: Partial<RetentionPolicy>, measure = false): Promise<RetentionPreview> {
    const judged = await this.judgeForPreview(changes);
    const listed = judged
      .toSorted((a, b) => b.row.updatedAtMs - a.row.updatedAtMs)
      .map((each) => ({
        id: each.id,
        source: each.row.source,
        title: each.row.title,
        counts: countOf(shownVerdicts(each)),
      }))
      .sort((a, b) => goingCount(b.counts) - goingCount(a.counts));
    const freed = async () => this.operations.previewRemoval((await this.select(judged)).stores);
    return {
      ...pagedArray(query, listed),
      counts: countOf(judged.flatMap(shownVerdicts)),
      losingSources: [...new Set(listed.filter(({ counts }) => goingCount(counts) > 0).map(({ source }) => source))],
      freedBytes: measure ? (await this.onePreviewAtATime(freed)).freedBytes : null,
    };
  }

  async previewSession(
    id: string,
    query: PageQuery,
    changes?: Partial<RetentionPolicy>,
  ): Promise<Page<CheckpointVerdict>> {
    const row = this.core.sessions.row(id);
    const judged = (await this.judgeForPreview(changes)).find((each) => each.id === row.id);
    const verdicts = new Map(judged && shownVerdicts(judged).map((verdict, at) => [judged.turns[at]?.id, verdict]));
    const { number, prompt, startedAtMs } = checkpoints;
    const turns = this.core.index
      .select({ id: checkpoints.id, number, prompt, startedAtMs })
      .from(checkpoints)
      .where(eq(checkpoints.sessionId, id))
      .orderBy(number)
      .all();
    const items = turns.reverse().map((turn) => ({
      ...turn,
      prompt: turn.prompt.slice(0, PROMPT_CHARS),
      // The policy never sees a turn that only the vault has.
      verdict: verdicts.get(turn.id) ?? 'pinned',
    }));
    return pagedArray(query, items);
  }

  private judgeForPreview(changes?: Partial<RetentionPolicy>): Promise<Judged[]> {
    const policy = this.policy(changes);
    const key = JSON.stringify([policy, Math.floor(this.core.now() / 60_000)]);
    if (this.previewed?.key === key) return this.previewed.judged;
    const judged = this.judge(policy, () => (this.previewedTurns ??= this.storedTurns()));
    this.previewed = { key, judged };
    judged.catch(() => {
      this.previewed = undefined;
    });
    return judged;
  }

  private storedTurns(): Map<string, Turn[]> {
    return turnsBySession(this.core, eq(checkpoints.vaultOnly, false));
  }

  private subjects(turns: Map<string, Turn[]>): Subject[] {
    const rows = this.core.index
      .select()
      .from(sessions)
      .where(and(eq(sessions.visible, true), isNotNull(sessions.entry)))
      .orderBy(sessions.createdAtMs, sessions.id)
      .all();
    return rows
      .filter(({ id }) => turns.has(id))
      .map((row) => {
        const { id, workspace } = row;
        return { id, workspace, row, hold: holdOf(this.core, row, 'retention'), turns: turns.get(id) ?? [] };
      });
  }

  private async judge(policy: RetentionPolicy, turns: () => Map<string, Turn[]>): Promise<Judged[]> {
    const sized = [policy, ...policy.overrides].filter(({ maxBytes }) => maxBytes !== null);
    if (sized.length > 0) await this.usage.meter.measure('changed');
    const subjects = this.subjects(turns());
    const removals = new Removals(this.core);
    const overSize = new Set<string>();
    for (const limits of sized) {
      // Data that retention can never take must not push out the data that it can.
      const counted = subjects.filter(
        ({ row }) => limitsOf(policy, row.workspace) === limits && supports(row, 'retention'),
      );
      const freedBy = async (turnIds: ReadonlySet<string>) => {
        const choices = counted.flatMap((subject) => choiceOf(subject, (id) => turnIds.has(id)));
        const stores = await removals.of(choices);
        return (await this.onePreviewAtATime(() => this.operations.previewRemoval(stores))).freedBytes;
      };
      for (const id of await turnsOverSize(counted, limits.maxBytes ?? 0, this.usage.ledger, freedBy)) overSize.add(id);
    }
    const facts = { nowMs: this.core.now(), overSize };
    return subjects.map((subject) => {
      const limits = limitsOf(policy, subject.workspace);
      const unprotected = {
        workspace: null,
        turns: subject.turns.map((turn) => ({ ...turn, pinned: false, open: false })),
      };
      const reached = verdictsOf(unprotected, limits, facts).map(isGoing);
      return { ...subject, verdicts: verdictsOf(subject, limits, facts), reached };
    });
  }

  private async select(judged: Judged[]): Promise<Selection> {
    const choices = judged.flatMap((each) => choiceOf(each, (_, at) => isGoing(each.verdicts[at] ?? 'no-limit')));
    return { choices, stores: await new Removals(this.core).of(choices), skipped: judged.flatMap(skippedOf) };
  }
}
