import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import type { Problem } from '../../../../shared/model.ts';
import { mapPath } from '../../../domain/recorded-path.ts';
import { causeOf } from '../../../domain/system-error.ts';
import type { Scan, ScannedSession, SessionEntry, Store } from '../../store.ts';
import { listFolder, readJson, statFile } from '../../support/disk.ts';
import { backupFolder, isOlder, KEPT_CHECKPOINTS, type Place, PRUNES_SINCE, titleFilesOf } from '../layout.ts';
import { whyDeleted } from '../listing/deleted.ts';
import { lastWriterOf } from '../listing/log-ending.ts';
import { typedLinesBySession, typedLinesOf } from '../listing/prompt-history.ts';
import { asWrittenBy, isNewerFormat, newerProblem, problemsOfStub } from '../newer-format.ts';
import { backupsOf, type Locator } from './locator.ts';
import { type Cursor, type Reading, readSession } from './session-reading.ts';
import { titleOf } from './title.ts';
import type { Turn } from './turns.ts';

export type SessionScan = Scan<Cursor | null, Locator>;
type Entry = SessionEntry<Place>;

const SavedTitle = z.object({ customTitle: z.string() });

function savedTitle(store: Store, { place }: Entry): string | undefined {
  for (const path of titleFilesOf(place)) {
    const saved = readJson(join(store.root, path), SavedTitle);
    if (saved.state === 'ok') return saved.value.customTitle;
  }
  return undefined;
}

/** With the conversation gone, what was typed is all that is known of it. */
function scanWithoutConversation(store: Store, entry: Entry, problems: Problem[]): SessionScan {
  const lines = typedLinesOf(store.root, entry.nativeId);
  const prompts = lines.filter(({ text }) => !/^[/!]/.test(text));
  const turns = prompts.map(
    ({ text, atMs }, index): Turn => ({
      nativeId: `typed:${index + 1}`,
      parentId: index === 0 ? null : `typed:${index}`,
      prompt: text,
      startedAtMs: atMs,
      endedAtMs: atMs,
      paths: [],
      commands: [],
      standIn: true,
      locator: { files: [] },
    }),
  );
  const session = {
    title: titleOf(
      [savedTitle(store, entry)],
      prompts.map(({ text }) => text),
    ),
    workspace: lines.at(-1)?.workspace ?? null,
    createdAtMs: lines[0]?.atMs ?? entry.modifiedAtMs,
    updatedAtMs: lines.at(-1)?.atMs ?? entry.modifiedAtMs,
  };
  return { session, turns, problems, cursor: null };
}

/** A transcript with no message is a stub. It is no session, unless data has been left under its id. */
function scanStub(store: Store, entry: Entry, problems: Problem[]): SessionScan {
  const { place, nativeId } = entry;
  const hasData = place.hasBackups || place.sideFolders.length > 0;
  if (!hasData && !isNewerFormat(problems)) return { session: null, turns: [], problems, cursor: null };
  const scan = scanWithoutConversation(store, entry, problems);
  if (scan.session && !entry.running && !place.hasOtherTranscript && problems.length === 0) {
    scan.session.deletedBecause = whyDeleted(
      store.root,
      nativeId,
      place,
      typedLinesBySession(store.root).has(nativeId),
    );
  }
  return scan;
}

/** A fork's rows keep their old times, so it began with its first own turn, or when it was first typed at. */
function createdAt(store: Store, entry: Entry, { turns, cursor, forkedFrom }: Reading): number {
  const { firstAtMs = entry.modifiedAtMs, lastAtMs = firstAtMs } = cursor.origin;
  if (forkedFrom) return turns.find(({ inherited }) => !inherited)?.startedAtMs ?? lastAtMs;
  const typedAtMs = typedLinesBySession(store.root).get(entry.nativeId)?.firstAtMs ?? 0;
  const [first] = turns;
  return first && first.endedAtMs > first.startedAtMs && typedAtMs > first.endedAtMs ? typedAtMs : firstAtMs;
}

/**
 * Leaving a worktree takes a session back to the main checkout. Once the worktree is removed, its paths lead nowhere
 * from there, so a session that did its last work in it stays in it.
 */
function workspaceOf(store: Store, { transcript, turns }: Reading): string | null {
  const { start, movedTo, worktree } = transcript.heading.folders;
  const endedThere = worktree && turns.findLast(({ locator }) => locator.folder)?.locator.folder === worktree;
  return endedThere && !existsSync(mapPath(store.pathMap, worktree)) ? worktree : (movedTo ?? start ?? null);
}

function sessionOf(store: Store, entry: Entry, reading: Reading): ScannedSession {
  const { customTitle, aiTitle, summaries, lastPrompt } = reading.transcript.heading;
  const { lastAtMs } = reading.cursor.origin;
  const summary = summaries.findLast(({ isOwn }) => isOwn)?.text;
  const createdAtMs = createdAt(store, entry, reading);
  return {
    title: titleOf(
      [customTitle, savedTitle(store, entry)],
      [aiTitle, summary, lastPrompt, ...reading.turns.map(({ prompt }) => prompt)],
    ),
    workspace: workspaceOf(store, reading),
    createdAtMs,
    updatedAtMs: Math.max(createdAtMs, lastAtMs ?? 0),
    forkedFrom: reading.forkedFrom,
  };
}

/** Adds what can change for a turn long after it ended: a rewind past it, and the loss of its backups. */
function withStanding(turns: Turn[], backups: Set<string> | undefined): Turn[] {
  const current = new Set<string>();
  let wanted = turns.at(-1)?.nativeId ?? null;
  for (const { nativeId, parentId } of turns.toReversed()) {
    if (nativeId !== wanted) continue;
    current.add(nativeId);
    wanted = parentId;
  }
  return turns.map((earlier, index) => {
    const lost = backups ? backupsOf(earlier.locator).filter((name) => !backups.has(name)) : [];
    const isAbandoned = !current.has(earlier.nativeId);
    if (lost.length === 0 && !isAbandoned && !earlier.abandoned && !earlier.cleaned) return earlier;
    const { abandoned: _abandoned, cleaned: _cleaned, remnant: _remnant, locator, ...turn } = earlier;
    const { lost: _lost, isPruned: _isPruned, ...kept } = locator;
    const isPruned = turns.length - index >= KEPT_CHECKPOINTS && !isOlder(locator.version, PRUNES_SINCE);
    return {
      ...turn,
      locator: { ...kept, ...(lost.length > 0 && { lost }), ...(lost.length > 0 && isPruned && { isPruned }) },
      ...(isAbandoned && { abandoned: true }),
      ...(lost.length > 0 && { cleaned: true }),
      ...(lost.length > 0 && isPruned && lost.length < backupsOf(locator).length && { remnant: true }),
    };
  });
}

export function scanSession(store: Store, entry: Entry, previous?: SessionScan): SessionScan {
  const { nativeId, place } = entry;
  if (!place.transcript) return scanWithoutConversation(store, entry, []);
  const file = join(store.root, place.transcript);
  if (place.isForeign)
    return scanWithoutConversation(store, entry, [newerProblem(file, 'the conversation is in another kind of file')]);
  let reading: Reading | undefined;
  try {
    if (previous?.cursor) {
      const { cursor, turns, session } = previous;
      reading = readSession(file, nativeId, { cursor, turns, forkedFrom: session?.forkedFrom });
    }
    reading ??= readSession(file, nativeId);
    if (reading?.problems.length === 0 && !reading.cursor.origin.hasMessages)
      reading.problems.push(...problemsOfStub(file));
  } catch (error) {
    return scanWithoutConversation(store, entry, [{ code: 'cannot-read', file, detail: causeOf(error) }]);
  }
  if (!reading?.cursor.origin.hasMessages) {
    // A crash can leave a file of zeros, and a conversation that cannot be read is not a deleted one.
    const torn: Problem = { code: 'bad-line', file, detail: 'It has no readable message, and ends in a broken row.' };
    const isDamaged = reading?.transcript.isTorn && !entry.running;
    return scanStub(store, entry, [...(reading?.problems ?? []), ...(isDamaged ? [torn] : [])]);
  }

  const stat = reading.problems.length > 0 ? statFile(file) : undefined;
  const version = stat?.state === 'ok' ? lastWriterOf(file, stat.value)?.version : undefined;
  const { cursor } = reading;
  const problems = reading.problems.map((problem) => asWrittenBy(version, problem));
  const listed = listFolder(backupFolder(store.root, nativeId));
  if (listed.state === 'failed') problems.push(listed.problem);
  const names = listed.state === 'ok' ? listed.value.map(({ name }) => name) : [];
  const turns = withStanding(reading.turns, listed.state === 'failed' ? undefined : new Set(names));
  return { session: sessionOf(store, entry, reading), turns, problems, cursor };
}
