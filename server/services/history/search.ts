import type { Page } from '../../../shared/api/endpoint.ts';
import type { Excerpt, SearchHit, SearchQuery } from '../../../shared/api/search.ts';
import { RewindowError } from '../../../shared/errors.ts';
import type { IndexDb } from '../../db/index-db.ts';
import { SearchRows, type SessionCandidate, type TurnCandidate } from '../../db/search-rows.ts';
import { scannedTurnOf } from '../../db/turn-row.ts';
import { displayPathOf } from '../../domain/recorded-path.ts';
import { SearchTerms } from '../../domain/search-terms.ts';
import type { Vault } from '../../vault/vault.ts';

const EXCERPTS_PER_FIELD = 2;

/** Sessions are counted off; checkpoints go on below a key, so that a deep page costs no more than the first. */
interface Position {
  sessionsPassed: number;
  belowKey?: number;
}

interface TurnMatch {
  row: TurnCandidate;
  paths: string[];
  commands: string[];
  pin: string[];
}

function positionOf(cursor = '0-'): Position {
  const [, sessions, key] = /^(\d{1,15})-(\d{0,15})$/.exec(cursor) ?? [];
  if (!sessions) throw new RewindowError('bad_request', 'The cursor is not one that this search gave.');
  return { sessionsPassed: Number(sessions), belowKey: key ? Number(key) : undefined };
}

function firstMatches<Row, Match>(rows: Iterable<Row>, count: number, match: (row: Row) => Match | false): Match[] {
  const found: Match[] = [];
  for (const row of rows) {
    const matched = match(row);
    if (matched && found.push(matched) === count) break;
  }
  return found;
}

function hitOn({ sessionId, atMs, title, source, workspace }: SessionCandidate | TurnCandidate) {
  return { sessionId, atMs, session: { title, source, workspace } };
}

function sessionHit(terms: SearchTerms, row: SessionCandidate): SearchHit {
  const titled = (title: string): Excerpt => ({ field: 'title', ...terms.excerpt(title) });
  const excerpts = row.agentTitle && !terms.allIn(row.title) ? [titled(row.agentTitle)] : [];
  return { ...hitOn(row), heading: titled(row.title), excerpts };
}

function turnHit(terms: SearchTerms, { row, paths, commands, pin }: TurnMatch): SearchHit {
  const best = <Item>(items: Item[], score: (item: Item) => number): Item[] =>
    items
      .map((item) => ({ item, score: score(item) }))
      .filter(({ score }) => score > 0)
      .sort((a, b) => b.score - a.score)
      .slice(0, EXCERPTS_PER_FIELD)
      .map(({ item }) => item);
  const excerptsOf = (field: Excerpt['field'], texts: string[]): Excerpt[] =>
    best(texts, (text) => terms.countIn(text)).map((text) => ({ field, ...terms.excerpt(text) }));
  // A word in the name of the workspace is in all of its paths, and says the least about any of them.
  const files = best(
    paths
      .filter((path) => terms.countIn(path) > 0)
      .map((path) => ({ path, short: displayPathOf(row.workspace, path) })),
    ({ path, short }) => terms.countIn(path) + terms.countIn(short),
  );
  const shortPaths = files.map(({ short }) => short);
  const needsWholePath = !terms.allIn([row.prompt, ...shortPaths, ...commands, ...pin].join('\n'));
  const shownPaths = needsWholePath ? files.slice(0, 1).map(({ path }) => path) : shortPaths;
  return {
    ...hitOn(row),
    checkpointId: row.id,
    path: files[0]?.path,
    number: row.number,
    inherited: row.inherited === 1,
    heading: { field: 'prompt', ...terms.excerpt(row.prompt) },
    excerpts: [...excerptsOf('pin', pin), ...excerptsOf('path', shownPaths), ...excerptsOf('command', commands)],
  };
}

export class Search {
  private readonly rows: SearchRows;

  constructor(
    index: IndexDb,
    private readonly vault: Vault,
  ) {
    this.rows = new SearchRows(index);
  }

  find(query: SearchQuery): Page<SearchHit> {
    const terms = new SearchTerms(query.q);
    const position = positionOf(query.cursor);
    if (terms.words.length === 0) return { items: [], nextCursor: null };
    const sessions = query.kind === 'checkpoint' ? [] : this.sessions(terms, query, position);
    const turns = query.kind === 'session' ? [] : this.turns(terms, query, position);
    const items: SearchHit[] = [];
    while (items.length < query.limit) {
      const [session, turn] = [sessions[0], turns[0]];
      if (session && (!turn || session.atMs >= turn.row.atMs)) {
        items.push(sessionHit(terms, session));
        sessions.shift();
        position.sessionsPassed++;
      } else if (turn) {
        items.push(turnHit(terms, turn));
        turns.shift();
        position.belowKey = turn.row.key;
      } else break;
    }
    const hasMore = sessions.length + turns.length > 0;
    return { items, nextCursor: hasMore ? `${position.sessionsPassed}-${position.belowKey ?? ''}` : null };
  }

  private sessions(terms: SearchTerms, query: SearchQuery, { sessionsPassed }: Position): SessionCandidate[] {
    const match = (row: SessionCandidate) => terms.allIn(`${row.title}\n${row.agentTitle ?? ''}`) && row;
    return firstMatches(this.rows.sessions(terms, query), sessionsPassed + query.limit + 1, match).slice(
      sessionsPassed,
    );
  }

  private turns(terms: SearchTerms, query: SearchQuery, { belowKey }: Position): TurnMatch[] {
    const pinTexts = this.pinTexts(terms);
    const match = (row: TurnCandidate): TurnMatch | false => {
      const { commands, paths: scanned } = scannedTurnOf(row);
      const paths: string[] = row.paths === null ? scanned : JSON.parse(row.paths);
      const pin = pinTexts.get(row.id) ?? [];
      return terms.allIn([row.prompt, ...paths, ...commands, ...pin].join('\n')) && { row, paths, commands, pin };
    };
    // Pins are the user's data and so are not in the index. Their turns are checked apart from it.
    const pinned = pinTexts.size === 0 ? [] : this.rows.turnsWithIds([...pinTexts.keys()], query, belowKey);
    return [
      ...firstMatches(pinned, query.limit + 1, match),
      ...firstMatches(
        this.rows.turns(terms.words, terms.likePatterns(), query, belowKey),
        query.limit + 1,
        (row) => !pinTexts.has(row.id) && match(row),
      ),
    ].sort((a, b) => b.row.key - a.row.key);
  }

  /** Name and note of each pin that holds any of the words, by checkpoint. */
  private pinTexts(terms: SearchTerms): Map<string, string[]> {
    const matching = this.vault.wordedPins().filter(({ name, note }) => terms.countIn(`${name}\n${note}`) > 0);
    return new Map(matching.map(({ checkpointId, name, note }) => [checkpointId, [name, note]]));
  }
}
