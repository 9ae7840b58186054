import type { Skipped, Step } from '../../../shared/api/plans.ts';
import { RewindowError } from '../../../shared/errors.ts';
import type { OperationRow, TurnChange } from '../../db/state-schema.ts';
import type { DiskChange, FileSwap } from '../../files/disk-change.ts';
import { hasContent } from '../../files/file-state.ts';
import type { SavedTurn } from '../../vault/saved-turn.ts';
import type { Vault } from '../../vault/vault.ts';
import type { StoreRoots } from '../indexing/store-roots.ts';
import type { Applied } from './draft.ts';
import type { Heading } from './journal.ts';
import { INTERRUPTED, type Runner } from './runner.ts';
import { recordChanges, type TurnChanges } from './turn-changes.ts';

interface Commit {
  changes: DiskChange[];
  turns: TurnChange[];
  skipped?: Skipped[];
  /** Sides of turns that the workspace is about to lose. */
  saved?: SavedTurn[];
  /** For a reversal: the way back for the agent's records. */
  earlierRecords?: FileSwap[];
}

const RECORDS_PER_LOCK = 25;

export function fileStep({ path, within, from, to }: Omit<FileSwap, 'type'>): Step {
  if (within === null) return { type: 'rewrite', path };
  return { type: to === null ? 'delete' : from === null ? 'create' : 'write', path };
}

export function stepsOf(changes: DiskChange[]): Step[] {
  const ofSession = changes.filter((change) => change.type === 'file').filter((swap) => swap.ofNewSession);
  const conversation = ofSession.at(-1);
  const steps = changes.flatMap((change): Step | [] => {
    if (change.type === 'file') return change.ofNewSession ? [] : fileStep(change);
    if (change.type !== 'branch' && change.type !== 'worktree') return [];
    const path = change.type === 'branch' ? change.folder : change.path;
    return { type: `${change.exists ? 'create' : 'delete'}-${change.type}`, path, title: change.name };
  });
  if (conversation)
    steps.push({ type: conversation.to ? 'create-session' : 'delete-session', path: conversation.path });
  return steps;
}

/** Recovery tells our own writes by their time. */
function stamped(change: DiskChange, mtimeMs: number): DiskChange {
  return change.type === 'file' && change.to && change.within !== null
    ? { ...change, to: { ...change.to, mtimeMs } }
    : change;
}

/** Makes changes to files, statuses and pins: all of them or none. */
export class Commits {
  /** Set once the process is to end. A commit that has begun goes on to its end, and no other begins. */
  stopped = false;
  /** The operation that is being written. */
  underWay: string | undefined;

  constructor(
    private readonly runner: Runner,
    private readonly turnChanges: TurnChanges,
    private readonly vault: Vault,
    private readonly roots: StoreRoots,
    private readonly now: () => number,
  ) {}

  /** A pin is our copy. The agent's flag is an extra, so a store that will not take it does not stand in the way. */
  async commit(heading: Heading, commit: Commit): Promise<Applied> {
    try {
      return await this.commitWhole(heading, commit);
    } catch (error) {
      if (!commit.turns.some((turn) => turn.pin?.to && turn.flag?.to)) throw error;
      return await this.commitWhole(heading, {
        ...commit,
        turns: commit.turns.map((turn) => ({ ...turn, flag: undefined })),
      });
    } finally {
      this.underWay = undefined;
    }
  }

  /** After a kill. Workspace files are put back only if nobody has been at any of them since. */
  async recover({ id, turns }: OperationRow): Promise<void> {
    const { journal, tasks } = this.runner;
    const swaps = journal.batches(id).flatMap(({ changes }) => changes.filter((change) => change.type === 'file'));
    if (swaps.every(({ within }) => within === null)) return this.runner.rollBack(id, INTERRUPTED);
    const progress = await tasks.progressOf(swaps);
    if (progress === 'finished') journal.finish(id, undefined, () => this.turnChanges.write(turns));
    else if (progress === 'as-left')
      await this.runner.rollBack(id, `${INTERRUPTED} Its files were put back.`, { recovered: true });
    else
      journal.fail(
        id,
        'incomplete',
        `${INTERRUPTED} Its files have been worked on since, so they were all left as they are.`,
      );
  }

  private async commitWhole(heading: Heading, commit: Commit): Promise<Applied> {
    const { journal } = this.runner;
    const { turns, skipped, saved = [] } = commit;
    const changes = commit.changes.map((change) => stamped(change, Date.now()));
    const steps = [...stepsOf(changes), ...this.turnChanges.stepsOf(turns)];
    const begin = (): string => {
      if (this.stopped) throw new RewindowError('unavailable', 'Rewindow is stopping, so nothing was changed.');
      this.underWay = journal.begin(heading, 'edit', { steps, skipped, turns }, (id) => this.vault.save(saved, id));
      return this.underWay;
    };
    // Files and their records change under one lock. Records alone go a few at a time, so that the agent gets its turn.
    const perLock = changes.length > 0 ? turns.length || 1 : RECORDS_PER_LOCK;
    const advance = this.runner.progress(heading, changes.length + turns.length);
    const operationId = await this.runner.allOrNothing(async (began) => {
      let id: string | undefined;
      for (let start = 0; id === undefined || start < turns.length; start += perLock) {
        const part = { ...commit, turns: turns.slice(start, start + perLock) };
        const storeIds = [...recordChanges(part.turns).keys()];
        id = await this.runner.locked(storeIds, async (): Promise<string> => {
          const records = await this.prepareRecords(part);
          const begun = id ?? began(begin());
          await this.runner.perform(begun, { storeIds, changes: [...changes, ...records] }, advance);
          return begun;
        });
      }
      journal.finish(id, undefined, () => this.turnChanges.write(turns));
      return id;
    });
    return { operationId };
  }

  private async prepareRecords({ turns, earlierRecords = [] }: Commit): Promise<FileSwap[]> {
    const swaps: FileSwap[] = [];
    for (const [storeId, changes] of recordChanges(turns)) {
      const store = this.roots.all().get(storeId);
      if (store) swaps.push(...(await this.runner.tasks.prepareRecords(store, changes, this.now(), this.vault.place)));
    }
    // A record that nobody has touched since gets its very bytes back.
    return swaps.map((swap) => {
      const earlier = earlierRecords.find(({ path, from }) => path === swap.path && hasContent(swap.from, from));
      return earlier ? { ...swap, to: earlier.to } : swap;
    });
  }
}
