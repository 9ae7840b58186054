import type { Gap } from '../../../shared/model.ts';
import type { RecordedChange, Store } from '../store.ts';
import { inferredSide } from '../support/tree-sides.ts';
import { type Deed, deedsOf } from './deeds.ts';
import { NamedFiles } from './named-files.ts';
import { ProjectGit } from './project-git.ts';
import { isWrite } from './trail.ts';
import type { Surroundings, TurnLog } from './turn-log.ts';
import { afterOf, beforeOf } from './turn-sides.ts';
import { type Sources, type Trail, Walk } from './walk.ts';
import { authorOf } from './whose-change.ts';

/** How many turns on each side are searched for what a file held. */
export const NEIGHBOURS = 40;

const ALONE: Surroundings = { around: () => ({ earlier: [], later: [] }), isEditedElsewhere: () => false };

function cached<Key, Value>(
  cache: { get(key: Key): Value | undefined; set(key: Key, value: Value): unknown },
  key: Key,
  make: () => Value,
): Value {
  const value = cache.get(key) ?? make();
  cache.set(key, value);
  return value;
}

/** The name that a file had before the turn moved it. */
function renamedFrom({ events }: Trail, before: RecordedChange['before']): string | undefined {
  const first = events.find(isWrite);
  return first?.type === 'arrive' && first.isMove && before.state === 'absent' ? first.from : undefined;
}

/**
 * Works out what a turn did to each file from what its log says, the agent's copies, the project's git objects and
 * the workspace. One serves a whole session. Close it when done.
 */
export class Evidence {
  readonly #sources: Sources;
  readonly #surroundings: Surroundings;
  readonly #repositories = new Map<string, ProjectGit>();
  readonly #named = new WeakMap<TurnLog, Promise<NamedFiles>>();

  constructor(store: Store, surroundings = ALONE) {
    const deeds = new WeakMap<TurnLog, Deed[]>();
    const neighbours = new WeakMap<TurnLog, ReturnType<Surroundings['around']>>();
    this.#surroundings = surroundings;
    this.#sources = {
      store,
      deedsOf: (turn) => cached(deeds, turn, () => deedsOf(store, turn)),
      gitOf: ({ workspace }) => cached(this.#repositories, workspace, () => new ProjectGit(store, workspace)),
      around: (turn) => cached(neighbours, turn, () => surroundings.around(turn)),
    };
  }

  async *changes(turn: TurnLog, wants: (path: string) => boolean): AsyncIterable<RecordedChange> {
    const walk = new Walk(this.#sources, turn);
    const { store } = this.#sources;
    for (const path of new Set([...turn.paths, ...(await this.#namedIn(turn)).paths])) {
      if (!wants(path)) continue;
      const trail = walk.trail(turn, path);
      const author = authorOf(this.#sources, this.#surroundings, walk, trail);
      if (author === 'nobody') continue;
      const before = await beforeOf(store, walk, trail);
      const { atNextPrompt: next } = trail.copies;
      const after =
        author === 'unknown'
          ? inferredSide(next ?? (await afterOf(walk, trail)), 'may-include-later-edits')
          : await afterOf(walk, trail);
      yield {
        path,
        before,
        after,
        changedBy: author === 'agent' ? undefined : author,
        renamedFrom: renamedFrom(trail, before),
      };
    }
  }

  async gaps(turn: TurnLog): Promise<Gap[]> {
    const { gaps } = await this.#namedIn(turn);
    return [...new Map(gaps.map((gap) => [`${gap.reason} ${gap.command}`, gap])).values()];
  }

  async close(): Promise<void> {
    await Promise.all([...this.#repositories.values()].map((git) => git.close()));
  }

  #namedIn(turn: TurnLog): Promise<NamedFiles> {
    return cached(this.#named, turn, () => NamedFiles.of(this.#sources, turn));
  }
}
