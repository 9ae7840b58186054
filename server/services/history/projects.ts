import type { RangeGap } from '../../../shared/api/restore.ts';
import type { Project } from '../../../shared/api/workspace.ts';
import { isSureGap, type Side } from '../../../shared/model.ts';
import { stateAt } from '../../domain/project/state-at.ts';
import { ancestorsOf } from '../../domain/restore/chain.ts';
import { isExact, isSameSide } from '../../domain/sides.ts';
import type { ResolvedTurn, Turn } from '../../domain/turn.ts';
import type { WorkerPool } from '../../workers/pool.ts';
import type { SnapshotPlace, Survey } from '../../workers/tasks/project.ts';
import type { History } from './history.ts';

/** A whole project at one moment, as a commit and what differed from it. Ignored files are no part of it. */
export interface ProjectState extends Pick<Survey, 'top' | 'commit'> {
  /** By path from the top, with `/`. Without a commit, these are all of its files. */
  differing: Map<string, Side>;
  fileCount: number;
  /** The files whose state is a guess, and what changed others that cannot be named. */
  doubts: string[];
  gaps: RangeGap[];
  /** The turns that have the contents. */
  sources: ResolvedTurn[];
}

const ABSENT: Side = { state: 'absent', certainty: 'exact' };

export class Projects {
  constructor(
    private readonly history: History,
    private readonly protectedDir: string,
    private readonly pool: WorkerPool,
  ) {}

  async at(workspace: string, turn: Turn, side: 'before' | 'after'): Promise<ProjectState> {
    const { turns, workspaces, resolver, contents } = this.history;
    const atMs = side === 'before' ? turn.startedAtMs : turn.endedAtMs;
    const subject = await resolver.readOne(turn);
    const ancestors = ancestorsOf(subject, await resolver.cached(turns.of(turn.session)));
    const isLater = (each: Turn): boolean => each.identity !== turn.identity && each.startedAtMs >= atMs;
    const later = await resolver.cached(workspaces.turnsIn(workspace, { sinceMs: atMs }).filter(isLater));
    const nextOn = new Map(later.toReversed().flatMap((each) => [...each.files.keys()].map((path) => [path, each])));
    const lastOn = new Map(ancestors.flatMap((each) => [...each.files.keys()].map((path) => [path, each])));
    const named = [...subject.files.keys(), ...nextOn.keys(), ...lastOn.keys()];
    const found = await this.pool.tasks('project').survey(workspace, atMs, named, this.snapshotOf(turn, side));

    const { files, commit, snapshotGitDir } = found;
    const disks = await contents.describeOnDisk(files.map(({ path }) => path));
    const inGit = (gitDir: string | undefined, key: 'committed' | 'snapshotted') =>
      gitDir
        ? contents.describeInGit(
            gitDir,
            files.map((file) => file[key] ?? null),
          )
        : [];
    const [commits, snapshots] = [await inGit(commit?.gitDir, 'committed'), await inGit(snapshotGitDir, 'snapshotted')];
    const blindFromMs = later.find(({ gaps }) => gaps.length > 0)?.startedAtMs ?? Infinity;
    const state: ProjectState = {
      ...{ top: found.top, commit, fileCount: found.committedCount, differing: new Map(), doubts: [] },
      gaps: snapshotGitDir ? [] : this.gapsAfter(turn, [...(side === 'before' ? [subject] : []), ...later]),
      sources: [subject, ...new Set([...nextOn.values(), ...lastOn.values()])],
    };
    for (const [position, { path, name, isUntouched, snapshotted }] of files.entries()) {
      const [own, next] = [subject.files.get(path)?.[side], nextOn.get(path)];
      const [committed, disk] = [commits[position] ?? ABSENT, disks[position] ?? ABSENT];
      const recorded = snapshotted === undefined || isExact(own) ? own : snapshots[position];
      const isSettled = isExact(recorded) || (isUntouched && !next);
      const earlier = isSettled ? undefined : await this.leftBefore(turn, path, lastOn.get(path));
      const { side: result, isSure } = stateAt({
        ...{ recorded, earlier, disk, isUntouched },
        committed: commit?.isLater ? ABSENT : committed,
        later: next?.files.get(path)?.before,
        isBlind: blindFromMs <= (next?.startedAtMs ?? 0),
      });
      if (!isSure) state.doubts.push(name);
      if (result.state === 'unknown' || isSameKindAndBytes(result, committed)) continue;
      state.differing.set(name, result);
      state.fileCount += Number(result.state === 'present') - Number(committed.state === 'present');
    }
    state.doubts.sort();
    return state;
  }

  /** For a client that lays the project out by itself. */
  async describe(workspaceId: string, checkpointId: string, side: 'before' | 'after'): Promise<Project> {
    const { workspaces, turns } = this.history;
    const { top, commit, differing, doubts, gaps } = await this.at(
      workspaces.pathOf(workspaceId),
      turns.get(checkpointId),
      side,
    );
    return {
      top,
      commit: commit?.id ?? null,
      files: [...differing].map(([name, side]) => ({ name, side })),
      doubts,
      gaps,
    };
  }

  /** Commands known to have changed files unseen. What they wrote shows on disk, but not what they removed. */
  private gapsAfter({ session }: Turn, later: ResolvedTurn[]): RangeGap[] {
    const own = later.filter(({ sessionId }) => sessionId === session.id);
    return own.flatMap(({ gaps, number }) => gaps.filter(isSureGap).map((gap) => ({ ...gap, turnNumber: number })));
  }

  /** As the last turn before this one left it: one on its own line, or one of another session that stands. */
  private async leftBefore(turn: Turn, path: string, ancestor: ResolvedTurn | undefined): Promise<Side | undefined> {
    const { turns, resolver } = this.history;
    const other = turns.naming([path]).findLast((each) => {
      const stands =
        each.sessionId !== turn.sessionId && each.status !== 'undone' && !each.abandoned && !each.inherited;
      return stands && each.startedAtMs < turn.startedAtMs && each.startedAtMs > (ancestor?.startedAtMs ?? 0);
    });
    const [resolved] = other ? await resolver.cached([other]) : [];
    return (resolved?.files.get(path) ?? ancestor?.files.get(path))?.after;
  }

  private snapshotOf({ span, isSnapshotted }: Turn, side: 'before' | 'after'): SnapshotPlace | undefined {
    const name =
      side === 'before' ? span?.isCleanStart && span.snapshots[0] : span?.isCleanEnd && span.snapshots.at(-1);
    return span && isSnapshotted && name ? { dir: this.protectedDir, workspaceId: span.workspaceId, name } : undefined;
  }
}

/** Git keeps no mode but the executable bit, so a private file has to be written by itself. */
function isSameKindAndBytes(side: Side, committed: Side): boolean {
  if (side.state !== 'present' || side.mode === null) return isSameSide(side, committed);
  return (side.mode & 0o044) === 0o044 && isSameSide({ ...side, mode: side.mode & 0o100 ? 0o755 : 0o644 }, committed);
}
