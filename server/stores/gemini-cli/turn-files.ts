import { win32 } from 'node:path';
import { onlyReads } from '../../domain/effects/classify.ts';
import { relativeInside, resolveRecorded, rulesOf } from '../../domain/recorded-path.ts';
import { CommandPaths } from '../evidence/command-paths.ts';
import type { ChatCall, ChatTurn } from './chat.ts';
import type { EditedFile, EditNote, Locator } from './locator.ts';
import { firstAfter, lastUpTo, type Shadow, type Snapshot } from './shadow.ts';

const wholeSecond = (atMs: number): number => atMs - (atMs % 1000);

/** Ties a chat's turns, taken in order, to the files that they changed and to the snapshots around them. */
export class TurnFiles {
  readonly #workspace: string;
  readonly #shadow: Shadow;
  readonly #snapshots: Snapshot[];
  /** When the chat edited each file, in any turn. */
  readonly #editTimes = new Map<string, number[]>();
  readonly #lastEdits = new Map<string, EditNote>();
  /** One difference between two snapshots belongs to one turn. */
  readonly #claimed = new Set<string>();
  /** Windows paths by their lower case. Gemini CLI lower-cases the workspace there, but not the files that it edits. */
  readonly #spellings = new Map<string, string>();

  constructor(workspace: string, shadow: Shadow, snapshots: Snapshot[], turns: ChatTurn[]) {
    this.#workspace = workspace;
    this.#shadow = shadow;
    this.#snapshots = snapshots;
    for (const call of turns.flatMap(({ calls }) => calls)) {
      const path = this.#pathOf(call);
      if (path)
        this.#editTimes
          .set(path, this.#editTimes.get(path) ?? [])
          .get(path)
          ?.push(call.endedAtMs);
    }
  }

  async next(turn: ChatTurn): Promise<Locator> {
    const opaque = turn.calls.filter(({ path, command }) => path === undefined && !(command && onlyReads(command)));
    const edited = this.#editedFiles(turn, opaque);
    const unlogged = opaque.length > 0 && this.#workspace ? await this.#commandFiles(turn, opaque) : {};
    for (const [path, { edits }] of Object.entries(edited)) {
      if (turn.undoneBy) this.#lastEdits.delete(path);
      else this.#lastEdits.set(path, edits.at(-1) as EditNote);
    }
    const runs = turn.calls.flatMap(({ command, startedAtMs, endedAtMs, folder }) =>
      command ? { fromMs: startedAtMs, toMs: endedAtMs, folder } : [],
    );
    return { workspace: this.#workspace, files: { ...unlogged, ...edited }, ...(runs.length > 0 && { runs }) };
  }

  #pathOf({ path }: ChatCall): string | undefined {
    if (!path) return undefined;
    if (rulesOf(path).isAbsolute(path)) return this.#spelled(rulesOf(path).normalize(path));
    return this.#workspace ? this.#absolute(path) : undefined;
  }

  #absolute(path: string): string {
    return this.#spelled(resolveRecorded(this.#workspace, path));
  }

  /** The path as this chat first spelled it. */
  #spelled(path: string): string {
    if (rulesOf(path) !== win32) return path;
    const spelled = this.#spellings.get(path.toLowerCase()) ?? path;
    this.#spellings.set(path.toLowerCase(), spelled);
    return spelled;
  }

  #editedFiles({ calls, startedAtMs, isImported }: ChatTurn, opaque: ChatCall[]): Record<string, EditedFile> {
    const files: Record<string, EditedFile> = {};
    const isOwn = (snapshot?: Snapshot) => snapshot !== undefined && snapshot.atMs >= wholeSecond(startedAtMs);
    const [first, last] = [opaque[0], opaque.at(-1)];
    const opening = first && lastUpTo(this.#snapshots, first.startedAtMs);
    const closing = last && firstAfter(this.#snapshots, last.endedAtMs);
    const commands = new CommandPaths(this.#workspace || '/', opaque);
    for (const call of calls) {
      const path = this.#pathOf(call);
      // An imported turn may have run in another folder, whose files are not this session's to restore.
      if (!path || (isImported && relativeInside(this.#workspace, path) === null)) continue;
      const { row, messageId, index, endedAtMs: atMs } = call;
      const snapshot = lastUpTo(this.#snapshots, atMs);
      // Calls of one message may run in any order.
      const ranBefore = first !== undefined && first.startedAtMs <= call.startedAtMs;
      const ranAfter = last !== undefined && last.endedAtMs >= atMs;
      const file = files[path] ?? {
        edits: [],
        ...(ranBefore && { early: isOwn(opening) ? { snapshot: opening?.id } : {} }),
      };
      file.edits.push({ row, messageId, index, atMs, snapshot: snapshot?.id, isStale: !isOwn(snapshot) });
      const isRemoved = commands.removes(relativeInside(this.#workspace, path) ?? '');
      file.late = ranAfter ? { snapshot: closing?.id, isRemoved } : undefined;
      if (call.bySubagent) file.bySubagent = true;
      files[path] = file;
    }
    return files;
  }

  /**
   * A command takes no snapshot, so its work shows between two that edits took. Where those reach beyond the turn they
   * also hold other people's work, and only the files that a command names are counted.
   */
  async #commandFiles({ startedAtMs, endedAtMs }: ChatTurn, opaque: ChatCall[]): Promise<Locator['files']> {
    const files: Locator['files'] = {};
    const snapshots = this.#snapshots;
    const commandsEndMs = opaque.at(-1)?.endedAtMs ?? 0;
    const [firstOwn, lastOwn] = [firstAfter(snapshots, wholeSecond(startedAtMs) - 1), lastUpTo(snapshots, endedAtMs)];
    if (firstOwn && lastOwn && firstOwn.atMs < lastOwn.atMs) {
      for (const path of await this.#shadow.changedPaths(firstOwn, lastOwn))
        files[this.#absolute(path)] = {
          before: firstOwn.id,
          after: lastOwn.id,
          afterDoubt: lastOwn.atMs > commandsEndMs ? undefined : 'shell-ran-after',
          changedBy: 'shell',
        };
    }

    const commands = new CommandPaths(this.#workspace, opaque);
    const from = lastUpTo(snapshots, opaque[0]?.startedAtMs ?? 0);
    const to = firstAfter(snapshots, commandsEndMs);
    const afterDoubt = to && to.atMs <= endedAtMs ? undefined : 'may-include-later-edits';
    const named = new Set((await this.#shadow.changedPaths(from, to)).filter((path) => commands.mayWrite(path)));
    const editedEarlier = commands.removesAny ? [...this.#lastEdits.keys()] : [];
    const existing = [
      ...(commands.removesAny && !to ? await this.#shadow.changedPaths(from, null) : []),
      ...editedEarlier.flatMap((path) => relativeInside(this.#workspace, path) ?? []),
    ];
    for (const path of new Set([...named, ...existing.filter((it) => commands.removes(it))])) {
      const file = this.#absolute(path);
      const lastEdit = this.#lastEdits.get(file);
      const before = lastEdit && lastEdit.atMs >= (from?.atMs ?? 0) ? lastEdit : from?.id;
      const isEditedNext = this.#editTimes.get(file)?.some((atMs) => atMs > endedAtMs && atMs < (to?.atMs ?? 0));
      const after = isEditedNext || (!named.has(path) && typeof before === 'string') ? undefined : to?.id;
      const claim = JSON.stringify([path, before, after]);
      if (!before || (!after && !commands.removes(path)) || this.#claimed.has(claim)) continue;
      this.#claimed.add(claim);
      // A command such as `node app.js` names a file that the user, too, may have changed between two snapshots.
      const isOwn = file in files || commands.writes(path);
      files[file] = { before, after, afterDoubt, changedBy: isOwn ? 'shell' : 'unknown' };
    }
    return files;
  }
}
