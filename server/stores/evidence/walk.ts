import type { RecordedSide, Store } from '../store.ts';
import { isSameContent } from '../support/sides.ts';
import { afterReading, GUESSED_NEW } from './changes.ts';
import type { Deed } from './deeds.ts';
import type { ProjectGit } from './project-git.ts';
import { afterSeeing, type Drift, drifted, isSure, MOST_READINGS, type Reading, readingOf } from './readings.ts';
import { type Event, happeningsOf, isTelling, isWrite, trailOf } from './trail.ts';
import type { Copies, TurnLog } from './turn-log.ts';
import { isWithin, sideNow, statOf } from './workspace.ts';

/** One file in one turn. */
export interface Trail {
  turn: TurnLog;
  path: string;
  copies: Copies;
  atPrompt?: RecordedSide;
  events: Event[];
}

export interface Sources {
  store: Store;
  deedsOf(turn: TurnLog): Deed[];
  gitOf(turn: TurnLog): ProjectGit;
  /** The other turns that are worth a look, nearest first. */
  around(turn: TurnLog): { earlier: TurnLog[]; later: TurnLog[] };
}

const NEXT_COPY: Drift = { reason: 'may-include-later-edits' };
const UNCONFIRMED: Drift = { reason: 'from-command' };

const isAnchor = (event: Event): boolean => event.type === 'copy' && !event.side.inferred;

const unlessSure = (readings: Reading[], isDone: boolean): Reading[] =>
  isDone ? readings : readings.map((reading) => drifted(reading, UNCONFIRMED));

/** Takes readings past an event that has the same meaning in both directions. */
function past(readings: Reading[], event: Event, reason: Drift['reason']): Reading[] {
  if (event.type === 'copy')
    return isAnchor(event) ? [{ side: event.side }] : afterSeeing(readings, { side: event.side });
  if (event.type === 'touch') {
    // What a command was told to change is no longer a fair guess.
    const isNamed = event.odds === 'named';
    const drift = { reason, isLikely: event.odds !== 'possible' };
    return readings.map((each) => ({ ...drifted(each, drift), isWitness: each.isWitness || isNamed }));
  }
  if (event.type !== 'text' || (event.isLoose && readings.some(isSure))) return readings;
  const text = event.load();
  return text === undefined ? readings : afterReading(readings, text);
}

/** Carries what is known of a file forwards and backwards in time: through its turn, and on through other turns. */
export class Walk {
  readonly #sources: Sources;
  readonly #turn: TurnLog;

  /** No walk strays further from `turn` than the turns around it. */
  constructor(sources: Sources, turn: TurnLog) {
    this.#sources = sources;
    this.#turn = turn;
  }

  trail(turn: TurnLog, path: string): Trail {
    const copies = turn.copiesOf(path);
    return { turn, path, copies, ...trailOf(this.#sources.deedsOf(turn), path, copies) };
  }

  /** The readings just before position `at`, from all that came earlier. */
  async forward(trail: Trail, at = Infinity): Promise<Reading[]> {
    const events = trail.events.filter((event) => event.at < at);
    const start = events.findLastIndex((event) => isAnchor(event) || event.type === 'arrive');
    let readings = start < 0 ? await this.#entering(trail) : [];
    for (const event of events.slice(Math.max(start, 0))) {
      if (event.type === 'change') readings = unlessSure(event.change.forward(readings), event.isSure);
      else if (event.type === 'leave') readings = unlessSure([{ side: { state: 'absent' } }], event.isSure);
      else if (event.type === 'arrive') {
        const source = await this.forward(this.trail(trail.turn, event.from), event.at);
        readings = unlessSure(carried(source, event.isMove), event.isSure);
      } else readings = past(readings, event, 'shell-ran-after');
    }
    return readings;
  }

  /** The readings just after position `at`, from all that came later. */
  async backward(trail: Trail, at = -Infinity): Promise<Reading[]> {
    const events = trail.events.filter((event) => event.at > at);
    const end = events.findIndex((event) => isAnchor(event) || event.type === 'leave' || event.type === 'arrive');
    let readings = end < 0 ? await this.#leaving(trail) : [];
    for (const event of events.slice(0, end < 0 ? undefined : end + 1).reverse()) {
      if (event.type === 'change') readings = unlessSure(event.change.backward(readings), event.isSure);
      else if (event.type === 'arrive') {
        readings = event.mayReplace ? [GUESSED_NEW] : unlessSure([{ side: { state: 'absent' } }], event.isSure);
      } else if (event.type === 'leave') {
        const target = await this.backward(this.trail(trail.turn, event.to), event.at);
        readings = unlessSure(carried(target, true), event.isSure);
      } else readings = past(readings, event, 'shell-ran-before');
    }
    return readings;
  }

  /** The nearest turn in that direction that says something of the file. */
  #neighbour({ turn, path }: Trail, direction: 'earlier' | 'later'): Trail | undefined {
    const { earlier, later } = this.#sources.around(this.#turn);
    const line = [...earlier.toReversed(), this.#turn, ...later];
    const index = line.indexOf(turn);
    for (const other of direction === 'later' ? line.slice(index + 1) : line.slice(0, index).reverse()) {
      if (happeningsOf(this.#sources.deedsOf(other), path).some(isTelling)) return this.trail(other, path);
    }
    return undefined;
  }

  /** What the file held as the turn began: by the agent's copy, or else by an earlier turn and by the last commit. */
  async #entering(trail: Trail): Promise<Reading[]> {
    const { turn, path, atPrompt } = trail;
    const copy = readingOf(atPrompt);
    if (copy.length > 0) return copy;
    const previous = this.#neighbour(trail, 'earlier');
    const left = previous ? await this.forward(previous) : [];
    const kept = left.map((each): Reading => {
      const isStale = each.drift?.isLikely === true;
      return { ...each, drift: { reason: 'last-known-content', isLikely: isStale } };
    });
    const git = this.#sources.gitOf(turn);
    // Git keeps whole seconds, so a commit of this very turn can seem to come before it.
    const commits = turn
      .actions()
      .some((action) => action.type === 'command' && /\bgit\b.*\bcommit\b/.test(action.command));
    const { before: head } = await git.headsAround(turn.startedAtMs - (commits ? 999 : 0));
    const isOutdated = previous?.events.some(
      (event) => isWrite(event) && event.type !== 'touch' && event.fromMs > (head?.sinceMs ?? 0) + 999,
    );
    const committed = readingOf(await git.sideAt(head, path), {
      drift: { reason: 'from-git-commit' },
      isWitness: isOutdated,
    });
    return [...kept.slice(0, MOST_READINGS - 1), ...committed];
  }

  /** The file on disk, if one of the turn's own steps was the last to write it. */
  inWorkspace({ turn, path, events, copies }: Trail): Reading[] {
    const { store } = this.#sources;
    const stat = statOf(store, path);
    const last = events.findLastIndex(
      ({ type, deed }) => deed.type === 'edit' || type === 'change' || type === 'arrive',
    );
    const writers = events
      .slice(Math.max(last, 0))
      .filter(({ type, deed }) => type !== 'text' && deed.type !== 'notice');
    if (!stat || stat.isDirectory()) return [];
    // A move or a change of mode shows only in the time of the last change of any kind.
    const isDated = writers.some(
      (event) => isWithin(stat.mtimeMs, event) || (isWrite(event) && isWithin(stat.ctimeMs, event)),
    );
    const isMovedIn = writers[0]?.type === 'arrive' && writers[0].isMove && stat.mtimeMs <= writers[0].toMs;
    if (!isDated && !isMovedIn) return [];
    const side = sideNow(store, turn.workspace, path);
    // An old file can be moved into place later, and keeps its time.
    const { atNextPrompt: next } = copies;
    if (next && next.state !== 'unknown' && !next.inferred && !isSameContent(next, side)) return [];
    return readingOf(
      side,
      !isDated || stat.mtimeMs > turn.endedAtMs + 1 ? { drift: { reason: 'from-workspace' } } : {},
    );
  }

  /**
   * What the file held as the turn ended. Anything seen later may hold the user's own work, so the next commit and a
   * workspace file of a later date only confirm, and so does a copy that is known to have been written afterwards.
   */
  async #leaving(trail: Trail): Promise<Reading[]> {
    const { turn, path, copies, events } = trail;
    const { store } = this.#sources;
    const dated = this.inWorkspace(trail);
    if (dated.length > 0) return dated;
    const copy = readingOf(copies.atNextPrompt, { drift: NEXT_COPY, isWitness: this.isChangedAfterwards(trail) });
    if (copy.length > 0) return copy;

    const following = this.#neighbour(trail, 'later');
    const found = readingOf(following?.atPrompt);
    if (following && found.length === 0) found.push(...(await this.backward(following)));
    const isNext = following?.turn.startedAtMs === turn.nextPromptAtMs;
    const readings = found.slice(0, MOST_READINGS - 2).map(
      (each): Reading => ({
        ...each,
        drift: { ...NEXT_COPY, isLikely: each.drift?.isLikely },
        isWitness: each.isWitness || !isNext || copies.changedAfterwards,
      }),
    );
    const git = this.#sources.gitOf(turn);
    const { after: head } = await git.headsAround((events.findLast(isWrite)?.fromMs ?? turn.endedAtMs) - 1);
    const nextWriteMs = following?.events.find(isWrite)?.fromMs ?? Infinity;
    const committed = head && head.sinceMs + 999 < nextWriteMs ? await git.sideAt(head, path) : undefined;
    const now = following ? undefined : sideNow(store, turn.workspace, path);
    const witnesses = [committed?.state === 'present' ? committed : undefined, now];
    return [...readings, ...witnesses.flatMap((side) => readingOf(side, { drift: NEXT_COPY, isWitness: true }))];
  }

  /** Whether the file is known to have been written between this turn and the next. */
  isChangedAfterwards({ turn, path, copies }: Trail): boolean {
    const modifiedAtMs = statOf(this.#sources.store, path)?.mtimeMs ?? 0;
    return (
      copies.changedAfterwards === true ||
      (modifiedAtMs > turn.endedAtMs + 1 && modifiedAtMs < (turn.nextPromptAtMs ?? 0))
    );
  }
}

/** A command moves or copies only a file that is there. A copy follows a link, and need not keep the mode. */
function carried(readings: Reading[], isMove: boolean): Reading[] {
  return readings.flatMap((reading) =>
    reading.side.state === 'present' && (isMove || !reading.side.link)
      ? { ...reading, side: { ...reading.side, ...(!isMove && { mode: undefined }) } }
      : [],
  );
}
