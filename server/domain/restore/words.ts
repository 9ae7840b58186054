import type { Hindrance } from '../../../shared/api/continuing.ts';
import type {
  Conflict,
  RangeGap,
  Refusal,
  RestoreFile,
  RestorePreview,
  RestoreRefusal,
  RestoreSkipReason,
  TurnLink,
} from '../../../shared/api/restore.ts';
import type { UnknownReason } from '../../../shared/reasons.ts';

// The API and the command line speak English. The dashboard words the same codes in its own languages.

const UNKNOWN: Record<UnknownReason, string> = {
  'backup-missing': 'its backup is missing from the store',
  expired: 'its backup has expired',
  pruned: 'its backup was pruned',
  'shell-only': 'only the shell changed it, so the agent kept no copy',
  'not-recorded': 'the agent did not record it',
  'too-large': 'it was too large for the agent to copy',
  sensitive: 'the agent keeps no copy of sensitive files',
  'key-missing': 'the key that its backup is encrypted with is missing',
  damaged: 'its backup is damaged',
  unreadable: 'its backup cannot be read',
  'not-a-file': 'it was not a regular file',
  overwritten: 'the store wrote over its backup',
  'changed-since': 'only the workspace had that version, and it has changed since',
  'workspace-gone': 'only the workspace had that version, and the workspace is gone',
  'git-missing': 'reading its backup needs git, which is not installed',
};

const SKIPPED: Record<RestoreSkipReason, string> = {
  symlink: 'a symbolic link is in its place',
  'hard-link': 'it is a hard link, shared with another name',
  'leads-out': 'a link on its path leads out of the folder',
  'not-a-file': 'a folder or a special file is in the way',
  'foreign-path': 'its path is from another system',
  'cannot-read': 'the file on disk cannot be read, or is too large to keep a copy of',
  'unknown-content': 'its content is not known',
  'outside-workspace': 'it is outside the workspace',
  'left-out': 'you left it out',
  'may-be-yours': 'it changed after the turn, perhaps by your own hand',
  ignored: 'it is ignored, so no snapshot has it. "rewindow protect --include" records such files',
  unrecorded: 'it changed while these turns ran, and the agent kept no copy',
};

const turnName = (turn?: TurnLink): string => (turn ? `turn ${turn.number}` : 'another turn');
const sessionName = (turn?: TurnLink): string => (turn ? `the session "${turn.sessionTitle}"` : 'another session');

function conflictWords({ cause, turn }: Conflict): string {
  const words: Record<Conflict['cause'], string> = {
    edited: 'it differs from what the session left',
    'between-turns': 'something else changed it between two of these turns',
    unverified: 'what the session left in it is not known, so it may hold later edits',
    'later-turn': `${turnName(turn)} changed it again`,
    'other-session': `${sessionName(turn)} changed it too, in ${turnName(turn)}`,
    'content-lost': "the agent's store no longer has all of this turn's content",
    exists: 'a different file is already there',
  };
  return words[cause];
}

/** Why a file is skipped or in conflict, as a clause. Empty where it is neither. */
export function fileWords({ skipReason, conflict, after, offers }: RestoreFile): string {
  if (skipReason === 'unknown-content') {
    if (after.state === 'unknown') return UNKNOWN[after.reason];
    if (offers.length > 0) return 'that version is not known, but its last known content is';
  }
  if (skipReason) return SKIPPED[skipReason];
  return conflict ? conflictWords(conflict) : '';
}

export function gapWords({ reason, command, turnNumber }: RangeGap): string {
  if (reason === 'record-missing') return `The record of turn ${turnNumber} is missing, or not whole.`;
  return `Turn ${turnNumber} changed files that the agent did not record${command ? `: ${command.slice(0, 200)}` : '.'}`;
}

export function verdictWords({ verdict: { fileCount, sureCount, isWhole } }: RestorePreview): string {
  if (isWhole)
    return fileCount === 1 ? 'Puts the 1 file back as it was.' : `Puts all ${fileCount} files back as they were.`;
  const files = `${sureCount} of ${fileCount} ${fileCount === 1 ? 'file' : 'files'}`;
  return `Can put back ${files}${sureCount === fileCount ? ', but not all that changed was recorded' : ''}.`;
}

function evidenceWords({ evidence }: Refusal): string {
  if (!evidence) return '';
  const { by, file, pid } = evidence;
  if (by === 'log') return `${file} was written in the last ten minutes, and ends in mid-turn.`;
  return `${file} says so${pid === undefined ? '' : `, for process ${pid}`}.`;
}

export function refusalWords(refusal: Refusal): string {
  const { code, turn, note } = refusal;
  const words: Record<RestoreRefusal, string> = {
    'foreign-path':
      'This session was recorded on another system, so its paths do not exist here. Map them to a local folder in Settings, or save a copy.',
    'workspace-gone': 'The workspace is gone. If it has moved, map it to its new place in Settings; or save a copy.',
    'interrupted-restore': 'The agent left a restore half done.',
    running: `A turn is running in this workspace, in ${sessionName(turn)}. ${evidenceWords(refusal)} Wait for it to end.`,
    inherited: `This fork holds no files of the turns that it inherited. Restore ${turnName(turn)} from ${sessionName(turn)}.`,
    'no-changes': 'This turn has no recorded file changes.',
    'not-undone': 'This turn is not undone.',
    undone: 'This turn is undone. Redo it first.',
    kept: 'This turn was kept. Rewind to before it instead.',
    'not-ready': 'This turn is still being recorded.',
    accepted: `A later turn, ${turnName(turn)}, was kept. Rewind to before this one instead.`,
    'newer-open': `A later turn, ${turnName(turn)}, is still being recorded.`,
    'newer-active': `A later turn, ${turnName(turn)}, is in effect. Undo it first.`,
    'earlier-undone': `An earlier turn, ${turnName(turn)}, is undone. Redo it first.`,
    'newer-checkpoint': `Only the newest turn in effect can be kept, and that is ${turnName(turn)}.`,
    'unknown-content': 'Nothing of this can be put back.',
  };
  return [words[code], note?.en].filter(Boolean).join(' ');
}

export function hindranceWords({ code, note }: Hindrance): string {
  const words: Record<Hindrance['code'], string> = {
    'no-route': 'This agent is not known to open a copy of a conversation.',
    version: 'This conversation cannot be copied.',
    'not-kept': 'The agent no longer has the conversation up to this turn, and no pin has a copy.',
    'foreign-path': 'This session has no workspace on this system. Map its paths to a local folder in Settings.',
    'workspace-gone': 'The workspace is gone. Continue in a new folder, or map it to its new place in Settings.',
  };
  return note?.en ?? words[code];
}
