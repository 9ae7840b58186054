import type { Range } from '../../../shared/api/compare.ts';
import { type Review, ReviewQuery } from '../../../shared/api/workspace.ts';
import { RewindowError } from '../../../shared/errors.ts';
import { LIMITS } from '../../../shared/limits.ts';
import type { Side } from '../../../shared/model.ts';
import { type Change, changesByPath, explain } from '../../domain/compare/explain.ts';
import { fileChangeOf, type SightedPair, sourcesOf } from '../../domain/compare/points.ts';
import { byPath, hasSameBytes, isSameSide, modeOf } from '../../domain/sides.ts';
import { gapsIn, originalsOf, type ResolvedTurn } from '../../domain/turn.ts';
import type { WorkerPool } from '../../workers/pool.ts';
import type { Uncommitted } from '../../workers/tasks/uncommitted.ts';
import type { History } from '../history/history.ts';
import { listedCheckpointOf } from '../history/views.ts';
import { isReachable, sidesInWorkspace } from './workspace-sides.ts';

interface Survey extends Pick<Review, 'git' | 'gaps'> {
  workspace: string;
  turns: ResolvedTurn[];
  pairs: (SightedPair & ReturnType<typeof explain>)[];
}

/** How many turns from outside the span are read to explain what is uncommitted. */
const MOST_OTHER_TURNS = 500;

/** Undefined for two points that are not moments of a workspace. */
export function spanOf({ from, to }: Range): { workspaceId: string; query: ReviewQuery } | undefined {
  const [[workspaceId = '', since], [other, until]] = [from.split('@'), to.split('@')];
  if (since === undefined && until === undefined) return undefined;
  const query = ReviewQuery.safeParse({ since, until: until === 'now' ? undefined : until }).data;
  if (!query || other !== workspaceId)
    throw new RewindowError(
      'bad_request',
      'A moment of a workspace can be compared only with a later one of the same.',
    );
  return { workspaceId, query };
}

/** Those that came after the file last was as the commit has it. */
function sinceCommitted(changes: Change[], committed: Side, committedAtMs: number): Change[] {
  const start = changes.findLastIndex(
    ({ before, after }) => hasSameBytes(before, committed) || hasSameBytes(after, committed),
  );
  const found = changes[start];
  if (!found) return changes.filter(({ turn }) => turn.endedAtMs >= committedAtMs);
  return changes.slice(hasSameBytes(found.after, committed) ? start + 1 : start);
}

/** Git keeps no mode but the executable bit. */
function withModeLike(committed: Side, now: Side): Side {
  const isAlike = ((modeOf(committed) ?? 0) & 0o100) === ((modeOf(now) ?? 0) & 0o100);
  return committed.state === 'present' && now.state === 'present' && isAlike
    ? { ...committed, mode: now.mode }
    : committed;
}

/** All that changed in one project over a span of time, whichever session or hand did it. */
export class Reviews {
  constructor(
    private readonly history: History,
    private readonly pool: WorkerPool,
  ) {}

  async of(workspaceId: string, query: ReviewQuery, signal: AbortSignal): Promise<Review> {
    const { workspace, turns, pairs, git, gaps } = await this.survey(workspaceId, query, signal);
    const files = pairs.map(({ turns, unexplained, ...pair }) => ({
      ...fileChangeOf(pair, workspace),
      checkpointIds: turns.map(({ id }) => id),
      unexplained,
    }));
    const listed = new Map([...turns, ...pairs.flatMap((pair) => pair.turns)].map((turn) => [turn.id, turn]));
    return {
      range: { from: `${workspaceId}@${query.since}`, to: `${workspaceId}@${query.until ?? 'now'}` },
      turns: [...listed.values()].sort((a, b) => a.startedAtMs - b.startedAtMs).map(listedCheckpointOf),
      files: await this.history.contents.withLines(files, sourcesOf(pairs), signal),
      git,
      gaps,
    };
  }

  async survey(workspaceId: string, { since, until: untilMs }: ReviewQuery, signal?: AbortSignal): Promise<Survey> {
    const { workspaces, resolver, contents } = this.history;
    const workspace = workspaces.pathOf(workspaceId);
    const isOpen = untilMs === undefined && isReachable(workspace);
    const git = isOpen ? await this.pool.tasks('uncommitted').uncommitted(workspace) : undefined;
    if (since === 'commit' && !git)
      throw new RewindowError('bad_request', `${workspace} has no last commit to start from. Choose a time.`);
    const sinceMs = since === 'commit' ? (git?.committedAtMs ?? 0) : since;
    const turns = await resolver.cached(workspaces.turnsIn(workspace, { sinceMs, untilMs }), signal);
    const inSpan = changesByPath(turns);
    const committed = await this.committedSides(git);
    const paths = [...new Set([...inSpan.keys(), ...committed.keys()])];
    const disks = isOpen ? await sidesInWorkspace(contents, workspace, paths) : [];
    const startsAtCommit = (path: string): boolean => committed.has(path) && (since === 'commit' || !inSpan.has(path));
    const unbegun = paths.filter(
      (path) =>
        startsAtCommit(path) &&
        !inSpan.get(path)?.some(({ before }) => hasSameBytes(before, committed.get(path) as Side)),
    );
    const all = changesByPath(await resolver.cached(originalsOf(this.history.turns.naming(unbegun, MOST_OTHER_TURNS))));
    const isUnbegun = new Set(unbegun);

    let earlierCount = 0;
    const pairs = paths.flatMap((path, position): Survey['pairs'] => {
      const own = (isUnbegun.has(path) && all.get(path)) || inSpan.get(path) || [];
      const [first, last, disk, inGit] = [own[0], own.at(-1), disks[position], committed.get(path)];
      const after = disk
        ? { side: disk, source: last && isSameSide(last.after, disk) ? last.turn : undefined }
        : { side: last?.after as Side, source: last?.turn };
      const isClean = since === 'commit' && git?.tracked.has(path) && !inGit;
      const guess =
        inGit && inGit.state !== 'unknown' && first?.before.state === 'unknown'
          ? ({ ...inGit, certainty: 'inferred', reason: 'from-git-commit' } as const)
          : undefined;
      const fromGit = startsAtCommit(path) ? inGit : guess;
      const before = fromGit
        ? { side: withModeLike(fromGit, after.side) }
        : { side: first?.before as Side, source: first?.turn };
      if (isClean || isSameSide(before.side, after.side)) return [];
      const changes = startsAtCommit(path) ? sinceCommitted(own, before.side, git?.committedAtMs ?? 0) : own;
      const explained = explain(before.side, after.side, changes);
      const isEarlier =
        since !== 'commit' &&
        !explained.unexplained &&
        explained.turns.every(({ startedAtMs }) => startedAtMs < sinceMs);
      earlierCount += Number(isEarlier);
      return isEarlier ? [] : [{ path, before, after, ...explained }];
    });
    return {
      ...{ workspace, turns, pairs: pairs.sort(byPath), gaps: git ? [] : gapsIn(turns) },
      git: git ? { committedAtMs: git.committedAtMs, uncommittedCount: git.files.size, earlierCount } : null,
    };
  }

  private async committedSides(git: Uncommitted | undefined): Promise<Map<string, Side>> {
    if (!git) return new Map();
    if (git.files.size > LIMITS.uncommittedFiles)
      throw new RewindowError(
        'too_large',
        `More than ${LIMITS.uncommittedFiles} files are not committed. Commit or ignore them first.`,
      );
    const sides = await this.history.contents.describeInGit(git.gitDir, [...git.files.values()]);
    return new Map([...git.files.keys()].map((path, position) => [path, sides[position] as Side]));
  }
}
