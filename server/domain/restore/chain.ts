import type { ChainAction, RestoreRefusal } from '../../../shared/api/restore.ts';
import type { FileChange } from '../../../shared/model.ts';
import type { Standing } from '../../stores/parts.ts';
import type { RestoreRules } from '../../stores/store.ts';
import type { ResolvedTurn } from '../turn.ts';

export interface Ruling {
  /** One with a path concerns that file only. */
  refusals: { code: RestoreRefusal; turn?: ResolvedTurn; path?: string }[];
  /** The turns whose changes are taken back or, for a redo, made again. Oldest first. */
  moved: ResolvedTurn[];
  /** Turns that stay, and whose files have to end up as they left them. Oldest first. */
  settled: ResolvedTurn[];
  standings: { turn: ResolvedTurn; standing: Standing }[];
}

export const isReversible = ({ before, after }: FileChange): boolean =>
  before.state !== 'unknown' && after.state !== 'unknown';

const isLive = (turn: ResolvedTurn): boolean => turn.status !== 'undone';

export const undone = (turn: ResolvedTurn): Standing => ({
  status: 'undone',
  undoneFrom: turn.status === 'kept' ? 'kept' : 'active',
});

/** The turns that the conversation went through to reach this one, oldest first. */
export function ancestorsOf(turn: ResolvedTurn, turns: readonly ResolvedTurn[]): ResolvedTurn[] {
  const unvisited = new Map(turns.map((each) => [each.id, each]));
  const ancestors: ResolvedTurn[] = [];
  for (let parent = unvisited.get(turn.parentId ?? ''); parent; parent = unvisited.get(parent.parentId ?? '')) {
    unvisited.delete(parent.id);
    ancestors.push(parent);
  }
  return ancestors.reverse();
}

/**
 * Which turns an action moves, and what stands in its way. Abandoned turns are taken back with the rest, since their
 * files may still be on disk, but they never hold up the live conversation.
 */
export function rule(
  action: ChainAction,
  { subject, turns, rules }: { subject: ResolvedTurn; turns: readonly ResolvedTurn[]; rules: RestoreRules },
  revertBatch: string,
): Ruling {
  // A turn without files has no status, and is not part of the chain.
  const pathsOf = (turn: ResolvedTurn): string[] => (rules.wholeTurns ? turn.namedPaths : [...turn.files.keys()]);
  const hasFiles = (turn: ResolvedTurn): boolean => pathsOf(turn).length > 0;
  // One that could never be undone or redone would hold the others up for good.
  const binds = (turn: ResolvedTurn): boolean => rules.wholeTurns || [...turn.files.values()].some(isReversible);
  const chain = turns.filter(hasFiles);
  const earlier = chain.filter((turn) => turn.number < subject.number);
  const later = chain.filter((turn) => turn.number > subject.number);
  const ancestors = ancestorsOf(subject, turns);
  const lineage = new Set(ancestors);
  const isOnItsLine = (turn: ResolvedTurn): boolean =>
    !turn.abandoned || (turn.number < subject.number ? lineage.has(turn) : subject.abandoned);
  const liveLater = later.filter((turn) => isLive(turn) && isOnItsLine(turn));
  const binding = earlier.filter((turn) => binds(turn) && isOnItsLine(turn));
  const firstToRedo = binding[binding.findLastIndex(isLive) + 1];
  const ruling: Ruling = { refusals: [], moved: [], settled: [], standings: [] };
  const refuseIf = (code: RestoreRefusal, applies: boolean) => applies && ruling.refusals.push({ code });
  const refuseFor = (code: RestoreRefusal, turn: ResolvedTurn | undefined) =>
    turn && ruling.refusals.push({ code, turn });
  const refuseFilesChangedSince = (): void => {
    const free = new Set(pathsOf(subject));
    for (const turn of liveLater) {
      for (const path of pathsOf(turn))
        if (free.delete(path)) ruling.refusals.push({ code: 'newer-checkpoint', turn, path });
    }
  };

  if (action === 'revert' || action === 'rewind') {
    const own = hasFiles(subject) && isLive(subject) ? [subject] : [];
    refuseIf('undone', action === 'revert' && !isLive(subject));
    refuseIf('not-ready', subject.status === 'open');
    refuseFor(
      'newer-open',
      later.findLast((turn) => turn.status === 'open'),
    );
    // Going back cannot reach a point that the files are already behind.
    const next = hasFiles(subject) ? subject : later[0];
    if (next && !isLive(next) && ruling.refusals.length === 0) refuseFor('earlier-undone', firstToRedo);
    // The agent's own rewind may have taken an abandoned branch's files back, so going there has to bring them again.
    const branch = ancestors.filter((turn) => turn.abandoned && isLive(turn) && hasFiles(turn));
    ruling.moved = [...(action === 'rewind' ? own : []), ...later.filter(isLive)];
    ruling.settled = [...branch, ...(action === 'revert' ? own : [])];
    const target = action === 'revert' && own.length > 0 ? subject : earlier.findLast(isLive);
    const batch = target && { revertBatch, revertTarget: target.nativeId };
    ruling.standings = ruling.moved.map((turn) => ({ turn, standing: { ...undone(turn), ...batch } }));
    return ruling;
  }

  if (!hasFiles(subject)) return { ...ruling, refusals: [{ code: 'no-changes' }] };

  if (action === 'keep') {
    refuseIf('undone', !isLive(subject));
    refuseIf('not-ready', subject.status === 'open');
    if (rules.inOrder && subject.status !== 'kept') refuseFor('newer-checkpoint', liveLater.at(-1));
    const undecided = [...earlier.filter(isOnItsLine), subject].filter((turn) => turn.status === 'active');
    ruling.standings = undecided.map((turn) => ({ turn, standing: { status: 'kept' } }));
    return ruling;
  }

  if (action === 'redo') {
    if (isLive(subject)) return { ...ruling, refusals: [{ code: 'not-undone' }] };
    if (rules.inOrder) {
      refuseFor('newer-active', liveLater.find(binds));
      refuseFor('earlier-undone', firstToRedo);
    } else {
      const isBuiltOn = (turn: ResolvedTurn): boolean => pathsOf(turn).some((path) => subject.files.has(path));
      refuseFor('earlier-undone', binding.slice(binding.findLastIndex(isLive) + 1).find(isBuiltOn));
      refuseFilesChangedSince();
    }
    const standing = { status: subject.undoneFrom ?? 'active' };
    return { ...ruling, moved: [subject], standings: [{ turn: subject, standing }] };
  }

  if (!isLive(subject)) return ruling;
  refuseIf('kept', subject.status === 'kept');
  refuseIf('not-ready', subject.status === 'open');
  if (rules.inOrder)
    refuseFor(
      'accepted',
      liveLater.findLast((turn) => turn.status === 'kept'),
    );
  refuseFilesChangedSince();
  return { ...ruling, moved: [subject], standings: [{ turn: subject, standing: undone(subject) }] };
}
