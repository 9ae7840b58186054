import type { Skipped, Step } from '../../../shared/api/plans.ts';
import { RewindowError } from '../../../shared/errors.ts';
import type { OperationRow, TurnChange } from '../../db/state-schema.ts';
import { allFilesOf } from '../../domain/turn.ts';
import type { DiskChange, FileSwap } from '../../files/disk-change.ts';
import { type FileState, type FoundFile, hasContent, hasState } from '../../files/file-state.ts';
import type { VaultPlace } from '../../vault/objects.ts';
import type { History } from '../history/history.ts';
import { copyTurns, isEncrypted } from '../history/saving.ts';
import { parentIdOf } from '../history/sessions.ts';
import { type Commits, fileStep, stepsOf } from './commits.ts';
import type { Applied, Edit, FileEdit, Prepared } from './draft.ts';
import type { Heading } from './journal.ts';
import type { Runner } from './runner.ts';
import { changeToStanding, type TurnChanges } from './turn-changes.ts';

/** An edit with what its plan saw, beyond the files that the planner itself read. */
interface PlannedEdit extends Edit {
  turns: TurnChange[];
  rewritten: FoundFile[];
}

const stale = (what: string) =>
  new RewindowError('plan_stale', `${what} has changed since the preview, so nothing was written. Preview again.`);

const isNeeded = ({ from, to }: Pick<FileSwap, 'from' | 'to'>): boolean => !hasState(from, to);

/** A file that is replaced keeps its mode unless another is given, and looks newly written, as it should to a build tool. */
function swapOf({ path, within }: FileSwap | FileEdit, from: FileState | null, to: FileState | null): FileSwap {
  const kind = to?.link ? { mode: null, link: true } : { mode: to?.mode ?? from?.mode ?? null };
  return { type: 'file', path, within, from, to: to && { contentId: to.contentId, ...kind } };
}

/** Works out the changes to workspace files, statuses, agents' settings and branches that an edit or its reversal comes to. */
export class Edits {
  constructor(
    private readonly runner: Runner,
    private readonly commits: Commits,
    private readonly turnChanges: TurnChanges,
    private readonly history: History,
  ) {}

  async prepare(edit: Edit, skipped: Skipped[]): Promise<Prepared> {
    const { files = [], standings = [], rewrites = [], branch, worktree, session } = edit;
    const turns = standings.map(({ turn, standing }) => changeToStanding(turn, standing));
    const steps: Step[] = [
      ...stepsOf(worktree ? [{ type: 'worktree', ...worktree, exists: true }] : []),
      ...files.filter(isNeeded).map(fileStep),
      ...(session ? [{ type: 'create-session', path: session.path } as const] : []),
      ...rewrites.map(({ path }): Step => ({ type: 'rewrite', path })),
      ...(branch ? [{ type: 'create-branch', path: branch.folder, title: branch.name } as const] : []),
      ...this.turnChanges.stepsOf(turns),
    ];
    const planned = { ...edit, turns, rewritten: await this.readRewritten(edit) };
    return { steps, skipped, final: false, run: (heading) => this.apply(heading, planned, skipped) };
  }

  /**
   * One that was rolled back after a kill is made again, whole. Throws `conflict`, having changed nothing, if anything
   * is no longer as the operation left it.
   */
  async reverse(heading: Heading, operation: OperationRow): Promise<Applied> {
    const { tasks, folders, journal } = this.runner;
    const again = operation.state === 'rolled-back';
    const done = journal.batches(operation.id).flatMap((batch) => batch.changes);
    const swaps = done
      .filter((change) => change.type === 'file')
      .map((swap) => (again ? swap : { ...swap, from: swap.to, to: swap.from }));
    const isRecord = (swap: FileSwap): boolean =>
      operation.turns.length > 0 && swap.within === null && !swap.ofNewSession;
    const files = swaps.filter((swap) => !isRecord(swap) && !swap.ofNewSession);
    const found = await tasks.readFileStates(files, folders.vault);
    const skipped: Skipped[] = again ? [...operation.skipped] : [];
    const wanted = files.flatMap((file, position) => {
      const now = found[position] ?? null;
      if (now !== 'other' && (hasContent(now, file.to) || hasContent(now, file.from))) {
        const keepsMode = file.from?.mode === file.to?.mode && now?.mode;
        return [swapOf(file, now, file.to && keepsMode ? { ...file.to, mode: null } : file.to)].filter(isNeeded);
      }
      if (operation.state !== 'incomplete') {
        throw new RewindowError('conflict', `${file.path} has changed since, and this would overwrite that.`);
      }
      skipped.push({ path: file.path, reason: 'changed' });
      return [];
    });
    const conversation = swaps.filter(({ ofNewSession }) => ofNewSession);
    const session = await this.sessionChanges(operation, conversation);
    if (!session && (operation.subject.continued?.isInNewFolder || files.length === 0))
      throw new RewindowError('conflict', 'The new session has been used since, so it stays.');
    if (!session) skipped.push({ path: conversation.at(-1)?.path, reason: 'changed' });
    const paths = done.flatMap((change) => (change.type === 'folder' && change.exists !== again ? change.path : []));
    const changes: DiskChange[] = await tasks.arranged([...wanted, ...(session ?? [])], { paths });
    for (const change of done) {
      if (change.type === 'worktree') {
        const exists = change.exists === again;
        await tasks.checkWorktree(
          change,
          exists,
          files.map(({ path }) => path),
        );
        changes[exists ? 'unshift' : 'push']({ ...change, exists });
      }
      if (change.type === 'branch' && (await tasks.checkBranch(change, !change.exists)) === change.exists) {
        changes.push({ ...change, exists: !change.exists });
      }
    }
    const turns = again ? operation.turns : this.turnChanges.reversed(operation.turns);
    const earlierRecords = swaps.filter(isRecord);
    return this.commits.commit(again ? { ...heading, partial: operation.partial } : heading, {
      changes,
      turns,
      skipped,
      earlierRecords,
    });
  }

  /** What is left to do of a new session's files. Undefined once the agent has written to it, or to a copy that it imported. */
  private async sessionChanges({ subject, startedAtMs }: OperationRow, swaps: FileSwap[]) {
    const { continued, sessionId } = subject;
    if (!continued) return [];
    const found = await this.runner.tasks.readFileStates(swaps);
    const left = swaps.filter(({ to }, position) => !hasContent(found[position] ?? null, to));
    const isChanged = swaps.some(({ from, to }, at) => ![from, to].some((side) => hasContent(found[at] ?? null, side)));
    const isInUse = this.history.sessions.activeSince(startedAtMs).some((session) => {
      const isCopy = continued.nativeId ? session.nativeId === continued.nativeId : parentIdOf(session) === sessionId;
      const isThere = session.workspace === continued.resume.cwd && (isCopy || continued.isInNewFolder);
      return isThere && this.history.turns.lastOf(session)?.inherited === false;
    });
    return isChanged || (isInUse && !swaps.some(({ to }) => to)) ? undefined : left;
  }

  private async apply(heading: Heading, edit: PlannedEdit, skipped: Skipped[]): Promise<Applied> {
    const { tasks, folders } = this.runner;
    const { files = [], rewrites = [], sources = [], saveTurns = [], branch, worktree, turns } = edit;
    await edit.recheck?.();
    await this.checkUnchanged(edit);
    const isSecret = [...sources, ...saveTurns].flatMap(allFilesOf).some(isEncrypted);
    const vault: VaultPlace = { ...folders.vault, form: isSecret ? 'sealed' : undefined };
    const written = new Set(files.filter(isNeeded).map(({ path }) => path));
    const saved = await copyTurns(this.history.contents, vault, saveTurns, { wants: ({ path }) => written.has(path) });
    const changes: DiskChange[] = await tasks.arranged(await this.prepareFiles(edit, vault), { sinceMs: edit.sinceMs });
    for (const folder of edit.folders ?? []) changes.unshift(...(await tasks.foldersToMake(folder)));
    if (worktree) changes.unshift({ type: 'worktree', ...worktree, exists: true });
    const agentsFiles = [...(await tasks.prepareRewrites(rewrites, vault)), ...((await edit.session?.prepare()) ?? [])];
    changes.push(...(await tasks.arranged(agentsFiles, {})));
    if (branch) {
      const made = { folder: branch.folder, name: branch.name, commit: await branch.writeCommits() };
      if (await tasks.checkBranch(made, true)) throw stale(`The branch ${branch.name}`);
      changes.push({ type: 'branch', ...made, exists: true });
    }
    return this.commits.commit(heading, { changes, turns, skipped, saved });
  }

  private async readRewritten({ rewrites = [] }: Edit): Promise<FoundFile[]> {
    const { tasks } = this.runner;
    return rewrites.length === 0
      ? []
      : tasks.readFileStates(await tasks.resolveLinks(rewrites.map(({ path }) => path)));
  }

  private async checkUnchanged(edit: PlannedEdit): Promise<void> {
    const { files = [], rewrites = [], turns, rewritten } = edit;
    const found = await this.runner.tasks.readFileStates(files);
    const changed = files.find((file, position) => !hasState(found[position] ?? null, file.from));
    if (changed) throw stale(changed.path);
    for (const [position, now] of (await this.readRewritten(edit)).entries()) {
      const seen = rewritten[position] ?? null;
      if (seen === 'other' || !hasContent(now, seen)) throw stale(rewrites[position]?.path ?? 'A file');
    }
    const now = this.turnChanges.turnsOf(turns);
    for (const { checkpointId, standing } of turns) {
      const { status, number } = now.get(checkpointId) ?? this.history.turns.get(checkpointId);
      if (status !== standing?.from.status) throw stale(`The status of turn ${number}`);
    }
  }

  /** Puts both what is replaced and what replaces it in the vault. */
  private async prepareFiles({ files = [], sources = [] }: Edit, vault: VaultPlace): Promise<FileSwap[]> {
    const needed = files.filter(isNeeded);
    const wanted = [...new Set(needed.flatMap((file) => file.to?.contentId ?? []))];
    if ((await this.history.contents.copyToVault(vault, wanted, sources)).size > 0) throw stale('The stored content');
    const found = await this.runner.tasks.readFileStates(needed, vault);
    return needed.map((file, position) => {
      const now = found[position] ?? null;
      if (now === 'other' || !hasState(now, file.from)) throw stale(file.path);
      return swapOf(file, now, file.to);
    });
  }
}
