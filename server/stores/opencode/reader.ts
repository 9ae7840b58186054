import { isUtf8 } from 'node:buffer';
import { join, win32 } from 'node:path';
import { mapPath, relativeInside, resolveRecorded, rulesOf } from '../../domain/recorded-path.ts';
import type { GitRead } from '../../git/objects.ts';
import type { PathChange } from '../../git/repository.ts';
import type { RecordedChange, RecordedSide, ScannedTurn, SessionEntry, SessionReader, Store } from '../store.ts';
import { autocrlfOf } from '../support/autocrlf.ts';
import { hasCrlf, mayBeFolded, withCrlf } from '../support/line-endings.ts';
import { isSameContent, workspaceSide, writtenBetween } from '../support/sides.ts';
import { inferredSide, sideInTree, sideOfFailure, withPairedModes } from '../support/tree-sides.ts';
import { openConversations, type Place } from './inventory.ts';
import { type LoggedSides, sidesOfCalls, sidesOfStoredDiff } from './logged-sides.ts';
import type { Profile } from './profile.ts';
import type { Conversations, StoredDiff } from './records.ts';
import { Snapshots } from './snapshot-stores.ts';
import { type FileCall, fileCallsOf } from './tool-calls.ts';
import { gitDirsOf, type Locator } from './turn-draft.ts';

const NOT_RECORDED: RecordedSide = { state: 'unknown', reason: 'not-recorded' };

const textOf = (side: RecordedSide): string | undefined =>
  side.state === 'present' && !side.link && isUtf8(side.bytes) ? Buffer.from(side.bytes).toString() : undefined;

/** What is known about one turn, apart from the contents of its trees. */
interface TurnEvidence {
  turn: ScannedTurn<Locator>;
  compared: GitRead<PathChange[]> | undefined;
  /** Folders, with a closing `/`, whose ignore rules changed: a file can then enter or leave a tree untouched. */
  reignored: string[];
  calls: Map<string, FileCall[]>;
  diffs: Map<string, StoredDiff>;
}

/** Trees give the bytes. Where they are gone or never had the file, the conversation's own text stands in. */
export class TurnReader implements SessionReader<Locator> {
  readonly #profile: Profile;
  readonly #store: Store;
  readonly #entry: SessionEntry<Place>;
  readonly #snapshots: Snapshots;
  readonly #autocrlf = new Map<string, boolean>();
  #conversations: Conversations | undefined;

  constructor(profile: Profile, store: Store, entry: SessionEntry<Place>) {
    this.#profile = profile;
    this.#store = store;
    this.#entry = entry;
    this.#snapshots = new Snapshots(store, entry.place.gitDirs);
  }

  async *changes(turn: ScannedTurn<Locator>, wants: (path: string) => boolean): AsyncIterable<RecordedChange> {
    const { before, after, root, changedBy } = turn.locator;
    const compared =
      before && after
        ? await this.#snapshots.first((git) => git.changedPaths(before, after), gitDirsOf(turn.locator))
        : undefined;
    const inTrees = compared?.state === 'ok' ? compared.value.map(({ path }) => resolveRecorded(root, path)) : [];
    const named = [...new Set([...turn.paths, ...inTrees])].sort();
    const paths = named.filter(wants);
    if (paths.length === 0) return;
    const reignored = named.flatMap(
      (path) => /^(.*\/|)\.gitignore$/.exec(relativeInside(root, path) ?? '')?.slice(1) ?? [],
    );
    const evidence: TurnEvidence = { turn, compared, reignored, ...this.#readConversation(turn) };
    for (const path of paths) {
      const actor = changedBy?.[path];
      yield { ...(await this.#change(evidence, path)), ...(actor && { changedBy: actor }) };
    }
  }

  async close(): Promise<void> {
    this.#conversations?.close();
    await this.#snapshots.close();
  }

  #readConversation({ nativeId, locator }: ScannedTurn<Locator>): Pick<TurnEvidence, 'calls' | 'diffs'> {
    const calls = new Map<string, FileCall[]>();
    const diffs = new Map<string, StoredDiff>();
    try {
      this.#conversations ??= openConversations(this.#store, this.#entry.place);
      for (const part of (locator.edits ?? []).flatMap((id) => this.#conversations?.parts(id) ?? [])) {
        if (part.state !== 'ok') continue;
        for (const call of fileCallsOf(part.value, locator.cwd))
          calls.set(call.path, [...(calls.get(call.path) ?? []), call]);
      }
      const prompt = this.#conversations.message(this.#entry.nativeId, nativeId);
      if (prompt.state === 'ok') {
        for (const diff of prompt.value.summary?.diffs ?? []) diffs.set(resolveRecorded(locator.root, diff.file), diff);
      }
    } catch {
      // The listing reports an unreadable source, and the trees can still answer.
    }
    return { calls, diffs };
  }

  async #change(evidence: TurnEvidence, path: string): Promise<RecordedChange> {
    const { turn, compared, reignored } = evidence;
    const { root, cwd, early, late, opaque } = turn.locator;
    const calls = evidence.calls.get(path) ?? [];
    const fromCalls = sidesOfCalls(calls, () => this.#leftBehind(turn, path));
    if (opaque && fromCalls.before) fromCalls.before = inferredSide(fromCalls.before, 'shell-ran-before');
    const untracked = { path, before: fromCalls.before ?? NOT_RECORDED, after: fromCalls.after ?? NOT_RECORDED };
    const treePath = relativeInside(root, path);
    const isInScope = relativeInside(cwd, path) !== null;
    if (!compared || !treePath || (!isInScope && calls.length > 0)) return untracked;

    const inTree = (tree: string | undefined) => this.#sideInTree(turn.locator, tree, treePath, path);
    let { before, after } = withPairedModes({
      path,
      before: await inTree(turn.locator.before),
      after: await inTree(turn.locator.after),
    });
    const isLate = late?.paths.includes(path);
    // Written by a tool and in neither tree: ignored, too large, or removed again by a command.
    if (before.state === 'absent' && after.state === 'absent' && calls.length > 0) {
      const wasTracked = !isLate && turn.locator.changedBy?.[path] !== undefined;
      return wasTracked ? { path, before, after } : untracked;
    }

    const diff = evidence.diffs.get(path);
    const known = () => [before, after, workspaceSide(this.#store, path).side].flatMap((side) => textOf(side) ?? []);
    const isLost = before.state === 'unknown' || after.state === 'unknown';
    const stored: LoggedSides =
      diff && isLost ? sidesOfStoredDiff(diff, this.#profile.storesWholeFiles === true, known) : {};
    const orLogged = (side: RecordedSide, logged: RecordedSide | undefined) =>
      side.state === 'unknown' && side.reason !== 'not-a-file' ? (logged ?? side) : side;
    // With one tree gone, the other's lack of a file that no diff names may only mean that git ignores it.
    const isUnconfirmed = compared.state !== 'ok' && !diff && calls.length > 0;
    if (isUnconfirmed && before.state === 'absent') before = untracked.before;
    if (isUnconfirmed && after.state === 'absent') after = untracked.after;
    before = this.#unfolded(orLogged(before, stored.before ?? fromCalls.before), after, root, calls);
    after = orLogged(after, stored.after ?? fromCalls.after);

    if (before.state === 'absent' && calls[0]?.existed)
      before = opaque ? inferredSide(before, 'may-have-existed') : untracked.before;
    if (after.state === 'absent' && !opaque && !isLate && calls.length > 0 && calls.at(-1)?.after !== null)
      after = untracked.after;
    if (reignored.some((folder) => treePath.startsWith(folder) && treePath !== `${folder}.gitignore`)) {
      if (before.state === 'absent') before = fromCalls.before ?? inferredSide(before, 'may-have-existed');
      if (after.state === 'absent') after = inferredSide(after, 'not-tracked-by-git');
    }

    if (early?.paths.includes(path)) {
      before = fromCalls.before ?? inferredSide(await inTree(early.tree), 'may-include-earlier-edits');
    } else if (early?.opaque && !isSameContent(before, await inTree(early.tree))) {
      before = inferredSide(before, 'shell-ran-before');
    }
    if (isLate) {
      after = late?.tree ? inferredSide(await inTree(late.tree), 'may-include-later-edits') : untracked.after;
    } else if (late?.opaque && !isSameContent(after, await inTree(late.tree))) {
      after = inferredSide(after, 'shell-ran-after');
    }
    const scope = isInScope ? undefined : 'not-tracked-by-git';
    return { path, before: inferredSide(before, scope), after: inferredSide(after, scope) };
  }

  async #sideInTree(locator: Locator, tree: string | undefined, treePath: string, path: string): Promise<RecordedSide> {
    if (!tree) return NOT_RECORDED;
    let side: RecordedSide | undefined;
    const read = await this.#snapshots.first(async (repository) => {
      const found = await sideInTree(repository, tree, treePath, () => workspaceSide(this.#store, path).side);
      if (found.state !== 'unknown') return { state: 'ok', value: found };
      if (found.reason !== 'expired') side ??= found;
      return { state: 'missing', detail: '' };
    }, gitDirsOf(locator));
    return read.state === 'ok' ? read.value : (side ?? sideOfFailure(read, this.#entry.place.gitDirs[0] ?? ''));
  }

  /** A store starts from the project's own index, where `autocrlf` has folded every file not touched since. */
  #unfolded(before: RecordedSide, after: RecordedSide, root: string, calls: FileCall[]): RecordedSide {
    if (before.state !== 'present' || before.link || before.inferred || !mayBeFolded(before.bytes)) return before;
    const isCrlfAfter = after.state === 'present' && hasCrlf(after.bytes);
    const usesAutocrlf = this.#usesAutocrlf(root);
    // The edit tool keeps a file's line endings.
    const wasOnlyEdited = calls.length > 0 && calls.every(({ edit }) => edit && !edit.to.includes('\r'));
    const wasCrlf = isCrlfAfter ? usesAutocrlf || wasOnlyEdited : usesAutocrlf && after.state === 'absent';
    if (wasCrlf) return { ...before, bytes: withCrlf(before.bytes), inferred: 'git-filters' };
    const mayHaveBeen = isCrlfAfter || (!wasOnlyEdited && (usesAutocrlf || this.#mayFoldByDefault(root)));
    return mayHaveBeen ? inferredSide(before, 'git-filters') : before;
  }

  /** Git for Windows turns `autocrlf` on for the whole system. */
  #mayFoldByDefault(root: string): boolean {
    if (rulesOf(root) !== win32) return false;
    const gitDir = mapPath(this.#store.pathMap, resolveRecorded(root, '.git'));
    return autocrlfOf(gitDir, join(this.#store.root, '..', '..', '..')) ?? true;
  }

  #usesAutocrlf(root: string): boolean {
    let uses = this.#autocrlf.get(root);
    if (uses === undefined) {
      const { side } = workspaceSide(this.#store, resolveRecorded(root, '.git/config'));
      uses =
        side.state === 'present' && /^\s*autocrlf\s*=\s*(?:true|yes|on|1)\b/im.test(Buffer.from(side.bytes).toString());
      this.#autocrlf.set(root, uses);
    }
    return uses;
  }

  /** The workspace's text, if it was last written during this turn. */
  #leftBehind({ startedAtMs, endedAtMs }: ScannedTurn<Locator>, path: string): string | undefined {
    return textOf(writtenBetween(this.#store, path, startedAtMs, endedAtMs));
  }
}
