import { relativeInside, rulesOf } from '../../domain/recorded-path.ts';
import type { Action, Copies } from '../evidence/turn-log.ts';
import { isWithin, statOf } from '../evidence/workspace.ts';
import type { RecordedSide, Store } from '../store.ts';
import { inferredSide } from '../support/tree-sides.ts';
import type { Checkpoints } from './checkpoints.ts';
import type { Turn } from './scan.ts';

/** A command that can bring a file into git's sight, or take it out, without touching it. */
const CHANGES_IGNORES = /\bgit\b.*\b(?:add\b.* (?:-f|--force)|rm\b.* --cached)\b|info\/exclude/;
const ABSENT = { state: 'absent' } as const;

/** What the checkpoints around one turn say of its files. */
export class TurnCopies {
  #differences: Promise<string[] | undefined> | undefined;

  constructor(
    private readonly store: Store,
    private readonly checkpoints: Checkpoints,
    private readonly workspace: string,
    private readonly turn: Turn,
  ) {}

  /** The files that differ between them. Undefined where one is missing. */
  async differences(): Promise<string[] | undefined> {
    const { opening, closing } = this.turn;
    if (opening && closing?.ref) this.#differences ??= this.checkpoints.differences(opening.ref, closing.ref);
    return this.#differences;
  }

  /** For a turn that no checkpoint closes: the files that the disk's times put within it. */
  async dated(): Promise<string[]> {
    if (!this.turn.opening) return [];
    const opened = (await this.checkpoints.differences(null, this.turn.opening.ref)) ?? [];
    const now = await this.checkpoints.filesNow();
    return [...now.filter((path) => this.#isDated(path)), ...opened.filter((path) => this.#isRemoved(path))];
  }

  async of(path: string, actions: Action[]): Promise<Copies> {
    const { opening, closing } = this.turn;
    const sideAt = (ref: string | undefined) => (ref ? this.checkpoints.sideAt(ref, path) : undefined);
    const before = opening?.outdated.includes(path) ? undefined : await sideAt(opening?.ref);
    const isGone = before?.state === 'present' && !closing?.ref && this.#isRemoved(path);
    const after = isGone ? inferredSide(ABSENT, 'from-workspace') : await sideAt(closing?.ref);

    // A checkpoint also lacks what git ignores, and what is untracked outside the workspace.
    const mayBeUnseen = async () =>
      relativeInside(this.workspace, path) === null ||
      actions.some((action) => action.type === 'command' && CHANGES_IGNORES.test(action.command)) ||
      (await this.differences())?.some((each) => each !== path && each.endsWith('.gitignore'));
    const believed = async (side: RecordedSide | undefined, other: RecordedSide | undefined) =>
      side?.state === 'absent' && (other?.state !== 'present' || (await mayBeUnseen())) ? undefined : side;

    // An edit with nothing unknown before it says for certain whether the file was there.
    const edit = actions.find((action) => action.type === 'edit' && action.path === path);
    const isCreated = edit?.type === 'edit' ? edit.load()?.created : undefined;
    const isFirst = actions.find((action) => action.type !== 'edit' || action === edit) === edit;
    const opened =
      isFirst && isCreated === false && before?.state === 'absent' ? undefined : await believed(before, after);
    return {
      atPrompt: isFirst && isCreated ? ABSENT : opened && inferredSide(opened, await this.#doubt()),
      atFirstChange: isCreated ? ABSENT : undefined,
      atNextPrompt: await believed(after, before),
    };
  }

  async #doubt() {
    const { opening } = this.turn;
    if (!opening?.isOwn) return 'may-include-earlier-edits';
    // Cline also falls back on `HEAD` when it cannot stash, which looks just like uncommitted work thrown away.
    const { kind, follows, ref } = opening;
    return kind === 'commit' && follows && (await this.checkpoints.isStashOn(follows, ref))
      ? 'from-git-commit'
      : undefined;
  }

  #isDated(path: string): boolean {
    return isWithin(statOf(this.store, path)?.mtimeMs ?? 0, {
      fromMs: this.turn.startedAtMs,
      toMs: this.turn.endedAtMs,
    });
  }

  /** It is gone, and the nearest folder above it that is still there was last changed during the turn. */
  #isRemoved(path: string): boolean {
    const folder = rulesOf(path).dirname(path);
    return folder !== path && !statOf(this.store, path) && (this.#isDated(folder) || this.#isRemoved(folder));
  }
}
