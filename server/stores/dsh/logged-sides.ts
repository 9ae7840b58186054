import { isUtf8 } from 'node:buffer';
import { relativeInside, rulesOf } from '../../domain/recorded-path.ts';
import { CommandPaths } from '../evidence/command-paths.ts';
import type { RecordedChange, RecordedSide } from '../store.ts';
import { hasCrlf, withCrlf } from '../support/line-endings.ts';
import { isLink } from '../support/sides.ts';
import { inferredSide } from '../support/tree-sides.ts';
import type { LoggedTurn } from './log-events.ts';
import { readLog } from './session-log.ts';
import { unknown } from './sides.ts';
import type { TextEdit } from './tool-calls.ts';
import type { TranscriptTurn } from './transcript.ts';

type Bytes = Buffer | undefined;

/** Who changed a turn's files, for a plugin that snapshots the whole workspace and cannot tell. */
export interface Authors {
  written: string[];
  delegated: string[];
  ranShell: boolean;
  /** Files whose change may be the user's. */
  unclaimed?: string[];
}

export function authorsOf(logged: TranscriptTurn | undefined): Authors {
  return {
    written: [...new Set(logged?.writes.map(({ path }) => path))],
    delegated: [...new Set(logged?.subagentPaths)],
    ranShell: Boolean(logged?.commands.length),
  };
}

/** Of the files that no snapshot of the turn's own shows changed, those that none of its commands writes to. */
export function unclaimedOf(paths: string[], cwd: string, logged: TranscriptTurn | undefined): string[] {
  if (paths.length === 0) return [];
  const commands = new CommandPaths(cwd, logged?.commands.map(({ text }) => ({ command: text })) ?? []);
  return paths.filter((path) => !commands.writes(relativeInside(cwd, path) ?? ''));
}

export function changedBy(
  { written, delegated, ranShell, unclaimed }: Authors,
  path: string,
): Pick<RecordedChange, 'changedBy'> {
  if (written.includes(path)) return {};
  if (delegated.includes(path)) return { changedBy: 'subagent' };
  if (unclaimed?.includes(path)) return { changedBy: 'unknown' };
  return ranShell ? { changedBy: 'shell' } : {};
}

export function commandsName({ commands }: LoggedTurn, path: string): boolean {
  const name = rulesOf(path).basename(path);
  return commands.some(({ text }) => text.includes(name));
}

const folded = (text: string) => text.replaceAll('\r\n', '\n');
const bytesOf = (side: RecordedSide): Bytes => (side.state === 'present' ? Buffer.from(side.bytes) : undefined);

function applyEdit(bytes: Bytes, edit: TextEdit | undefined): Bytes {
  if (edit?.type === 'write') return Buffer.from(edit.text);
  if (edit?.type !== 'replace' || !bytes || !isUtf8(bytes)) return undefined;
  const parts = folded(bytes.toString()).split(folded(edit.from));
  if (parts.length < 2 || (parts.length > 2 && !edit.all)) return undefined;
  const edited = Buffer.from(parts.join(folded(edit.to)));
  return hasCrlf(bytes) ? withCrlf(edited) : edited;
}

function replay(start: Bytes, turn: LoggedTurn, path: string): Bytes {
  return turn.writes.reduce((bytes, write) => (write.path === path ? applyEdit(bytes, write.edit) : bytes), start);
}

/** What the file tools of earlier turns left, unless a command has named the file since. */
function remembered(earlier: LoggedTurn[], path: string): Bytes {
  return earlier.reduce<Bytes>((bytes, turn) => {
    const left = replay(bytes, turn, path);
    return left && !commandsName(turn, path) ? left : undefined;
  }, undefined);
}

function mendBefore({ path, before }: RecordedChange, turn: LoggedTurn, earlier: LoggedTurn[]): RecordedSide {
  if (before.state === 'present' || (before.state === 'absent' && !before.inferred)) return before;
  const first = turn.writes.find((write) => write.path === path);
  if (first?.existed === false) {
    return inferredSide({ state: 'absent' }, first.afterOpaque ? 'shell-ran-before' : undefined);
  }
  const mayRecall = before.state === 'unknown' || before.inferred === 'not-tracked-by-git';
  const bytes = mayRecall ? remembered(earlier, path) : undefined;
  if (bytes) return { state: 'present', bytes, inferred: 'last-known-content' };
  // Taking a file that was only edited for a new one would have an undo delete it.
  return before.state === 'absent' && first?.existed && !first.afterOpaque ? unknown('not-recorded') : before;
}

function mendAfter(change: RecordedChange, before: RecordedSide, turn: LoggedTurn): RecordedSide {
  const { path, after } = change;
  if ((after.state !== 'unknown' && !after.inferred) || !turn.writes.some((write) => write.path === path)) return after;
  const bytes = replay(bytesOf(before), turn, path);
  if (after.state === 'present') {
    if (!bytes || after.inferred === 'git-filters') return after;
    if (bytes.equals(after.bytes)) return { ...after, inferred: undefined };
    const plain = (content: Uint8Array) => folded(new TextDecoder().decode(content));
    if (turn.opaque || plain(bytes) === plain(after.bytes)) return after;
  } else if (after.state === 'absent') {
    const isUntracked = after.inferred === 'not-tracked-by-git' && change.before.state !== 'present';
    if (turn.opaque && !isUntracked) return after;
  }
  if (bytes) return { state: 'present', bytes, inferred: turn.opaque ? 'shell-ran-after' : 'from-log-text' };
  return after.state === 'absent' ? unknown('not-recorded') : after;
}

/**
 * Holds what snapshots say against the file tools' calls in the log. The log fills in what they do not cover,
 * confirms a later snapshot, and leaves out edits made by hand after the turn. It is read once, when first needed.
 */
export function logWitness(log: string | null): (change: RecordedChange, turn: number) => Promise<RecordedChange> {
  let reading: ReturnType<typeof readLog> | undefined;
  return async (change, number) => {
    const sides = [change.before, change.after];
    const isSure = sides.every((side) => side.state !== 'unknown' && !side.inferred);
    // A file tool writes through a link, so its calls say nothing of the link itself.
    if (log === null || isSure || sides.some(isLink)) return change;
    reading ??= readLog(log, { keepsEdits: true });
    const { turns } = (await reading).conversation;
    const index = turns.findIndex((turn) => turn.number === number);
    const turn = turns[index];
    if (!turn) return change;
    const before = mendBefore(change, turn, turns.slice(0, index));
    return { ...change, before, after: mendAfter(change, before, turn) };
  };
}
