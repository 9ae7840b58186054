import { LIMITS } from '../../../shared/limits.ts';
import type { Mark } from '../../../shared/model.ts';
import { shortCommand } from '../../domain/effects/shorten.ts';
import { resolveRecorded } from '../../domain/recorded-path.ts';
import type { ScannedTurn } from '../store.ts';
import { digestOf } from '../support/survey.ts';
import { isOlderThan, type Message, type Part, type SessionRecord } from './records.ts';
import { commandOf, fileCallsOf, isOpaque, isSubagentCall, outsideToolOf } from './tool-calls.ts';

/** What ran outside the span of a turn's trees: before the first was taken, or after the last. */
export interface Gap {
  paths: string[];
  /** Something ran that may have changed any file. */
  opaque: boolean;
  /** The nearest tree on the far side of the gap, from the turn before or after. */
  tree?: string;
}

export interface Locator {
  /** Trees are relative to this folder, and only `cwd` within it is kept up to date. */
  root: string;
  cwd: string;
  /** The store that has its trees, where that is none of the session's own. */
  gitDir?: string;
  /** The turn's first and last tree. */
  before?: string;
  after?: string;
  early?: Gap;
  late?: Gap;
  /** The assistant messages that called a file tool. */
  edits?: string[];
  changedBy?: Record<string, 'shell' | 'subagent'>;
  opaque?: boolean;
  /** The trees could not be compared when the turn was scanned. */
  lost?: boolean;
}

/** Undefined for the session's own stores. */
export const gitDirsOf = ({ gitDir }: Locator): string[] | undefined => (gitDir ? [gitDir] : undefined);

const emptyGap = (): Gap => ({ paths: [], opaque: false });
const unlessEmpty = (gap: Gap) => (gap.opaque || gap.paths.length > 0 ? gap : undefined);

/** Folds a user message and the steps that answer it into a turn. */
export class TurnDraft {
  readonly id: string;
  readonly isCompaction: boolean;
  readonly commands: string[] = [];
  readonly outsideTools: string[] = [];
  readonly marks: Mark[] = [];
  readonly #session: SessionRecord;
  readonly #typed: string;
  readonly #synthetic: string;
  readonly #startedAtMs: number;
  readonly #summarised: string[];
  readonly #paths = new Set<string>();
  readonly #locator: Locator;
  #endedAtMs: number;
  #answeredAtMs: number | undefined;
  #early = emptyGap();
  /** What has run since the last tree. */
  #uncovered = emptyGap();

  constructor(session: SessionRecord, id: string, message: Message, parts: Part[]) {
    const textOf = (synthetic: boolean) =>
      parts
        .filter((part) => (part.type === 'text' || part.type === 'subtask') && Boolean(part.synthetic) === synthetic)
        .map((part) => part.text ?? part.prompt)
        .join('\n');
    this.id = id;
    this.isCompaction = parts.some(({ type }) => type === 'compaction');
    this.#session = session;
    this.#typed = textOf(false);
    this.#synthetic = textOf(true);
    this.#startedAtMs = message.time?.created ?? session.createdAtMs;
    this.#endedAtMs = this.#startedAtMs;
    this.#summarised = message.summary?.diffs.map(({ file }) => file) ?? [];
    this.#locator = { root: session.directory, cwd: session.directory };
    if (this.isCompaction) this.marks.push({ kind: 'compaction', text: this.#typed, atMs: this.#startedAtMs });
    for (const part of parts) if (part.type === 'tool') this.#addPart(part);
  }

  /** Text that was left for the model, which nobody typed and nothing answered. */
  get isNote(): boolean {
    return this.#synthetic !== '' && this.#typed === '' && this.#answeredAtMs === undefined;
  }

  /** A call that names no files, or a record that cannot be read and so might have been one. */
  addOpaque(): void {
    this.#uncovered.opaque = true;
    this.#locator.opaque = true;
  }

  addStep(id: string, { path, time, error }: Message, parts: (Part | undefined)[]): void {
    const locator = this.#locator;
    this.#answeredAtMs ??= time?.created ?? 0;
    locator.root = path?.root ?? locator.root;
    locator.cwd = path?.cwd ?? locator.cwd;
    this.#endedAtMs = Math.max(this.#endedAtMs, time?.completed ?? time?.created ?? 0);
    const isFirstTree = locator.before === undefined;
    const known = parts.filter((part) => part !== undefined);
    const edited = known.flatMap((part) => fileCallsOf(part, locator.cwd).map((call) => call.path));
    const patched = known
      .flatMap((part) => (part.type === 'patch' ? (part.files ?? []) : []))
      .map((file) => resolveRecorded(locator.root, file));

    for (const part of parts) {
      if (part) this.#addPart(part);
      else this.addOpaque();
    }
    if (!known.some((part) => part.type === 'step-finish' && part.snapshot) && patched.length > 0) {
      // An interrupted step names all that it changed, but not the tree that it left.
      this.#uncovered = { paths: [...this.#uncovered.paths, ...patched], opaque: false };
    }
    if (isFirstTree && locator.before)
      this.#noteRace(
        edited.filter((file) => !patched.includes(file)),
        known,
      );

    for (const file of [...edited, ...patched]) this.#paths.add(file);
    if (edited.length > 0) locator.edits = [...(locator.edits ?? []), id];
    const actor = known.some(isSubagentCall) ? 'subagent' : known.some(commandOf) ? 'shell' : undefined;
    for (const file of patched) {
      if (!actor || edited.includes(file)) continue;
      locator.changedBy ??= {};
      locator.changedBy[file] = actor;
    }
    if (error?.name === 'MessageAbortedError')
      this.marks.push({ kind: 'interrupted', text: '', atMs: this.#endedAtMs });
  }

  #addPart(part: Part): void {
    const locator = this.#locator;
    if (part.snapshot) {
      if (locator.before === undefined) this.#early = this.#uncovered;
      locator.before ??= part.snapshot;
      locator.after = part.snapshot;
      this.#uncovered = emptyGap();
    }
    this.#uncovered.paths.push(...fileCallsOf(part, locator.cwd).map((call) => call.path));
    if (isOpaque(part)) this.addOpaque();
    this.addEffects(part);
    const [mark] = this.marks;
    if (this.isCompaction && mark && part.type === 'text') mark.text += part.text ?? '';
  }

  /** Also takes the calls of a subagent, since undoing this turn leaves their effects too. */
  addEffects(part: Part): void {
    const command = commandOf(part);
    const outsideTool = outsideToolOf(part);
    if (command) this.commands.push(shortCommand(command));
    if (outsideTool) this.outsideTools.push(outsideTool);
  }

  /** Older releases could take a step's first tree after a fast tool had written. */
  #noteRace(unpatched: string[], parts: Part[]): void {
    if (isOlderThan(this.#session.version, 1, 19)) this.#early.paths.push(...unpatched);
    if (isOlderThan(this.#session.version, 1, 2) && parts.some(commandOf)) this.#early.opaque = true;
  }

  /** The paths still lack what only comparing the trees can add. */
  finish(): ScannedTurn<Locator> {
    const { before, root, opaque } = this.#locator;
    const typedCommand = this.#synthetic.includes('executed by the user') && this.commands[0] && `!${this.commands[0]}`;
    const prompt = (this.#typed || typedCommand || this.#synthetic).slice(0, LIMITS.promptChars);
    const gaps = before ? { early: unlessEmpty(this.#early), late: unlessEmpty(this.#uncovered) } : {};
    const turn = {
      nativeId: this.id,
      parentId: null,
      prompt,
      startedAtMs: this.#startedAtMs,
      endedAtMs: this.#endedAtMs,
      paths: [...this.#paths, ...this.#summarised.map((file) => resolveRecorded(root, file))],
      commands: this.commands,
      ...(this.outsideTools.length > 0 && { outsideTools: this.outsideTools }),
      ...(this.marks.length > 0 && { marks: this.marks }),
      // Forks and copies renew the ids and keep the times.
      lineage: digestOf([prompt.split('\n', 1), this.#startedAtMs, this.#answeredAtMs]),
      locator: { ...this.#locator, ...gaps },
    };
    const { copy, directory } = this.#session;
    if (!copy || this.#startedAtMs > copy.throughMs) return turn;
    // A copied turn has no trees, and its tool calls name files in the folder that it came from.
    const unrecorded = turn.paths.length > 0 || opaque;
    return { ...turn, paths: [], inherited: true, unrecorded, locator: { root: directory, cwd: directory } };
  }
}
