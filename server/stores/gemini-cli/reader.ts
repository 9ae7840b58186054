import { win32 } from 'node:path';
import type { Gap } from '../../../shared/model.ts';
import { relativeInside, resolveRecorded, rulesOf } from '../../domain/recorded-path.ts';
import { causeOf, isMissing } from '../../domain/system-error.ts';
import { Evidence } from '../evidence/evidence.ts';
import type { Action, TurnLog } from '../evidence/turn-log.ts';
import type { RecordedChange, RecordedSide, ScannedTurn, SessionEntry, SessionReader, Store } from '../store.ts';
import { type Fields, listOf } from '../support/json-fields.ts';
import { hasCrlf } from '../support/line-endings.ts';
import { isSameContent, workspaceSide, writtenBetween } from '../support/sides.ts';
import { inferredSide, sideInTree, sideOfFailure, withPairedModes } from '../support/tree-sides.ts';
import { isOlderChat, readRow } from './chat-files.ts';
import { isLossy, sidesOfEdit } from './edit-sides.ts';
import type { Place } from './listing.ts';
import type { EditedFile, EditNote, Locator, UnloggedFile } from './locator.ts';
import { type LoggedEdit, loggedEditOf, messagesOf } from './rows.ts';
import { Shadow } from './shadow.ts';

const NOT_RECORDED: RecordedSide = { state: 'unknown', reason: 'not-recorded' };

/** Drops a mode along with the doubt: the log has none, so one on a single side would not mean a change. */
const plain = (side: RecordedSide, isSure = false): RecordedSide =>
  side.state === 'present'
    ? { state: 'present', bytes: side.bytes, ...(!isSure && side.inferred && { inferred: side.inferred }) }
    : side;

/** The turn's commands and outside tools. A chat does not say whether a command succeeded. */
function commandLogOf({ startedAtMs, endedAtMs, commands, outsideTools = [], locator }: ScannedTurn<Locator>): TurnLog {
  const { workspace, runs = [] } = locator;
  const actions: Action[] = [
    ...runs.map(
      ({ folder = '.', ...span }, at): Action => ({
        ...span,
        type: 'command',
        command: commands[at] ?? '',
        folder: resolveRecorded(workspace, folder),
        outcome: () => 'ended',
      }),
    ),
    ...outsideTools.map((name): Action => ({ type: 'tool', name, fromMs: startedAtMs, toMs: endedAtMs })),
  ];
  return {
    workspace,
    startedAtMs,
    endedAtMs,
    paths: [],
    actions: () => (workspace ? actions : []),
    copiesOf: () => ({}),
  };
}

/** The log gives each edit's text. Snapshots and the workspace give back what it lost: line endings and encodings. */
export class TurnReader implements SessionReader<Locator> {
  readonly #store: Store;
  readonly #shadow: Shadow;
  readonly #evidence: Evidence;
  #lastRow: { key: string; messages: Map<unknown, Fields> } | undefined;

  constructor(store: Store, { place }: SessionEntry<Place>) {
    this.#store = store;
    this.#shadow = new Shadow(place.gitDir);
    this.#evidence = new Evidence(store);
  }

  async *changes(turn: ScannedTurn<Locator>, wants: (path: string) => boolean): AsyncIterable<RecordedChange> {
    for (const [path, note] of Object.entries(turn.locator.files)) {
      if (wants(path))
        yield await ('edits' in note ? this.#edited(turn, path, note) : this.#unlogged(turn, path, note));
    }
    yield* this.#evidence.changes(commandLogOf(turn), (path) => !(path in turn.locator.files) && wants(path));
  }

  gaps(turn: ScannedTurn<Locator>): Promise<Gap[]> {
    return this.#evidence.gaps(commandLogOf(turn));
  }

  async close(): Promise<void> {
    await Promise.all([this.#shadow.close(), this.#evidence.close()]);
  }

  /** The edit, or what to say of both its sides when the log no longer has it. */
  #readEdit({ row, messageId, index }: EditNote): LoggedEdit | RecordedSide {
    const key = JSON.stringify(row);
    try {
      if (this.#lastRow?.key !== key) {
        this.#lastRow = { key, messages: new Map(messagesOf(readRow(row)).map((it) => [it.id, it])) };
      }
      return loggedEditOf(listOf(this.#lastRow.messages.get(messageId)?.toolCalls)[index]) ?? NOT_RECORDED;
    } catch (error) {
      if (isMissing(error)) return { state: 'unknown', reason: 'backup-missing' };
      const problem = { code: 'cannot-read', file: row.file, detail: causeOf(error) } as const;
      return { state: 'unknown', reason: 'unreadable', problem };
    }
  }

  async #inSnapshot({ locator }: ScannedTurn<Locator>, path: string, id: string | undefined): Promise<RecordedSide> {
    const treePath = locator.workspace && relativeInside(locator.workspace, path);
    if (!id || !treePath) return NOT_RECORDED;
    const opened = await this.#shadow.open();
    if (opened.state !== 'ok') return sideOfFailure(opened, this.#store.root);
    return sideInTree(opened.value, id, treePath, () => workspaceSide(this.#store, path).side);
  }

  /** The file before the first of these edits and after the last. */
  async #replay(turn: ScannedTurn<Locator>, path: string, notes: EditNote[]) {
    let before: RecordedSide | undefined;
    let after = NOT_RECORDED;
    let keepsLineEndings = true;
    for (const note of notes) {
      const edit = this.#readEdit(note);
      if ('state' in edit) {
        before ??= edit;
        after = edit;
        keepsLineEndings = false;
        continue;
      }
      const sides = sidesOfEdit(edit, {
        inSnapshot: await this.#inSnapshot(turn, path, note.snapshot),
        isStale: note.isStale ?? false,
        afterLastEdit: after,
        inWorkspace: () => workspaceSide(this.#store, path).side,
        isWindows: rulesOf(path) === win32,
        isOlderChat: isOlderChat(note.row.file),
      });
      before ??= sides.before;
      after = sides.after;
      keepsLineEndings &&= edit.isFolded && !isLossy(edit) && !isOlderChat(note.row.file);
    }
    return { before: plain(before ?? NOT_RECORDED), after, keepsLineEndings };
  }

  async #edited(turn: ScannedTurn<Locator>, path: string, file: EditedFile): Promise<RecordedChange> {
    const { edits, early, late, bySubagent } = file;
    let { before, after, keepsLineEndings } = await this.#replay(turn, path, edits);
    const isSure = after.state === 'present' && !after.inferred && !late;
    const isStillThere =
      !isSure && isSameContent(after, writtenBetween(this.#store, path, turn.startedAtMs, edits.at(-1)?.atMs ?? 0));
    if (isStillThere && after.state === 'present') {
      // `replace` would have kept any CRLF, so the file had none.
      const wasLf = keepsLineEndings && !early && !late && after.bytes.includes(10) && !hasCrlf(after.bytes);
      before = plain(before, wasLf);
      after = plain(after, true);
    } else if (late && !isSameContent(after, await this.#inSnapshot(turn, path, late.snapshot))) {
      const removed = late.isRemoved ? this.#ifGone(path) : undefined;
      after = removed ?? inferredSide(after, 'shell-ran-after');
    }
    if (
      early &&
      !(before.state === 'present' && isSameContent(before, await this.#inSnapshot(turn, path, early.snapshot)))
    ) {
      before = inferredSide(before, 'shell-ran-before');
    }
    return { path, before, after, ...(bySubagent && { changedBy: 'subagent' }) };
  }

  async #unlogged(turn: ScannedTurn<Locator>, path: string, file: UnloggedFile): Promise<RecordedChange> {
    const before =
      typeof file.before === 'string'
        ? inferredSide(await this.#inSnapshot(turn, path, file.before), 'may-include-earlier-edits')
        : inferredSide(plain((await this.#replay(turn, path, [file.before])).after, true), 'last-known-content');
    const after: RecordedSide = file.after
      ? inferredSide(await this.#inSnapshot(turn, path, file.after), file.afterDoubt)
      : (this.#ifGone(path) ?? { state: 'unknown', reason: 'shell-only' });
    const change: RecordedChange = { path, before, after, ...(file.changedBy && { changedBy: file.changedBy }) };
    return typeof file.before === 'string' ? withPairedModes(change) : change;
  }

  #ifGone(path: string): RecordedSide | undefined {
    const isGone = workspaceSide(this.#store, path).side.state === 'absent';
    return isGone ? { state: 'absent', inferred: 'from-workspace' } : undefined;
  }
}
