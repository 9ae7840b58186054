import { LIMITS } from '../../shared/limits.ts';
import type { FileChange, LineCounts, Side } from '../../shared/model.ts';
import { formatOf } from '../domain/content-format.ts';
import { contentIdOf } from '../domain/ids.ts';
import { countLines } from '../domain/line-counts.ts';
import { displayPathOf } from '../domain/recorded-path.ts';
import { looksSensitive } from '../domain/sensitive-path.ts';
import type { RecordedChange, RecordedSide } from '../stores/store.ts';

export function describeSide(side: RecordedSide): Side {
  if (side.state === 'unknown') return { state: 'unknown', reason: side.reason };
  const trust = side.inferred
    ? ({ certainty: 'inferred', reason: side.inferred } as const)
    : ({ certainty: 'exact' } as const);
  if (side.state === 'absent') return { state: 'absent', ...trust };
  return {
    state: 'present',
    contentId: contentIdOf(side.bytes),
    ...trust,
    sizeBytes: side.bytes.length,
    mode: side.mode === undefined ? null : side.mode & 0o777,
    format: formatOf(side.bytes),
    ...(side.link && { link: true }),
    ...(side.encrypted && { encrypted: true }),
  };
}

function comparableText(recorded: RecordedSide, side: Side): string | null {
  if (side.state === 'absent') return '';
  if (recorded.state !== 'present' || side.state !== 'present') return null;
  if (side.format.kind !== 'text' || side.sizeBytes > LIMITS.diffBytes) return null;
  return new TextDecoder(side.format.bom ?? 'utf-8').decode(recorded.bytes);
}

/** Turns bytes into what the API says of them. `change.path` and `workspace` are local paths. */
export function describeChange(change: RecordedChange, workspace: string | null): FileChange {
  const before = describeSide(change.before);
  const after = describeSide(change.after);
  const beforeText = comparableText(change.before, before);
  const afterText = beforeText === null ? null : comparableText(change.after, after);
  const lines: LineCounts | null = beforeText === null || afterText === null ? null : countLines(beforeText, afterText);
  return {
    path: change.path,
    displayPath: displayPathOf(workspace, change.path),
    before,
    after,
    lines,
    sensitive: looksSensitive(change.path),
    ...(change.changedBy && { changedBy: change.changedBy }),
    ...(change.renamedFrom && { renamedFrom: displayPathOf(workspace, change.renamedFrom) }),
  };
}
