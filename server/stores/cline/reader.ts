import type { Gap } from '../../../shared/model.ts';
import { relativeInside, resolveRecorded } from '../../domain/recorded-path.ts';
import { Evidence, NEIGHBOURS } from '../evidence/evidence.ts';
import type { Action, Copies, TurnLog } from '../evidence/turn-log.ts';
import { statOf } from '../evidence/workspace.ts';
import type { RecordedChange, ScannedTurn, SessionEntry, SessionReader, Store } from '../store.ts';
import { isSameContent } from '../support/sides.ts';
import { inferredSide, withPairedModes } from '../support/tree-sides.ts';
import { actionsOf } from './actions.ts';
import { Checkpoints } from './checkpoints.ts';
import { TurnCopies } from './copies.ts';
import type { Place } from './listing.ts';
import { readSession, type Session, type Turn } from './scan.ts';

/** The copies of this many files are in memory at once. */
const BATCH = 16;

type Log = TurnLog & { turn: Turn; source: TurnCopies; copies: Map<string, Copies> };

/** Gives the shared evidence each turn's calls, and each file as the checkpoints around the turn have it. */
export class TurnReader implements SessionReader<string> {
  readonly #store: Store;
  readonly #session: Session;
  readonly #checkpoints: Checkpoints;
  readonly #evidence: Evidence;
  readonly #logs: Log[];
  /** The copies that the evidence asked for and did not get, since it cannot wait for git. */
  #missed: [Log, string][] = [];

  constructor(store: Store, { place }: SessionEntry<Place>) {
    this.#store = store;
    this.#session = readSession(place);
    const { manifest: { top = '' } = {}, workspace, turns, isNewer } = this.#session;
    const isBelowTop = top !== '' && relativeInside(top, workspace) !== null;
    this.#checkpoints = new Checkpoints(store, isBelowTop ? resolveRecorded(top, '.') : workspace);
    this.#logs = isNewer ? [] : turns.map((turn) => this.#logOf(turn));
    this.#evidence = new Evidence(store, {
      around: (log) => {
        const at = this.#logs.findIndex(({ actions }) => actions === log.actions);
        const earlier = this.#logs.slice(Math.max(0, at - NEIGHBOURS), at).reverse();
        return { earlier, later: this.#logs.slice(at + 1, at + 1 + NEIGHBOURS) };
      },
      isEditedElsewhere: () => false,
    });
  }

  async *changes({ nativeId }: ScannedTurn<string>, wants: (path: string) => boolean): AsyncIterable<RecordedChange> {
    const log = this.#logs.find(({ turn }) => turn.id === nativeId);
    if (!log) return;
    log.paths = [...log.turn.paths, ...(await this.#unnamed(log))];
    const paths: string[] = [];
    // Only the evidence knows which files the commands name, and it tells by asking.
    await this.#changesOf(log, (path) => {
      if (wants(path)) paths.push(path);
      return false;
    });
    for (let start = 0; start < paths.length; start += BATCH) {
      const batch = paths.slice(start, start + BATCH);
      let changes: RecordedChange[] = [];
      this.#missed = batch.map((path) => [log, path]);
      while (this.#missed.length > 0) {
        for (const [each, path] of this.#missed.splice(0))
          if (!each.copies.has(path)) each.copies.set(path, await each.source.of(path, each.actions()));
        changes = await this.#changesOf(log, (path) => batch.includes(path));
      }
      yield* changes.map((change) => this.#finished(log, change));
      for (const { copies } of this.#logs) copies.clear();
    }
  }

  async gaps({ nativeId }: ScannedTurn<string>): Promise<Gap[]> {
    const log = this.#logs.find(({ turn }) => turn.id === nativeId);
    if (!log) return [{ reason: 'record-missing' }];
    const gaps = await this.#evidence.gaps(log);
    // Two whole checkpoints show all that any command did.
    return gaps.length > 0 && log.turn.opening?.isOwn && (await log.source.differences()) ? [] : gaps;
  }

  async close(): Promise<void> {
    await Promise.all([this.#checkpoints.close(), this.#evidence.close()]);
  }

  #logOf(turn: Turn): Log {
    const { workspace } = this.#session;
    const { startedAtMs, endedAtMs, calls, closing, nextPromptAtMs = closing?.createdAt } = turn;
    let actions: Action[] | undefined;
    const log: Log = {
      turn,
      workspace,
      startedAtMs,
      endedAtMs,
      nextPromptAtMs,
      paths: turn.paths,
      source: new TurnCopies(this.#store, this.#checkpoints, workspace, turn),
      copies: new Map(),
      actions: () => (actions ??= calls.flatMap((call) => actionsOf(call, workspace))),
      copiesOf: (path) => {
        if (!log.copies.has(path)) this.#missed.push([log, path]);
        return log.copies.get(path) ?? {};
      },
    };
    return log;
  }

  async #changesOf(log: Log, wants: (path: string) => boolean): Promise<RecordedChange[]> {
    const changes: RecordedChange[] = [];
    for await (const change of this.#evidence.changes(log, wants)) changes.push(change);
    return changes;
  }

  /** What commands changed without naming it. */
  async #unnamed(log: Log): Promise<string[]> {
    const { opening, closing } = log.turn;
    if (log.actions().every(({ type }) => type === 'edit')) return [];
    if (!closing?.ref) return (await this.#evidence.gaps(log)).length > 0 ? log.source.dated() : [];
    return (await log.source.differences())?.filter((path) => !opening?.outdated.includes(path)) ?? [];
  }

  #finished({ turn, copies, nextPromptAtMs = 0 }: Log, change: RecordedChange): RecordedChange {
    const { path, before } = change;
    let { after, changedBy } = change;
    const { atPrompt, atNextPrompt: next } = copies.get(path) ?? {};
    const writtenAtMs = statOf(this.#store, path)?.mtimeMs ?? 0;
    const isChangedAfterwards = writtenAtMs > turn.endedAtMs + 1 && writtenAtMs < nextPromptAtMs;
    // Only the next checkpoint has what a command then did to an edited file.
    const isOvertaken = after.state !== 'unknown' && after.inferred === 'shell-ran-after' && !isChangedAfterwards;
    if (isOvertaken && next && next.state !== 'unknown' && !isSameContent(next, before))
      after = inferredSide(next, 'may-include-later-edits');
    // A patch's removal went in as a command.
    if (changedBy === 'shell' && turn.paths.includes(path)) changedBy = undefined;
    const finished = { ...change, after, changedBy };
    return atPrompt?.state === 'present' ? withPairedModes(finished) : finished;
  }
}
