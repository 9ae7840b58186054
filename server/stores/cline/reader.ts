import type { Gap } from '../../../shared/model.ts';
import { relativeInside, resolveRecorded, rulesOf } from '../../domain/recorded-path.ts';
import { Evidence, NEIGHBOURS } from '../evidence/evidence.ts';
import type { Action, Copies, TurnLog } from '../evidence/turn-log.ts';
import { isWithin, statOf } from '../evidence/workspace.ts';
import type { RecordedChange, RecordedSide, ScannedTurn, SessionEntry, SessionReader, Store } from '../store.ts';
import { isSameContent } from '../support/sides.ts';
import { inferredSide, withPairedModes } from '../support/tree-sides.ts';
import { actionsOf, commandsOf } from './actions.ts';
import { Checkpoints } from './checkpoints.ts';
import type { Place } from './listing.ts';
import { readSession, type Session, type Turn } from './scan.ts';

/** The copies of this many files are in memory at once. */
const BATCH = 16;
/** A command that can bring a file into git's sight, or take it out, without touching it. */
const CHANGES_IGNORES = /\bgit\b.*\b(?:add\b.* (?:-f|--force)|rm\b.* --cached)\b|info\/exclude/;

type Log = TurnLog & { turn: Turn; copies: Map<string, Copies> };

/** Gives the shared evidence each turn's calls, and each file as the checkpoints around the turn have it. */
export class TurnReader implements SessionReader<string> {
  readonly #store: Store;
  readonly #session: Session;
  readonly #checkpoints: Checkpoints;
  readonly #evidence: Evidence;
  readonly #logs: Log[];
  readonly #differences = new Map<Turn, Promise<string[] | undefined>>();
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
        const at = this.#logs.findIndex((each) => each === log);
        const earlier = this.#logs.slice(Math.max(0, at - NEIGHBOURS), at).reverse();
        return { earlier, later: this.#logs.slice(at + 1, at + 1 + NEIGHBOURS) };
      },
      isEditedElsewhere: () => false,
    });
  }

  async *changes({ nativeId }: ScannedTurn<string>, wants: (path: string) => boolean): AsyncIterable<RecordedChange> {
    const log = this.#logs.find(({ turn }) => turn.id === nativeId);
    if (!log) return;
    const mayWriteMore = log.actions().some(({ type }) => type !== 'edit');
    log.paths = [...log.turn.paths, ...((mayWriteMore && (await this.#unnamed(log))) || [])];
    const paths: string[] = [];
    // Wanting nothing, this only collects the names.
    await this.#changesOf(log, (path) => wants(path) && paths.push(path) < 0);
    for (let start = 0; start < paths.length; start += BATCH) {
      const batch = paths.slice(start, start + BATCH);
      let changes: RecordedChange[] = [];
      this.#missed = batch.map((path) => [log, path]);
      while (this.#missed.length > 0) {
        for (const [each, path] of this.#missed.splice(0))
          if (!each.copies.has(path)) each.copies.set(path, await this.#copiesOf(each, path));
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
    return gaps.length > 0 && log.turn.opening?.isOwn && (await this.#between(log.turn)) ? [] : gaps;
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

  async #between(turn: Turn): Promise<string[] | undefined> {
    const { opening, closing } = turn;
    if (opening && closing?.ref && !this.#differences.has(turn))
      this.#differences.set(turn, this.#checkpoints.differences(opening.ref, closing.ref));
    return this.#differences.get(turn);
  }

  /** What commands changed without naming it: by the next checkpoint, or where there is none by the disk's times. */
  async #unnamed(log: Log): Promise<string[] | undefined> {
    const { opening, closing } = log.turn;
    if (!opening) return undefined;
    if (closing?.ref) return (await this.#between(log.turn))?.filter((path) => !opening.outdated.includes(path));
    if ((await this.#evidence.gaps(log)).length === 0) return undefined;
    const opened = (await this.#checkpoints.differences(null, opening.ref)) ?? [];
    const written = (await this.#checkpoints.filesNow()).filter((path) => this.#isDated(log, path));
    return [...written, ...opened.filter((path) => this.#isRemovedIn(log, path))];
  }

  #isDated({ startedAtMs, endedAtMs }: Log, path: string): boolean {
    return isWithin(statOf(this.#store, path)?.mtimeMs ?? 0, { fromMs: startedAtMs, toMs: endedAtMs });
  }

  /** It is gone, and the nearest folder above it that is still there was last changed during the turn. */
  #isRemovedIn(log: Log, path: string): boolean {
    const folder = rulesOf(path).dirname(path);
    if (folder === path || statOf(this.#store, path)) return false;
    return this.#isDated(log, folder) || this.#isRemovedIn(log, folder);
  }

  async #copiesOf(log: Log, path: string): Promise<Copies> {
    const { opening, closing, calls } = log.turn;
    const firstEdit = log.actions().find((action) => action.type === 'edit' && action.path === path);
    const isCreated = firstEdit?.type === 'edit' && firstEdit.load()?.created;
    const isOpened = opening && !opening.outdated.includes(path);
    let before = isOpened ? await this.#checkpoints.sideAt(opening.ref, path) : undefined;
    let after = closing?.ref ? await this.#checkpoints.sideAt(closing.ref, path) : undefined;
    if (!closing?.ref && before?.state === 'present' && this.#isRemovedIn(log, path))
      after = { state: 'absent', inferred: 'from-workspace' };

    // A checkpoint lacks an ignored file just as it lacks a missing one, so absence counts only beside the file itself.
    const isIgnoring =
      calls.flatMap(commandsOf).some((command) => CHANGES_IGNORES.test(command)) ||
      (await this.#between(log.turn))?.some((each) => each !== path && each.endsWith('.gitignore'));
    const checked = (side: RecordedSide | undefined, other: RecordedSide | undefined) =>
      side?.state === 'absent' && (other?.state !== 'present' || isIgnoring) ? undefined : side;
    [before, after] = [checked(before, after), checked(after, before)];
    if (
      before?.state === 'absent' &&
      firstEdit &&
      firstEdit === log.actions()[0] &&
      firstEdit.type === 'edit' &&
      firstEdit.load()?.created === false
    )
      before = undefined;

    // Cline also falls back on `HEAD` when it cannot stash, which looks just like uncommitted work thrown away.
    const mayBeFallback =
      opening?.kind === 'commit' &&
      opening.follows &&
      (await this.#checkpoints.isStashOn(opening.follows, opening.ref));
    const doubt = !opening?.isOwn ? 'may-include-earlier-edits' : mayBeFallback ? 'from-git-commit' : undefined;
    const isSurelyNew =
      isCreated && log.actions().find((action) => action.type !== 'edit' || action === firstEdit) === firstEdit;
    return {
      atPrompt: isSurelyNew ? { state: 'absent' } : before && inferredSide(before, doubt),
      atFirstChange: isCreated ? { state: 'absent' } : undefined,
      atNextPrompt: after,
    };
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
