import type { ChainAction, RestoreRefusal } from '../../../shared/api/restore.ts';
import type { CheckpointStatus, FileChange } from '../../../shared/model.ts';
import type { Standing } from '../../stores/parts.ts';

export interface ChainTurn {
  id: string;
  nativeId: string;
  /** A native id. */
  parentId: string | null;
  number: number;
  status: CheckpointStatus;
  undoneFrom?: 'active' | 'kept';
  abandoned: boolean;
  /** The files that it changed. A turn without any has no status and is not part of the chain. */
  paths: string[];
  /** Whether later and earlier turns have to wait for it. One that could never be undone or redone would hold them for good. */
  binding: boolean;
  startedAtMs: number;
  endedAtMs: number;
  files: FileChange[];
}

export interface Refusal<Turn> {
  code: RestoreRefusal;
  turn?: Turn;
  /** Set where it concerns one file only. */
  path?: string;
}

export interface Ruling<Turn> {
  refusals: Refusal<Turn>[];
  /** The turns whose changes are taken back or, for a redo, made again. Oldest first. */
  moved: Turn[];
  /** Turns that stay, and whose files have to end up as they left them. Oldest first. */
  settled: Turn[];
  standings: { turn: Turn; standing: Standing }[];
}

const isLive = (turn: ChainTurn): boolean => turn.status !== 'undone';

const undone = (turn: ChainTurn): Standing => ({
  status: 'undone',
  undoneFrom: turn.status === 'kept' ? 'kept' : 'active',
});

/** The turns that the conversation went through to reach this one, oldest first. */
export function ancestorsOf<Turn extends ChainTurn>(turn: Turn, turns: readonly Turn[]): Turn[] {
  const unvisited = new Map(turns.map((each) => [each.nativeId, each]));
  const ancestors: Turn[] = [];
  for (let parent = unvisited.get(turn.parentId ?? ''); parent; parent = unvisited.get(parent.parentId ?? '')) {
    unvisited.delete(parent.nativeId);
    ancestors.push(parent);
  }
  return ancestors.reverse();
}

/**
 * The rules of dsh-checkpoint-dock, which every store follows here. That plugin knows no abandoned turns: they are
 * taken back with the rest, since their files may still be on disk, but they never hold up the live conversation.
 */
export function rule<Turn extends ChainTurn>(
  action: ChainAction,
  subject: Turn,
  turns: readonly Turn[],
  revertBatch: string,
): Ruling<Turn> {
  const chain = turns.filter((turn) => turn.paths.length > 0);
  const earlier = chain.filter((turn) => turn.number < subject.number);
  const later = chain.filter((turn) => turn.number > subject.number);
  const ancestors = ancestorsOf(subject, turns);
  const lineage = new Set(ancestors);
  const isOnItsLine = (turn: Turn): boolean =>
    !turn.abandoned || (turn.number < subject.number ? lineage.has(turn) : subject.abandoned);
  const liveLater = later.filter((turn) => isLive(turn) && isOnItsLine(turn));
  const binding = earlier.filter((turn) => turn.binding && isOnItsLine(turn));
  const firstToRedo = binding[binding.findLastIndex(isLive) + 1];
  const ruling: Ruling<Turn> = { refusals: [], moved: [], settled: [], standings: [] };
  const refuseIf = (code: RestoreRefusal, applies: boolean) => applies && ruling.refusals.push({ code });
  const refuseFor = (code: RestoreRefusal, turn: Turn | undefined) => turn && ruling.refusals.push({ code, turn });

  if (action === 'revert' || action === 'rewind') {
    const own = subject.paths.length > 0 && isLive(subject) ? [subject] : [];
    refuseIf('undone', action === 'revert' && !isLive(subject));
    refuseIf('not-ready', subject.status === 'open');
    refuseFor(
      'newer-open',
      later.findLast((turn) => turn.status === 'open'),
    );
    // Going back cannot reach a point that the files are already behind.
    const next = subject.paths.length > 0 ? subject : later[0];
    if (next && !isLive(next) && ruling.refusals.length === 0) refuseFor('earlier-undone', firstToRedo);
    // The agent's own rewind may have taken an abandoned branch's files back, so going there has to bring them again.
    const branch = ancestors.filter((turn) => turn.abandoned && isLive(turn) && turn.paths.length > 0);
    ruling.moved = [...(action === 'rewind' ? own : []), ...later.filter(isLive)];
    ruling.settled = [...branch, ...(action === 'revert' ? own : [])];
    const target = action === 'revert' && own.length > 0 ? subject : earlier.findLast(isLive);
    const batch = target && { revertBatch, revertTarget: target.nativeId };
    ruling.standings = ruling.moved.map((turn) => ({ turn, standing: { ...undone(turn), ...batch } }));
    return ruling;
  }

  if (subject.paths.length === 0) return { ...ruling, refusals: [{ code: 'no-changes' }] };

  if (action === 'keep') {
    refuseIf('undone', !isLive(subject));
    refuseIf('not-ready', subject.status === 'open');
    if (subject.status !== 'kept') refuseFor('newer-checkpoint', liveLater.at(-1));
    const undecided = [...earlier.filter(isOnItsLine), subject].filter((turn) => turn.status === 'active');
    ruling.standings = undecided.map((turn) => ({ turn, standing: { status: 'kept' } }));
    return ruling;
  }

  if (action === 'redo') {
    if (isLive(subject)) return { ...ruling, refusals: [{ code: 'not-undone' }] };
    refuseFor(
      'newer-active',
      liveLater.find((turn) => turn.binding),
    );
    refuseFor('earlier-undone', firstToRedo);
    const standing = { status: subject.undoneFrom ?? 'active' };
    return { ...ruling, moved: [subject], standings: [{ turn: subject, standing }] };
  }

  if (!isLive(subject)) return ruling;
  refuseIf('kept', subject.status === 'kept');
  refuseIf('not-ready', subject.status === 'open');
  refuseFor(
    'accepted',
    liveLater.findLast((turn) => turn.status === 'kept'),
  );
  const unclaimed = new Set(subject.paths);
  for (const turn of liveLater) {
    for (const path of turn.paths)
      if (unclaimed.delete(path)) ruling.refusals.push({ code: 'newer-checkpoint', turn, path });
  }
  return { ...ruling, moved: [subject], standings: [{ turn: subject, standing: undone(subject) }] };
}
