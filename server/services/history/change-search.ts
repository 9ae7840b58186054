import type { ResponseOf } from '../../../shared/api/endpoint.ts';
import type { Excerpt, SearchHit, SearchQuery, search } from '../../../shared/api/search.ts';
import { RewindowError } from '../../../shared/errors.ts';
import type { TurnFile } from '../../domain/readings.ts';
import { SearchTerms } from '../../domain/search-terms.ts';
import { isSmallText } from '../../domain/sides.ts';
import type { ResolvedTurn } from '../../domain/turn.ts';
import type { WorkerPool } from '../../workers/pool.ts';
import type { History } from './history.ts';

/** A few turns first, so that the first hits come at once. */
const [FIRST_TURNS, MOST_TURNS] = [16, 256];
const EXCERPTS = 3;

const isComparable = ({ before, after }: TurnFile): boolean => isSmallText(before) && isSmallText(after);
const mayBeText = ({ before, after }: TurnFile): boolean =>
  [before, after].every((side) => side.state !== 'present' || side.format.kind === 'text');

function hitOn(turn: ResolvedTurn, found: [TurnFile, Excerpt][]): SearchHit {
  const { title, source, workspace } = turn.session;
  return {
    ...{ sessionId: turn.sessionId, checkpointId: turn.id, number: turn.number, atMs: turn.startedAtMs },
    path: found[0]?.[0].path,
    session: { title, source, workspace },
    heading: { field: 'prompt', ...new SearchTerms('').excerpt(turn.prompt) },
    excerpts: found.slice(0, EXCERPTS).map(([{ displayPath, sensitive }, excerpt]) => ({
      ...excerpt,
      file: displayPath,
      ...(sensitive && { text: '', marks: [] }),
    })),
  };
}

/** Finds the turns that added or removed a text. Nothing is indexed: each version is read from where it lies. */
export class ChangeSearch {
  constructor(
    private readonly history: History,
    private readonly pool: WorkerPool,
  ) {}

  async find(query: SearchQuery, signal: AbortSignal): Promise<ResponseOf<typeof search>> {
    const { q, limit, cursor = String(Number.MAX_SAFE_INTEGER), withinMs = Infinity, workspaceId } = query;
    if (!/^-?\d{1,16}$/.test(cursor))
      throw new RewindowError('bad_request', 'The cursor is not one that this search gave.');
    if (q.trim() === '') return { items: [], nextCursor: null };
    const { turns, resolver, workspaces } = this.history;
    const filter = {
      ...query,
      workspaceIds: workspaceId === undefined ? undefined : workspaces.idsIn(workspaces.pathOf(workspaceId)),
    };
    const deadline = performance.now() + withinMs;
    const items: SearchHit[] = [];
    let [belowKey, uncomparedCount] = [Number(cursor), 0];
    for (let size = FIRST_TURNS; ; size = Math.min(MOST_TURNS, size * 2)) {
      signal.throwIfAborted();
      const batch = await resolver.cached(turns.changing(filter, belowKey, size), signal);
      const results = await this.compare(batch, q, signal);
      for (const turn of batch) {
        if (items.length === limit) return { items, uncomparedCount, nextCursor: String(belowKey) };
        const files = [...turn.files.values()];
        const found = files.flatMap((file): [TurnFile, Excerpt][] => {
          const excerpt = results.get(file);
          return excerpt ? [[file, excerpt]] : [];
        });
        if (found.length > 0) items.push(hitOn(turn, found));
        uncomparedCount += files.filter(
          (file) => results.get(file) === null || (!results.has(file) && mayBeText(file)),
        ).length;
        belowKey = turn.scan.key;
      }
      if (batch.length < size) return { items, uncomparedCount, nextCursor: null };
      if (performance.now() > deadline) return { items, uncomparedCount, nextCursor: String(belowKey) };
    }
  }

  private async compare(turns: ResolvedTurn[], sought: string, signal: AbortSignal) {
    const files = turns.flatMap((turn) => [...turn.files.values()].filter(isComparable));
    const tasks = this.pool.tasks('texts');
    const results = await this.history.contents.inBatches(
      files,
      turns,
      (versions, batch) => tasks.findChanged(versions, batch, sought),
      signal,
    );
    return new Map(files.map((file, position) => [file, results[position]]));
  }
}
