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
import { limitsOf, verdictsOf } from '../../domain/retention.ts';
import type { KnownSession, TurnFacts } from '../../domain/turn.ts';
import type { Draft, DraftedRequests } from '../operations/draft.ts';
import type { RemovalPreviews } from '../operations/removal-preview.ts';
import { pagedArray } from '../paging.ts';
import type { Setting, Settings } from '../settings.ts';
import type { UserData } from '../user-data.ts';
import { removalDraft, type Selection } from './cleanup.ts';
import {
  type Choice,
  isEmpty,
  isGone,
  isProtected,
  type SelectionParts,
  StoreRequests,
  shieldOf,
  skippedSession,
  skippedTurn,
  supports,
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
  session: KnownSession;
}

interface RetentionParts extends SelectionParts {
  previews: RemovalPreviews;
  usage: Usage;
  settings: Settings;
  userData: UserData;
}

interface Judged extends Subject {
  verdicts: Verdict[];
  /** Whether a limit reaches each turn, protected or not. */
  reached: boolean[];
}

function choiceOf({ session, turns }: Subject, goes: (id: string, position: number) => boolean): Choice[] {
  const turnIds = turns.filter(({ id }, position) => goes(id, position)).map((turn) => turn.nativeId);
  if (turnIds.length === 0) return [];
  const onlyOurs = !supports(session, 'retention');
  return [{ session, turnIds: turnIds.length === session.checkpointCount ? 'all' : turnIds, onlyOurs }];
}

function skippedOf({ session, turns, shield, reached }: Judged): Skipped[] {
  if (shield) return reached.includes(true) ? [skippedSession(session, shield, 'retention')] : [];
  return turns.filter((turn, at) => reached[at] && isProtected(turn)).map((turn) => skippedTurn(session, turn));
}

/** A turn with nothing stored loses nothing, unless a deleted session goes whole and takes the turn with it. */
function shownVerdicts({ session, turns, verdicts }: Judged): Verdict[] {
  if (session.state === 'deleted' && verdicts.every(isGoing)) return verdicts;
  return verdicts.map((verdict, position) =>
    isGoing(verdict) && turns[position] && isEmpty(turns[position]) ? 'empty' : verdict,
  );
}

function countOf(verdicts: Verdict[]): VerdictCounts {
  const counts: VerdictCounts = {};
  for (const verdict of verdicts) counts[verdict] = (counts[verdict] ?? 0) + 1;
  return counts;
}

export class Retention {
  /** The last preview, which the list of sessions, its bytes and each opened session all ask for. */
  private previewed: { key: string; judged: Promise<Judged[]> } | undefined;
  private loaded: { revision: number; turns: Map<string, TurnFacts[]> } | undefined;
  /** Controls that move quickly must not fill the workers. */
  private readonly onePreviewAtATime = pLimit(1);

  constructor(private readonly parts: RetentionParts) {}

  policy(changes: Partial<RetentionPolicy> = {}): RetentionPolicy {
    return { ...this.parts.settings.get(POLICY), ...changes };
  }

  save(changes: Partial<RetentionPolicy>): RetentionPolicy {
    this.parts.settings.set(POLICY, this.policy(changes));
    return this.policy();
  }

  async plan({ deleteNow, sparePutBack }: DraftedRequests['retention']): Promise<Draft> {
    const policy = this.policy();
    const spared = sparePutBack ? this.parts.userData.sparedIds() : undefined;
    const draft = removalDraft(await this.select(await this.judge(policy, spared)), deleteNow);
    const { keepLatest, maxAgeDays, maxBytes } = limitsOf(policy, draft.subject?.workspace ?? null);
    return { ...draft, subject: { ...draft.subject, limits: { keepLatest, maxAgeDays, maxBytes } } };
  }

  isAutomatic(): boolean {
    const policy = this.policy();
    return policy.auto && hasAnyLimit(policy);
  }

  async preview(query: PageQuery, changes?: Partial<RetentionPolicy>, measure = false): Promise<RetentionPreview> {
    const judged = await this.judgeForPreview(changes);
    const listed = judged
      .toSorted((a, b) => b.session.updatedAtMs - a.session.updatedAtMs)
      .map((each) => ({
        id: each.id,
        source: each.session.source,
        title: each.session.title,
        counts: countOf(shownVerdicts(each)),
      }))
      .sort((a, b) => goingCount(b.counts) - goingCount(a.counts));
    const freed = async () => this.parts.previews.of(await this.select(judged));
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
    const { sessions, turns } = this.parts.history;
    const session = sessions.get(id);
    const judged = (await this.judgeForPreview(changes)).find((each) => each.id === id);
    const verdicts = new Map(judged && shownVerdicts(judged).map((verdict, at) => [judged.turns[at]?.id, verdict]));
    const items = turns
      .of(session)
      .reverse()
      .map((turn) => ({
        id: turn.id,
        number: turn.number,
        startedAtMs: turn.startedAtMs,
        prompt: turn.prompt.slice(0, PROMPT_CHARS),
        // The policy never sees a turn that only the vault has.
        verdict: verdicts.get(turn.id) ?? 'pinned',
      }));
    return pagedArray(query, items);
  }

  private judgeForPreview(changes?: Partial<RetentionPolicy>): Promise<Judged[]> {
    const policy = this.policy(changes);
    const key = JSON.stringify([policy, this.parts.history.revision(), Math.floor(this.parts.now() / 60_000)]);
    if (this.previewed?.key === key) return this.previewed.judged;
    const judged = this.judge(policy);
    this.previewed = { key, judged };
    judged.catch(() => {
      this.previewed = undefined;
    });
    return judged;
  }

  /** `spared` turns count as pinned. */
  private subjects(spared?: Set<string>): Subject[] {
    const { history } = this.parts;
    const revision = history.revision();
    if (this.loaded?.revision !== revision) this.loaded = { revision, turns: history.turns.facts() };
    const bySession = this.loaded.turns;
    return history.sessions.inStores().flatMap((session) => {
      const { id, workspace } = session;
      const stored = bySession.get(id)?.filter((turn) => turn.inStore) ?? [];
      const turns = stored.map((turn) => (spared?.has(turn.id) ? { ...turn, pinned: true } : turn));
      return turns.length > 0
        ? { id, workspace, session, shield: shieldOf(this.parts, session, 'retention'), turns }
        : [];
    });
  }

  private async judge(policy: RetentionPolicy, spared?: Set<string>): Promise<Judged[]> {
    const sized = [policy, ...policy.overrides].filter(({ maxBytes }) => maxBytes !== null);
    const subjects = this.subjects(spared);
    const removals = new StoreRequests(this.parts);
    const overSize = new Set<string>();
    for (const limits of sized) {
      const ledger = await this.parts.usage.freshLedger();
      // Data that retention can never take must not push out the data that it can.
      const counted = subjects.filter(
        ({ session }) => limitsOf(policy, session.workspace) === limits && supports(session, 'retention'),
      );
      const freedBy = async (turnIds: ReadonlySet<string>) => {
        const choices = counted.flatMap((subject) => choiceOf(subject, (id) => turnIds.has(id)));
        const stores = await removals.of(choices);
        return (await this.onePreviewAtATime(() => this.parts.previews.of({ stores }))).freedBytes;
      };
      for (const id of await turnsOverSize(counted, limits.maxBytes ?? 0, ledger, freedBy)) overSize.add(id);
    }
    const facts = { nowMs: this.parts.now(), overSize };
    return subjects.map((subject) => {
      const limits = limitsOf(policy, subject.workspace);
      const unprotected = {
        workspace: null,
        turns: subject.turns.map((turn) => ({ ...turn, pinned: false, flagged: false, open: false })),
      };
      const reached = verdictsOf(unprotected, limits, facts).map(isGoing);
      return { ...subject, verdicts: verdictsOf(subject, limits, facts), reached };
    });
  }

  private async select(judged: Judged[]): Promise<Selection> {
    const choices = judged.flatMap((each) => choiceOf(each, (_, at) => isGoing(each.verdicts[at] ?? 'no-limit')));
    const turns = judged.flatMap((each) =>
      each.turns.filter((turn, at) => isGoing(each.verdicts[at] ?? 'no-limit') && !isGone(turn)),
    );
    return {
      choices,
      turns,
      stores: await new StoreRequests(this.parts).of(choices),
      skipped: judged.flatMap(skippedOf),
    };
  }
}
