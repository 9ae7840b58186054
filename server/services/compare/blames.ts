import { parsePoint } from '../../../shared/api/compare.ts';
import type { Blame } from '../../../shared/api/files.ts';
import { RewindowError } from '../../../shared/errors.ts';
import { LIMITS } from '../../../shared/limits.ts';
import type { Side } from '../../../shared/model.ts';
import type { BlameStep } from '../../domain/compare/blame.ts';
import type { TurnFile } from '../../domain/readings.ts';
import { relativeInside, resolveRecorded } from '../../domain/recorded-path.ts';
import { hasSameBytes, isSmallText, sizeOf } from '../../domain/sides.ts';
import { originalsOf, type ResolvedTurn } from '../../domain/turn.ts';
import type { WorkerPool } from '../../workers/pool.ts';
import type { History } from '../history/history.ts';
import { listedCheckpointOf } from '../history/views.ts';

interface Step extends BlameStep {
  turn: ResolvedTurn;
}

/** The file of the same turn that this one was moved from. */
function movedFrom(
  { files, session }: ResolvedTurn,
  { renamedFrom, path, before, after }: TurnFile,
): { path: string; before?: Side } | undefined {
  if (renamedFrom) {
    const from = resolveRecorded(session.workspace ?? path, renamedFrom);
    return files.get(from) ?? { path: from };
  }
  if (before.state !== 'absent' || sizeOf(after) === 0) return undefined;
  return [...files.values()].find((other) => other.after.state === 'absent' && hasSameBytes(other.before, after));
}

/** Which turn wrote each line of a file. */
export class Blames {
  constructor(
    private readonly history: History,
    private readonly pool: WorkerPool,
  ) {}

  async of(typed: string, at: string, signal: AbortSignal): Promise<Blame> {
    const { turns, workspaces, contents, resolver } = this.history;
    const point = parsePoint(at);
    const path = workspaces.spell(typed);
    const turn = point && (await resolver.readOne(turns.get(point.checkpointId)));
    const [side] = point ? [turn?.files.get(path)?.[point.side]] : await contents.describeOnDisk([path]);
    if (side?.state !== 'present')
      throw new RewindowError('not_found', `There is no readable version of ${path} at this point.`);
    if (!isSmallText(side)) throw new RewindowError('bad_request', `${path} is not text, or is too large to compare.`);

    const steps = await this.stepsTo(
      path,
      side,
      turn ? turn.startedAtMs + Number(point?.side === 'after') : Infinity,
      signal,
    );
    // Past the limit the oldest versions go unread, and their lines are labelled unsure.
    let room = LIMITS.exportBytes;
    const sides = [side, ...steps.toReversed().flatMap(({ before, after }) => [after, before])].filter(isSmallText);
    const fitting = [
      ...new Map(sides.map((each) => [each.state === 'present' && each.contentId, each])).values(),
    ].filter((each) => {
      room -= sizeOf(each);
      return room >= 0;
    });
    const sources = steps.map((step) => step.turn);
    const versions = await contents.readAll(fitting, sources);
    const lines = await this.pool.tasks('texts').blameLines(
      versions,
      steps.map(({ turn: _, ...step }) => step),
      side,
    );
    const named = new Set(lines.map(({ checkpointId }) => checkpointId));
    return { side, lines, turns: sources.filter(({ id }) => named.delete(id)).map(listedCheckpointOf) };
  }

  /** The changes that began before then and led to the file, oldest first, through its earlier names. */
  private async stepsTo(path: string, result: Side, untilMs: number, signal?: AbortSignal): Promise<Step[]> {
    const { turns, resolver } = this.history;
    const earlier = originalsOf(turns.naming([path])).filter(({ startedAtMs }) => startedAtMs < untilMs);
    const steps: Step[] = [];
    for (const turn of (await resolver.cached(earlier, signal)).reverse()) {
      const file = turn.files.get(path);
      if (!file) continue;
      const from = movedFrom(turn, file);
      const before = from?.before ?? file.before;
      steps.unshift({
        turn,
        checkpointId: turn.id,
        before,
        after: file.after,
        isTakenBack: turn.status === 'undone' || turn.abandoned,
      });
      if (from) return [...(await this.stepsTo(from.path, before, turn.startedAtMs)), ...steps];
    }
    const [first] = steps;
    return [
      ...(await this.beforeMoveByHand(path, first?.before ?? result, first?.turn.startedAtMs ?? untilMs)),
      ...steps,
    ];
  }

  /** A file that first appears with the very bytes that a turn left under another name of the project was moved there. */
  private async beforeMoveByHand(path: string, found: Side, untilMs: number): Promise<Step[]> {
    if (found.state !== 'present' || found.sizeBytes === 0) return [];
    for (const other of this.history.contents.turnsWith(found.contentId)) {
      const { startedAtMs, session } = other.turn;
      const isHere = session.workspace !== null && relativeInside(session.workspace, path);
      if (isHere && other.path !== path && startedAtMs + 1 < untilMs)
        return this.stepsTo(other.path, found, startedAtMs + 1);
    }
    return [];
  }
}
