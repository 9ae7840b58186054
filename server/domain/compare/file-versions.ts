import { WORKSPACE_POINT } from '../../../shared/api/compare.ts';
import type { Appearance, FileVersion } from '../../../shared/api/files.ts';
import type { FileChange, Side } from '../../../shared/model.ts';

export interface FileTurn {
  turn: NonNullable<Appearance['turn']>;
  startedAtMs: number;
  change: FileChange;
}

/** Undefined for an unknown side. Modes do not count: a row stands for bytes. */
function contentOf(side: Side | undefined): string | undefined {
  if (side?.state === 'present') return side.contentId;
  return side?.state === 'absent' ? 'absent' : undefined;
}

/** Two stores of one agent each record the same turn. */
function isEcho({ turn, change }: FileTurn, last: FileTurn | undefined): boolean {
  return (
    last !== undefined &&
    last.turn.source !== turn.source &&
    last.turn.prompt === turn.prompt &&
    (['before', 'after'] as const).every((name) =>
      [undefined, contentOf(last.change[name])].includes(contentOf(change[name])),
    )
  );
}

/** `turns` are oldest first; the versions come newest first. */
export function versionsOf(turns: FileTurn[], now: { side: Side; atMs: number }): FileVersion[] {
  const versions: FileVersion[] = [];
  const byContent = new Map<string, FileVersion>();
  let latest: FileVersion | undefined;

  function appear(appearance: Appearance, side: Side, lines: FileVersion['lines'] = null): void {
    const known = side.state === 'present' ? byContent.get(side.contentId) : undefined;
    if (known && known !== latest) known.returns.push(appearance);
    const previous = latest?.point ?? null;
    latest = known ?? { ...appearance, side, previous, lines, returns: [], current: false };
    if (known) return;
    versions.push(latest);
    if (side.state === 'present') byContent.set(side.contentId, latest);
  }

  function sight(seen: Omit<Appearance, 'origin'>, side: Side): void {
    if (!latest) appear({ ...seen, origin: 'original' }, side);
    else if (side.state !== 'unknown' && contentOf(side) !== contentOf(latest.side)) {
      appear({ ...seen, origin: latest.side.state === 'unknown' ? 'found' : 'outside' }, side);
    }
  }

  for (const [position, fileTurn] of turns.entries()) {
    if (isEcho(fileTurn, turns[position - 1])) continue;
    const { turn, startedAtMs: atMs, change } = fileTurn;
    sight({ point: `${turn.id}:before`, turn, atMs }, change.before);
    appear({ point: `${turn.id}:after`, origin: 'turn', turn, atMs }, change.after, change.lines);
  }
  if (latest && now.side.state !== 'unknown') {
    sight({ point: WORKSPACE_POINT, turn: null, atMs: now.atMs }, now.side);
    latest.current = true;
  }
  return versions.reverse();
}
