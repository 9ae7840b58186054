import { eq } from 'drizzle-orm';
import type { Skipped, Step } from '../../../shared/api/plans.ts';
import { RewindowError } from '../../../shared/errors.ts';
import { type OperationRow, savedTurns, type TurnChange } from '../../db/state-schema.ts';
import type { DiskChange, FileSwap } from '../../files/disk-change.ts';
import { type FileState, type FoundFile, hasContent, hasState } from '../../files/file-state.ts';
import { bySession } from '../history/by-session.ts';
import type { Edit, FileEdit } from './draft.ts';
import type { Heading } from './journal.ts';
import type { Runner } from './runner.ts';
import type { TurnChanges } from './turn-changes.ts';

/** An edit with what its plan saw, beyond the files that the planner itself read. */
export interface PlannedEdit extends Edit {
  steps: Step[];
  turns: TurnChange[];
  rewritten: FoundFile[];
}

interface Commit {
  changes: DiskChange[];
  turns: TurnChange[];
  skipped?: Skipped[];
  /** For an undo: what the operation wrote to the agent's records. */
  earlierRecords?: FileSwap[];
}

const RECORDS_PER_LOCK = 25;

const stale = (what: string) =>
  new RewindowError('plan_stale', `${what} has changed since the preview, so nothing was written. Preview again.`);

const isNeeded = ({ from, to }: Pick<FileSwap, 'from' | 'to'>): boolean => !hasState(from, to);

function fileStep({ path, within, from, to }: Omit<FileSwap, 'type'>): Step {
  if (within === null) return { type: 'rewrite', path };
  return { type: to === null ? 'delete' : from === null ? 'create' : 'write', path };
}

function stepsOf(changes: DiskChange[]): Step[] {
  return changes.flatMap((change): Step | [] => {
    if (change.type !== 'branch') return change.type === 'file' ? fileStep(change) : [];
    return { type: change.exists ? 'create-branch' : 'delete-branch', path: change.folder, title: change.name };
  });
}

/** A file that is replaced keeps its mode unless another is given, and always looks newly written. */
function swapOf({ path, within }: FileSwap | FileEdit, found: FileState | null, to: FileState | null): FileSwap {
  return {
    type: 'file',
    path,
    within,
    from: found,
    to: to && { contentId: to.contentId, mode: to.mode ?? found?.mode ?? null },
  };
}

/** Changes to workspace files, statuses, pins, agents' settings and branches: all of them or none. */
export class Edits {
  constructor(
    private readonly runner: Runner,
    private readonly turnChanges: TurnChanges,
  ) {}

  async plan(edit: Edit): Promise<PlannedEdit> {
    const { files = [], standings = [], rewrites = [], branch } = edit;
    const turns = standings.map(({ checkpointId, standing }) => this.turnChanges.toStanding(checkpointId, standing));
    const steps: Step[] = [
      ...files.filter(isNeeded).map(fileStep),
      ...rewrites.map(({ path }): Step => ({ type: 'rewrite', path })),
      ...(branch ? [{ type: 'create-branch', path: branch.folder, title: branch.name } as const] : []),
      ...this.turnChanges.stepsOf(turns),
    ];
    return { ...edit, steps, turns, rewritten: await this.readRewritten(edit) };
  }

  async apply(heading: Heading, edit: PlannedEdit, skipped: Skipped[]): Promise<string> {
    const { tasks, folders } = this.runner;
    const { files = [], rewrites = [], saveTurns = [], branch, turns } = edit;
    await edit.recheck?.();
    await this.checkUnchanged(edit);
    await this.saveTurns(saveTurns);
    const changes: DiskChange[] = await this.prepareFiles(files.filter(isNeeded));
    for (const rewrite of rewrites) changes.push(await tasks.prepareRewrite(rewrite, folders.vaultDir));
    if (branch) {
      const made = { folder: branch.folder, name: branch.name, commit: await branch.writeCommits() };
      if (await tasks.checkBranch(made, true)) throw stale(`The branch ${branch.name}`);
      changes.push({ type: 'branch', ...made, exists: true });
    }
    return this.commit(heading, { changes, turns, skipped });
  }

  /** Throws `conflict`, having changed nothing, if anything is no longer as the operation left it. */
  async undo(heading: Heading, operation: OperationRow): Promise<string> {
    const { tasks, folders, journal } = this.runner;
    const done = journal.batches(operation.id).flatMap((batch) => batch.changes);
    const swaps = done.filter((change) => change.type === 'file');
    const earlierRecords = operation.turns.length > 0 ? swaps.filter((swap) => swap.within === null) : [];
    const files = swaps.filter((swap) => !earlierRecords.includes(swap)).reverse();
    const found = await tasks.readFileStates(files, folders.vaultDir);
    const changes: DiskChange[] = files.flatMap((file, position) => {
      const now = found[position] ?? null;
      if (now === 'other' || !(hasContent(now, file.to) || hasContent(now, file.from))) {
        throw new RewindowError('conflict', `${file.path} has changed since, and undoing would overwrite that.`);
      }
      return [swapOf(file, now, file.from)].filter(isNeeded);
    });
    for (const change of done.toReversed()) {
      if (change.type === 'folder' && change.exists) changes.push({ ...change, exists: false });
      if (change.type === 'branch' && (await tasks.checkBranch(change, !change.exists)) === change.exists) {
        changes.push({ ...change, exists: !change.exists });
      }
    }
    const turns = operation.turns.map((turn) => this.turnChanges.reversed(turn));
    return this.commit(heading, { changes, turns, earlierRecords });
  }

  /** A pin is our copy. The agent's flag is an extra, so a store that will not take it does not stand in the way. */
  async commit(heading: Heading, commit: Commit): Promise<string> {
    try {
      return await this.commitWhole(heading, commit);
    } catch (error) {
      if (!commit.turns.some((turn) => turn.pin?.to && turn.flag?.to)) throw error;
      return this.commitWhole(heading, {
        ...commit,
        turns: commit.turns.map((turn) => ({ ...turn, flag: undefined })),
      });
    }
  }

  private async commitWhole(heading: Heading, commit: Commit): Promise<string> {
    const { journal, tasks } = this.runner;
    const { turns, skipped } = commit;
    const written = commit.changes.flatMap((change) => (change.type === 'file' && change.to ? change.path : []));
    const folders = (await tasks.missingFolders(written)).map(
      (path) => ({ type: 'folder', path, exists: true }) as const,
    );
    const steps = [...stepsOf(commit.changes), ...this.turnChanges.stepsOf(turns)];
    const changes = [...folders, ...commit.changes];
    // Files and their records change under one lock. Records alone go a few at a time, so that the agent gets its turn.
    const perLock = changes.length > 0 ? turns.length || 1 : RECORDS_PER_LOCK;
    const advance = this.runner.progress(heading, changes.length + turns.length);
    return this.runner.allOrNothing(async (began) => {
      let id: string | undefined;
      for (let start = 0; id === undefined || start < turns.length; start += perLock) {
        const part = { ...commit, turns: turns.slice(start, start + perLock) };
        const storeIds = [...this.turnChanges.recordChanges(part.turns).keys()];
        id = await this.runner.locked(storeIds, async (): Promise<string> => {
          const records = await this.prepareRecords(part);
          const operationId = id ?? began(journal.begin(heading, 'edit', steps));
          await this.runner.perform(operationId, { storeIds, changes: [...changes, ...records] }, advance);
          return operationId;
        });
      }
      journal.finish(id, { steps, skipped, turns }, () => this.turnChanges.write(turns));
      return id;
    });
  }

  private async prepareRecords({ turns, earlierRecords = [] }: Commit): Promise<FileSwap[]> {
    const { core, tasks } = this.runner;
    const swaps: FileSwap[] = [];
    for (const [storeId, changes] of this.turnChanges.recordChanges(turns)) {
      const store = core.roots.all().get(storeId);
      if (store) swaps.push(...(await tasks.prepareRecords(store, changes, core.now(), core.vaultDir)));
    }
    // A record that nobody has touched since gets its very bytes back.
    return swaps.map((swap) => {
      const earlier = earlierRecords.find(({ path, to }) => path === swap.path && hasContent(swap.from, to));
      return earlier ? { ...swap, to: earlier.from } : swap;
    });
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
    for (const { checkpointId, standing } of turns) {
      const { status, number } = this.runner.core.checkpoints.locate(checkpointId).row;
      if (status !== standing?.from.status) throw stale(`The status of turn ${number}`);
    }
  }

  /** Puts both what is replaced and what replaces it in the vault. */
  private async prepareFiles(files: FileEdit[]): Promise<FileSwap[]> {
    const { core, tasks } = this.runner;
    const wanted = [...new Set(files.flatMap((file) => file.to?.contentId ?? []))];
    for (const contentId of await tasks.missingFromVault(core.vaultDir, wanted)) {
      await core.contents.copyToVault(contentId).catch((error) => {
        const isGone = error instanceof RewindowError && error.code === 'content_unavailable';
        throw isGone ? stale('The stored content') : error;
      });
    }
    const found = await tasks.readFileStates(files, core.vaultDir);
    return files.map((file, position) => {
      const now = found[position] ?? null;
      if (now === 'other' || !hasState(now, file.from)) throw stale(file.path);
      return swapOf(file, now, file.to);
    });
  }

  private async saveTurns(checkpointIds: string[]): Promise<void> {
    const { checkpoints, resolver, state } = this.runner.core;
    for (const { session, rows } of bySession(checkpointIds.map((id) => checkpoints.locate(id)))) {
      await resolver.saveTurns(session, rows);
    }
    state.transaction(() => {
      for (const id of checkpointIds) {
        state.update(savedTurns).set({ restored: true }).where(eq(savedTurns.checkpointId, id)).run();
      }
    });
  }
}
