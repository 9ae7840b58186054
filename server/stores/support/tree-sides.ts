import type { InferredReason, UnknownReason } from '../../../shared/reasons.ts';
import { conversionOf } from '../../git/conversions.ts';
import type { GitFailure } from '../../git/objects.ts';
import type { Repository } from '../../git/repository.ts';
import type { RecordedChange, RecordedSide } from '../store.ts';
import { hasCrlf, mayBeFolded, withCrlf } from './line-endings.ts';
import { isLink, linkSide } from './sides.ts';

const REASONS: Record<GitFailure['state'], UnknownReason> = {
  missing: 'expired',
  'too-large': 'too-large',
  damaged: 'damaged',
  unreadable: 'unreadable',
  'git-missing': 'git-missing',
};

export function sideOfFailure({ state, detail }: GitFailure, gitDir: string): RecordedSide {
  const reason = REASONS[state];
  return state === 'damaged'
    ? { state: 'unknown', reason, problem: { code: 'damaged-content', file: gitDir, detail } }
    : { state: 'unknown', reason };
}

/** Git keeps only the executable bit. Taking its 755 and 644 for real would open up a private file on restore. */
function executableMode(now: RecordedSide): number {
  const mode = (now.state === 'present' ? now.mode : undefined) ?? 0o755;
  return mode & 0o100 ? mode : mode | 0o100 | ((mode & 0o044) >> 2);
}

/**
 * A path as a snapshot has it. Where attributes let git convert the file, the blob is exact only if the workspace
 * still has those very bytes; otherwise it takes the workspace's line endings and says so.
 */
export async function sideInTree(
  repository: Repository,
  treeId: string,
  path: string,
  inWorkspace: () => RecordedSide,
): Promise<RecordedSide> {
  const entry = await repository.entryAt(treeId, path);
  if (entry.state !== 'ok') return sideOfFailure(entry, repository.gitDir);
  if (entry.value === null || entry.value.kind === 'tree') return { state: 'absent' };
  if (entry.value.kind === 'submodule') return { state: 'unknown', reason: 'not-a-file' };
  const blob = await repository.readBlob(entry.value.id);
  if (blob.state !== 'ok') return sideOfFailure(blob, repository.gitDir);
  if (entry.value.kind === 'link') return linkSide(blob.value);
  const isExecutable = (entry.value.mode & 0o100) !== 0;
  const side = {
    state: 'present',
    bytes: blob.value,
    ...(isExecutable && { mode: executableMode(inWorkspace()) }),
  } as const;
  const conversion = await conversionOf(repository, treeId, path);
  if (conversion === 'none' || (conversion === 'line-endings' && !mayBeFolded(side.bytes))) return side;
  const now = inWorkspace();
  if (now.state === 'present' && side.bytes.equals(now.bytes)) return side;
  const wasCrlf = conversion === 'line-endings' && now.state === 'present' && hasCrlf(now.bytes);
  return { ...side, bytes: wasCrlf ? withCrlf(side.bytes) : side.bytes, inferred: 'git-filters' };
}

/** Weakens a side that is not inferred already. That its bytes may be a later hand edit outweighs any other doubt. */
export function inferredSide(side: RecordedSide, reason: InferredReason | undefined): RecordedSide {
  if (!reason || side.state === 'unknown') return side;
  const outweighs = reason === 'may-include-later-edits' && side.state === 'present';
  return side.inferred && !outweighs ? side : { ...side, inferred: reason };
}

/** Once one side is known to be executable, the other's lack of that bit is a change worth naming. */
export function withPairedModes(change: RecordedChange): RecordedChange {
  const { before, after } = change;
  if (before.state !== 'present' || after.state !== 'present' || before.mode === after.mode) return change;
  if (isLink(before) || isLink(after)) return change;
  const mode = (before.mode ?? after.mode ?? 0) & 0o666;
  return { ...change, before: { mode, ...before }, after: { mode, ...after } };
}
