import { resolveRecorded } from '../../domain/recorded-path.ts';
import { causeOf, codeOf } from '../../domain/system-error.ts';
import type { MidTurn, Scan, ScannedTurn, SessionEntry, Store } from '../store.ts';
import { isRecent } from '../support/recent.ts';
import { digestOf, Survey } from '../support/survey.ts';
import { locateTurn } from './elsewhere.ts';
import { openConversations, type Place } from './inventory.ts';
import type { Profile } from './profile.ts';
import type { Conversations, MessageHead, Part, SessionRecord } from './records.ts';
import { listSnapshotStores, type SnapshotStore, Snapshots } from './snapshot-stores.ts';
import { isSubagentCall } from './tool-calls.ts';
import { gitDirsOf, type Locator, TurnDraft } from './turn-draft.ts';

/** The leading messages and turns that need not be read again while their digest holds. */
export type Cursor = { messageCount: number; turnCount: number; digest: string } | null;

type Turn = ScannedTurn<Locator>;

/** A queued prompt lets the turn before it go on, so the last two turns are never settled. */
const UNSETTLED_TURNS = 2;
const SUBAGENT_DEPTH = 4;

function subagentParts(conversations: Conversations, call: Part, depth = 1): Part[] {
  const sessionId = isSubagentCall(call) && call.state?.metadata?.sessionId;
  if (!sessionId || depth > SUBAGENT_DEPTH) return [];
  // A later call may resume the same subagent.
  const { start = 0, end = Number.POSITIVE_INFINITY } = call.state?.time ?? {};
  return conversations
    .heads(sessionId)
    .flatMap(({ id }) => conversations.parts(id))
    .flatMap((read) => (read.state === 'ok' && read.value.type === 'tool' ? [read.value] : []))
    .filter(({ state }) => (state?.time?.start ?? start) >= start && (state?.time?.start ?? start) <= end)
    .flatMap((part) => [
      part,
      ...(part.state?.metadata?.sessionId === sessionId ? [] : subagentParts(conversations, part, depth + 1)),
    ]);
}

/** Null when a message answers a prompt in `settledIds`. */
function draftTurns(
  survey: Survey,
  conversations: Conversations,
  session: SessionRecord,
  heads: MessageHead[],
  settledIds: Set<string>,
): Turn[] | null {
  const drafts = new Map<string, TurnDraft>();
  let last: TurnDraft | undefined;
  for (const { id } of heads) {
    const message = survey.value(conversations.message(session.id, id));
    const parts = conversations.parts(id).map((part) => survey.value(part));
    const known = parts.filter((part) => part !== undefined);
    // A damaged message keeps its parts, and only an assistant's has steps.
    const role = message?.role ?? (known.some(({ type }) => type.startsWith('step-')) ? 'assistant' : 'user');
    if (role === 'user' && (message || known.length > 0)) {
      last = new TurnDraft(session, id, message ?? { role }, known);
      drafts.set(id, last);
    } else if (role === 'assistant') {
      if (settledIds.has(message?.parentID ?? '')) return null;
      const draft = drafts.get(message?.parentID ?? '') ?? last;
      draft?.addStep(id, message ?? { role }, parts);
      for (const part of known.flatMap((call) => subagentParts(conversations, call))) draft?.addEffects(part);
    }
  }
  const turns: Turn[] = [];
  for (const draft of drafts.values()) {
    const before = turns.at(-1);
    if (draft.isCompaction && before) before.marks = [...(before.marks ?? []), ...draft.marks];
    else if (!draft.isNote) turns.push(draft.finish());
  }
  return turns;
}

/** Patch parts leave out what changed between two steps, so the trees have the last word. */
async function addTreePaths(snapshots: Snapshots, turn: Turn): Promise<void> {
  const { before, after, root } = turn.locator;
  if (before && after) {
    const changes = await snapshots.first(
      (repository) => repository.changedPaths(before, after),
      gitDirsOf(turn.locator),
    );
    if (changes.state === 'ok')
      turn.paths = turn.paths.concat(changes.value.map(({ path }) => resolveRecorded(root, path)));
    else if (before !== after) turn.locator.lost = true;
  }
  turn.paths = [...new Set(turn.paths)].sort();
}

/** Sets all that depends on other turns or on the session, so that a reused turn cannot be stale. */
function link(turns: Turn[], heads: MessageHead[], { revertedFrom }: SessionRecord): Turn[] {
  const revertedAt = heads.findIndex(({ id }) => id === revertedFrom);
  const undone = new Set(revertedAt < 0 ? [] : heads.slice(revertedAt).map(({ id }) => id));
  return turns.map(({ status, undoneFrom, revertBatch, locator, ...turn }, index) => ({
    ...turn,
    parentId: turns[index - 1]?.nativeId ?? null,
    locator: {
      ...locator,
      early: locator.early && { ...locator.early, tree: turns[index - 1]?.locator.after },
      late: locator.late && { ...locator.late, tree: turns[index + 1]?.locator.before },
    },
    ...(revertedFrom &&
      undone.has(turn.nativeId) && { status: 'undone', undoneFrom: 'active', revertBatch: revertedFrom }),
  }));
}

interface Sources {
  profile: Profile;
  store: Store;
  conversations: Conversations;
  snapshots: Snapshots;
}

async function scanConversation(
  sources: Sources,
  entry: SessionEntry<Place>,
  previous?: Scan<Cursor, Locator>,
): Promise<Scan<Cursor, Locator>> {
  const { profile, store, conversations, snapshots } = sources;
  const { nativeId, place } = entry;
  const session = conversations.session(nativeId);
  if (!session) return { session: null, turns: [], problems: [], cursor: null };
  const heads = conversations.heads(nativeId);
  const digestUpTo = (count: number) => digestOf([place, session.directory, heads.slice(0, count)]);

  const resume =
    previous?.cursor && previous.cursor.digest === digestUpTo(previous.cursor.messageCount) ? previous.cursor : null;
  const settled = previous?.turns.slice(0, resume?.turnCount ?? 0) ?? [];
  const survey = new Survey();
  const settledIds = new Set(settled.map((turn) => turn.nativeId));
  const fresh = draftTurns(survey, conversations, session, heads.slice(resume?.messageCount ?? 0), settledIds);
  if (!fresh || (resume && fresh[0]?.nativeId !== previous?.turns[resume.turnCount]?.nativeId)) {
    return scanConversation(sources, entry);
  }
  let stores: SnapshotStore[] | undefined;
  const allStores = () => (stores ??= listSnapshotStores(new Survey(), store.root));
  for (const turn of fresh) {
    if (place.kind === 'v2') await locateTurn(turn, snapshots, session.projectId, allStores);
    await addTreePaths(snapshots, turn);
    turn.outsideTools &&= turn.outsideTools.filter((tool) => !profile.ownTools?.includes(tool));
  }

  const turns = link([...settled, ...fresh], heads, session);
  const turnCount = Math.max(0, turns.length - UNSETTLED_TURNS);
  const messageCount = heads.findIndex(({ id }) => id === turns[turnCount]?.nativeId);
  const canResume = turnCount > 0 && survey.problems.length === 0;
  const isUnnamed = /^$|^(?:New|Child) session - \d{4}-/.test(session.title);
  const forkedFrom = session.copy?.id === nativeId ? session.copy.from : session.forkedFrom;
  return {
    session: {
      title: ((isUnnamed && turns[0]?.prompt.trim().split('\n', 1)[0]?.slice(0, 200)) || session.title).trim(),
      workspace: session.directory || null,
      createdAtMs: session.createdAtMs,
      updatedAtMs: Math.max(session.updatedAtMs, turns.at(-1)?.endedAtMs ?? 0),
      ...(forkedFrom && { forkedFrom }),
      ...(session.parentId && { subagentOf: session.parentId }),
    },
    turns,
    problems: survey.problems,
    cursor: canResume ? { messageCount, turnCount, digest: digestUpTo(messageCount) } : null,
  };
}

export async function scanSession(
  profile: Profile,
  store: Store,
  entry: SessionEntry<Place>,
  previous?: Scan<Cursor, Locator>,
): Promise<Scan<Cursor, Locator>> {
  const snapshots = new Snapshots(store, entry.place.gitDirs);
  let conversations: Conversations | undefined;
  try {
    conversations = openConversations(store, entry.place);
    return await scanConversation({ profile, store, conversations, snapshots }, entry, previous);
  } catch (error) {
    // A busy database is not damage, and a scan that fails is tried again.
    if (codeOf(error)?.startsWith('SQLITE_BUSY')) throw error;
    const problem = { code: 'cannot-read', file: entry.place.file, detail: causeOf(error) } as const;
    return { session: previous?.session ?? null, turns: previous?.turns ?? [], problems: [problem], cursor: null };
  } finally {
    conversations?.close();
    await snapshots.close();
  }
}

function endsMidTurn(store: Store, { nativeId, place }: SessionEntry<Place>): boolean {
  let conversations: Conversations | undefined;
  try {
    conversations = openConversations(store, place);
    const last = conversations.heads(nativeId).at(-1);
    const isBusy = conversations.isBusy?.(nativeId, last?.id);
    if (isBusy !== undefined || !last) return isBusy ?? false;
    const read = conversations.message(nativeId, last.id);
    if (read.state !== 'ok' || read.value.role === 'user') return true;
    const { time, finish, error } = read.value;
    return !error && (!time?.completed || finish === 'tool-calls');
  } catch {
    // Not knowing must not clear the way for a restore.
    return true;
  } finally {
    conversations?.close();
  }
}

export async function midTurnOf(store: Store, entry: SessionEntry<Place>, nowMs: number): Promise<MidTurn | null> {
  const isUnderWay = isRecent(entry.modifiedAtMs, nowMs) && endsMidTurn(store, entry);
  return isUnderWay ? { by: 'log', file: entry.place.file } : null;
}
