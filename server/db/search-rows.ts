import type { SearchQuery } from '../../shared/api/search.ts';
import type { SearchTerms } from '../domain/search-terms.ts';
import { keyNear } from './checkpoint-rows.ts';
import type { IndexDb } from './index-db.ts';
import type { CheckpointRow, SessionRow } from './index-schema.ts';

export type SearchFilter = Pick<SearchQuery, 'source' | 'workspaceId' | 'sinceMs' | 'untilMs'>;

interface Candidate extends Pick<SessionRow, 'title' | 'source' | 'workspace'> {
  sessionId: string;
  atMs: number;
}

export interface SessionCandidate extends Candidate, Pick<SessionRow, 'agentTitle'> {}

export interface TurnCandidate
  extends Candidate,
    Pick<CheckpointRow, 'key' | 'id' | 'number' | 'prompt' | 'turn'>,
    Pick<SessionRow, 'storeId'> {
  inherited: 0 | 1;
  resolved: 0 | 1;
}

/** A short word is usually common, and then the newest turns fill a page sooner than the index could. */
const NEWEST_TURNS = 400;
/** A word that starts more trigrams than this is everywhere, and the index would not narrow the search. */
const MOST_TRIGRAMS = 1000;
/** Turns that began in the same second spread over the keys after theirs. */
const KEY_SLACK_MS = 7 * 24 * 3600_000;

const passesFilter = (time: string): string => `
  (@source is null or s.source = @source) and (@workspaceId is null or s.workspace_id = @workspaceId)
  and ${time} >= @sinceMs and ${time} < @untilMs`;

const turnsFrom = (tables: string, key: string, condition: string): string => `
  select c.key, c.id, c.number, c.prompt, c.turn, c.inherited, c.resolved, c.started_at_ms as atMs,
    s.id as sessionId, s.title, s.source, s.workspace, s.store_id as storeId
  from ${tables} cross join sessions s on s.id = c.session_id
  where ${condition} and ${key} >= cast(@lowKey as integer) and ${key} < cast(@belowKey as integer)
    and s.visible and ${passesFilter('c.started_at_ms')}
  order by ${key} desc`;

function parametersOf(
  { source, workspaceId, sinceMs = -Infinity, untilMs = Infinity }: SearchFilter,
  belowKey = Infinity,
) {
  return {
    source: source ?? null,
    workspaceId: workspaceId ?? null,
    sinceMs,
    untilMs,
    lowKey: keyNear(sinceMs),
    belowKey: Math.min(belowKey, untilMs === Infinity ? belowKey : keyNear(untilMs + KEY_SLACK_MS)),
  };
}

const quoted = (trigram: string): string => `"${trigram.replaceAll('"', '""')}"`;

const trigramsOf = ([...letters]: string): string[] =>
  letters.slice(2).map((_, start) => letters.slice(start, start + 3).join(''));

/** Rows that may match, newest first and read one at a time. The caller checks each against the words. */
export class SearchRows {
  constructor(private readonly index: IndexDb) {}

  sessions(terms: SearchTerms, filter: SearchFilter): Iterable<SessionCandidate> {
    const patterns = terms.likePatterns();
    const titleMatches = patterns.map(() => `(s.title || ' ' || coalesce(s.agent_title, '')) like ?`).join(' and ');
    return this.rows(
      `select s.id as sessionId, s.title, s.agent_title as agentTitle, s.source, s.workspace, s.updated_at_ms as atMs
       from sessions s indexed by session_titles
       where s.visible = 1 and ${titleMatches} and ${passesFilter('s.updated_at_ms')} order by s.updated_at_ms desc`,
      patterns,
      parametersOf(filter),
    );
  }

  turnsWithIds(ids: string[], filter: SearchFilter, belowKey?: number): Iterable<TurnCandidate> {
    const tables = 'json_each(?) wanted cross join checkpoints c on c.id = wanted.value';
    return this.rows(turnsFrom(tables, '+c.key', 'true'), JSON.stringify(ids), parametersOf(filter, belowKey));
  }

  *turns({ words }: SearchTerms, filter: SearchFilter, belowKey?: number): Iterable<TurnCandidate> {
    const parameters = parametersOf(filter, belowKey);
    const everyTurn = turnsFrom('checkpoints c', 'c.key', 'true');
    const needed = [...new Set(words.flatMap(trigramsOf))].map(quoted);
    // Beside a longer word, two ASCII characters would cost more to look up than they rule out.
    const shortWords = words.filter((word) => [...word].length < 3 && (needed.length === 0 || /[^ -~]/.test(word)));
    if (shortWords.length > 0) {
      const lowKey = Math.max(parameters.lowKey, this.keyAfterNewest(parameters.belowKey));
      yield* this.rows<TurnCandidate>(everyTurn, { ...parameters, lowKey });
      if (lowKey === parameters.lowKey) return;
      parameters.belowKey = lowKey;
    }
    for (const word of shortWords) {
      const trigrams = this.trigramsStartingWith(word.toLowerCase());
      if (trigrams.length === 0) return;
      if (trigrams.length <= MOST_TRIGRAMS) needed.push(`(${trigrams.map(quoted).join(' OR ')})`);
    }
    const indexed = 'checkpoint_text cross join checkpoints c on c.key = checkpoint_text.rowid';
    yield* needed.length === 0
      ? this.rows<TurnCandidate>(everyTurn, parameters)
      : this.rows<TurnCandidate>(
          turnsFrom(indexed, 'checkpoint_text.rowid', 'checkpoint_text match ?'),
          needed.join(' AND '),
          parameters,
        );
  }

  private keyAfterNewest(belowKey: number): number {
    const statement = `select key from checkpoints where key < ? order by key desc limit 1 offset ${NEWEST_TURNS}`;
    return this.index.$client.prepare<[number], number>(statement).pluck().get(belowKey) ?? 0;
  }

  private trigramsStartingWith(start: string): string[] {
    return this.index.$client
      .prepare<[string, string], string>(
        `select term from checkpoint_trigrams where term >= ? and term < ? limit ${MOST_TRIGRAMS + 1}`,
      )
      .pluck()
      .all(start, `${start}\u{10ffff}`);
  }

  /** A statement that is being read blocks every write, so it starts only when its first row is asked for. */
  private *rows<Row>(statement: string, ...parameters: unknown[]): Iterable<Row> {
    yield* this.index.$client.prepare<unknown[], Row>(statement).iterate(...parameters);
  }
}
