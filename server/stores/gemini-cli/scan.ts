import { rulesOf } from '../../domain/recorded-path.ts';
import type { MidTurn, Scan, ScannedTurn, SessionEntry } from '../store.ts';
import { lastWriteMs } from '../support/file-stamps.ts';
import { isRecent } from '../support/recent.ts';
import { type ChatState, type ChatTurn, isShown } from './chat.ts';
import { type ChatReading, readChat } from './chat-files.ts';
import { scanDeleted } from './deleted.ts';
import type { Place } from './listing.ts';
import type { Locator } from './locator.ts';
import { projectHashOf } from './projects.ts';
import { readSnapshots, Shadow, type Snapshot } from './shadow.ts';
import { TurnFiles } from './turn-files.ts';

export type Cursor = ChatReading | null;

/** A folder of an older release has only the hash of its workspace, which is some folder above an edited file. */
function workspaceByHash({ turns, projectHash }: ChatState): string | null {
  for (const { path = '' } of turns.flatMap(({ calls }) => calls)) {
    const { dirname } = rulesOf(path);
    for (let folder = path; folder !== dirname(folder); folder = dirname(folder)) {
      if (projectHashOf(folder) === projectHash) return folder;
    }
  }
  return null;
}

/** A subagent's calls count for the turn during which it ran. */
function withSubagents(turns: ChatTurn[], subagents: ChatReading[]): ChatTurn[] {
  const merged = turns.map((turn) => ({ ...turn, calls: [...turn.calls] }));
  for (const call of subagents.flatMap(({ chat }) => chat.turns).flatMap(({ calls }) => calls)) {
    const turn = merged.findLast((it) => isShown(it) && it.startedAtMs <= call.startedAtMs);
    if (!turn) continue;
    turn.calls.push({ ...call, bySubagent: true });
    turn.endedAtMs = Math.max(turn.endedAtMs, call.endedAtMs);
  }
  for (const { calls } of merged) calls.sort((a, b) => a.endedAtMs - b.endedAtMs);
  return merged;
}

function shownParent(turns: ChatTurn[], turn: ChatTurn): ChatTurn | undefined {
  let parent = turns[turn.parent];
  while (parent && !isShown(parent)) parent = turns[parent.parent];
  return parent;
}

async function scanChat(
  { place, modifiedAtMs }: SessionEntry<Place>,
  shadow: Shadow,
  snapshots: Snapshot[],
  previous?: Cursor,
): Promise<Scan<Cursor, Locator>> {
  const reading = readChat(place.chats, previous);
  const subagents = place.subagentChats.map((file) => readChat([file]));
  const { summary, startedAtMs } = reading.chat;
  const workspace = place.workspace ?? workspaceByHash(reading.chat);
  const all = withSubagents(reading.chat.turns, subagents);
  const files = new TurnFiles(workspace ?? '', shadow, snapshots, all);
  const turns: ScannedTurn<Locator>[] = [];
  for (const turn of all.filter(isShown)) {
    const { id, prompt, calls, marks, abandoned, undoneBy, isImported } = turn;
    const locator = await files.next(turn);
    const outsideTools = calls.flatMap(({ outsideTool }) => outsideTool ?? []);
    turns.push({
      nativeId: id,
      parentId: shownParent(all, turn)?.id ?? null,
      prompt,
      startedAtMs: turn.startedAtMs,
      endedAtMs: turn.endedAtMs,
      paths: Object.keys(locator.files).sort(),
      commands: calls.flatMap(({ command }) => command || []),
      ...(outsideTools.length > 0 && { outsideTools }),
      ...(marks.length > 0 && { marks }),
      ...(abandoned && { abandoned }),
      ...(isImported && { inherited: true }),
      // An import keeps both, and an id is unique only within its chat.
      lineage: `${id} ${turn.startedAtMs}`,
      ...(undoneBy && { status: 'undone', undoneFrom: 'active', revertBatch: undoneBy }),
      locator,
    });
  }
  const session = {
    title: summary.trim(),
    workspace,
    createdAtMs: startedAtMs || turns[0]?.startedAtMs || modifiedAtMs,
    updatedAtMs: Math.max(turns.at(-1)?.endedAtMs ?? 0, startedAtMs),
  };
  return {
    // Every launch leaves a chat, whether or not anything is typed.
    session: turns.length > 0 || session.title ? session : null,
    turns,
    problems: [reading, ...subagents].flatMap(({ problems }) => problems),
    cursor: reading.resume ? reading : null,
  };
}

export async function scanSession(entry: SessionEntry<Place>, previous?: Cursor): Promise<Scan<Cursor, Locator>> {
  const { gitDir, chats } = entry.place;
  const read = gitDir ? await readSnapshots(gitDir) : undefined;
  const snapshots = read?.state === 'ok' ? read.value : [];
  const shadow = new Shadow(gitDir);
  try {
    return await (chats.length > 0
      ? scanChat(entry, shadow, snapshots, previous)
      : scanDeleted(entry, shadow, snapshots));
  } finally {
    await shadow.close();
  }
}

export function midTurnOf({ place }: SessionEntry<Place>, nowMs: number): MidTurn | null {
  const file = place.chats.at(-1);
  if (!file || !isRecent(lastWriteMs([...place.chats, ...place.subagentChats]), nowMs)) return null;
  const { chat, problems } = readChat(place.chats);
  // Not knowing must not clear the way for a restore.
  return chat.isMidTurn || problems.some(({ code }) => code === 'cannot-read') ? { by: 'log', file } : null;
}
