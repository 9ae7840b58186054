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

export interface TurnCandidate extends Candidate, Pick<CheckpointRow, 'key' | 'id' | 'number' | 'prompt' | 'turn'> {
  inherited: 0 | 1;
  paths: string | null;
}

export interface NamedFile {
  path: string;
  /** Of a turn that names it. */
  key: number;
}

/** A short word is usually common, and then this many turns fill a page sooner than the word could be looked up. */
const FIRST_CANDIDATES = 1000;
/** A word that starts more trigrams than this is everywhere, and the index would not narrow the search. */
const MOST_TRIGRAMS = 1000;
const FEW_TURNS = 10_000;
/** Turns that began in the same second spread over the keys after theirs. */
const KEY_SLACK_MS = 7 * 24 * 3600_000;

/** Where the keys of candidates come from, as a table called `found`. */
const KEYS = {
  all: '(select key from checkpoints)',
  indexed: '(select rowid as key from checkpoint_text where checkpoint_text match @trigrams)',
  listed: '(select key from checkpoints where id in (select value from json_each(@ids)))',
};

// FTS5 makes use of a bound only if it is an integer, and a JavaScript number arrives as a real.
const IN_KEY_RANGE = 'found.key >= cast(@lowKey as integer) and found.key < cast(@belowKey as integer)';

const SESSION_PASSES =
  '(@source is null or s.source = @source) and (@workspaceId is null or s.workspace_id = @workspaceId)';

// Tested on the key alone, so that a filter that few turns pass does not cost a read of every row with a common word.
const AMONG_FEW = `(not @few or +found.key in
  (select key from checkpoints where session_id in (select id from sessions s where ${SESSION_PASSES})))`;

const passesFilter = (time: string): string => `${SESSION_PASSES} and ${time} >= @sinceMs and ${time} < @untilMs`;

/** Each pattern must match one of the columns. */
const eitherLike = (patterns: string[], ...columns: string[]): string =>
  [
    'true',
    ...patterns.map((_, index) => `(${columns.map((column) => `${column} like @like${index}`).join(' or ')})`),
  ].join(' and ');

const likeParameters = (patterns: string[]) =>
  Object.fromEntries(patterns.map((each, index) => [`like${index}`, each]));

// LIKE stops reading at a NUL.
const turnsFrom = (keys: string, patterns: string[]): string => `
  select c.key, c.id, c.number, c.prompt, c.turn, c.paths, c.inherited, c.started_at_ms as atMs,
    s.id as sessionId, s.title, s.source, s.workspace
  from ${keys} found cross join checkpoints c on c.key = found.key cross join sessions s on s.id = c.session_id
  where ${IN_KEY_RANGE} and ${AMONG_FEW} and (${eitherLike(patterns, 'c.prompt', 'c.turn', 'c.paths')} or instr(c.prompt, char(0)))
    and s.visible and ${passesFilter('c.started_at_ms')}
  order by found.key desc`;

function parametersOf(
  { source, workspaceId, sinceMs = -Infinity, untilMs = Infinity }: SearchFilter,
  belowKey = Infinity,
) {
  return {
    source: source ?? null,
    workspaceId: workspaceId ?? null,
    few: 0,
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
    return this.rows(
      `select s.id as sessionId, s.title, s.agent_title as agentTitle, s.source, s.workspace, s.updated_at_ms as atMs
       from sessions s indexed by session_titles
       where s.visible = 1 and ${eitherLike(patterns, 's.title', 's.agent_title')} and ${passesFilter('s.updated_at_ms')}
       order by s.updated_at_ms desc`,
      { ...parametersOf(filter), ...likeParameters(patterns) },
    );
  }

  /** A file comes once for every turn that names it. */
  files(terms: SearchTerms): Iterable<NamedFile> {
    const patterns = terms.likePatterns();
    const matches = patterns.map((_, index) => `path like @like${index}`).join(' and ');
    return this.rows(
      `select path, checkpoint_key as key from checkpoint_paths cross join paths on paths.id = path_id
       ${matches && `where +path_id in (select id from paths where ${matches})`} order by checkpoint_key desc`,
      likeParameters(patterns),
    );
  }

  turnsWithIds(ids: string[], filter: SearchFilter, belowKey?: number): Iterable<TurnCandidate> {
    return this.rows(turnsFrom(KEYS.listed, []), { ...parametersOf(filter, belowKey), ids: JSON.stringify(ids) });
  }

  /** `patterns` rule rows out before they are read. */
  *turns(words: string[], patterns: string[], filter: SearchFilter, belowKey?: number): Iterable<TurnCandidate> {
    const parameters = {
      ...parametersOf(filter, belowKey),
      ...likeParameters(patterns),
      few: Number(this.fewPass(filter)),
    };
    const needed = [...new Set(words.flatMap(trigramsOf))].map(quoted);
    const keys = () => (needed.length === 0 ? KEYS.all : KEYS.indexed);
    const bound = (lowKey = parameters.lowKey) => ({ ...parameters, lowKey, trigrams: needed.join(' AND ') });
    const shortWords = words.filter((word) => [...word].length < 3);
    if (shortWords.length > 0) {
      const [last] = this.rows<{ key: number }>(
        `select key from ${keys()} found where ${IN_KEY_RANGE} order by key desc limit 1 offset ${FIRST_CANDIDATES}`,
        bound(),
      );
      yield* this.rows<TurnCandidate>(turnsFrom(keys(), patterns), bound(last?.key));
      if (!last) return;
      parameters.belowKey = last.key;
    }
    for (const word of shortWords) {
      const trigrams = this.trigramsStartingWith(word.toLowerCase());
      if (trigrams.length === 0) return;
      if (trigrams.length <= MOST_TRIGRAMS) needed.push(`(${trigrams.map(quoted).join(' OR ')})`);
    }
    yield* this.rows<TurnCandidate>(turnsFrom(keys(), patterns), bound());
  }

  private fewPass(filter: SearchFilter): boolean {
    if (filter.source === undefined && filter.workspaceId === undefined) return false;
    const statement = `select total(checkpoint_count) as turns from sessions s where ${SESSION_PASSES}`;
    const [passing] = this.rows<{ turns: number }>(statement, parametersOf(filter));
    return (passing?.turns ?? 0) < FEW_TURNS;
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
  private *rows<Row>(statement: string, parameters: object): Iterable<Row> {
    yield* this.index.$client.prepare<object, Row>(statement).iterate(parameters);
  }
}
