import { resolveRecorded } from '../../domain/recorded-path.ts';
import type { Scan, ScannedTurn, SessionEntry } from '../store.ts';
import { Survey } from '../support/survey.ts';
import type { Place } from './listing.ts';
import type { Locator } from './locator.ts';
import { readTypedLines } from './projects.ts';
import { isSlashCommand } from './rows.ts';
import { firstAfter, lastUpTo, type Shadow, type Snapshot } from './shadow.ts';

/** Without its chat, a session is its typed lines, and the snapshots that were taken between one line and the next. */
export async function scanDeleted(
  { nativeId, place, modifiedAtMs }: SessionEntry<Place>,
  shadow: Shadow,
  snapshots: Snapshot[],
): Promise<Scan<null, Locator>> {
  const survey = new Survey();
  const workspace = place.workspace ?? '';
  const lines = readTypedLines(survey, place.tmpFolders ?? []).sort((a, b) => a.atMs - b.atMs);
  const turns: ScannedTurn<Locator>[] = [];
  for (const [index, { sessionId, messageId, message, atMs }] of lines.entries()) {
    if (sessionId !== nativeId || isSlashCommand(message)) continue;
    const endMs = lines[index + 1]?.atMs ?? Number.MAX_VALUE;
    const [first, last, next] = [firstAfter(snapshots, atMs), lastUpTo(snapshots, endMs), firstAfter(snapshots, endMs)];
    const files: Locator['files'] = {};
    const hasSnapshots = first && last && first.atMs <= endMs;
    if (hasSnapshots && workspace) {
      const own = new Set(await shadow.changedPaths(first, last));
      // The last edit is only in the next snapshot, which may also have taken back an earlier one, or hold the user's.
      const later = new Set(await shadow.changedPaths(first, next ?? last));
      for (const path of new Set([...own, ...later])) {
        files[resolveRecorded(workspace, path)] = {
          before: first.id,
          after: (next && later.has(path) ? next : last).id,
          afterDoubt: 'may-include-later-edits',
          ...(!own.has(path) && { changedBy: 'unknown' }),
        };
      }
    }
    turns.push({
      nativeId: `${nativeId}:${messageId}`,
      parentId: turns.at(-1)?.nativeId ?? null,
      prompt: message,
      startedAtMs: atMs,
      endedAtMs: hasSnapshots ? last.atMs : atMs,
      paths: Object.keys(files).sort(),
      commands: [],
      standIn: true,
      locator: { workspace, files },
    });
  }
  const createdAtMs = turns[0]?.startedAtMs ?? modifiedAtMs;
  const session = { title: '', workspace: place.workspace, createdAtMs, updatedAtMs: modifiedAtMs };
  return { session, turns, problems: survey.problems, cursor: null };
}
