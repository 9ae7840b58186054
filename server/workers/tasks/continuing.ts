import { basename } from 'node:path';
import type { Hindrance } from '../../../shared/api/continuing.ts';
import { RewindowError } from '../../../shared/errors.ts';
import { type StoredTurn, scannedTurnOf } from '../../db/turn-row.ts';
import { asBuffer } from '../../domain/content-format.ts';
import { checkpointIdOf, contentIdOf } from '../../domain/ids.ts';
import { isMissing } from '../../domain/system-error.ts';
import type { FileSwap } from '../../files/disk-change.ts';
import { realPathOf } from '../../files/obstacle.ts';
import type { CopiedPassage, NewSession, NewSessionTarget, Passage } from '../../stores/parts.ts';
import { adapterFor } from '../../stores/registry.ts';
import { sideOnDisk } from '../../stores/support/sides.ts';
import { readObject, type VaultPlace, writeObject } from '../../vault/objects.ts';
import type { SavedPassage } from '../../vault/passages.ts';
import type { SessionSource } from './contents.ts';

export interface LiveConversation extends SessionSource {
  /** All of the session's that its store has. */
  turns: StoredTurn[];
}

/** The conversation up to the end of one turn, wherever it may be. */
export interface Conversation {
  source: string;
  turnId: string;
  live: LiveConversation | undefined;
  saved: SavedPassage[];
  vault: VaultPlace;
}

const PRIVATE = 0o600;

/** The passages of these turns and all that lead up to them, in the session's order. */
async function livePassages({ store, entryJson, turns }: LiveConversation, turnIds: string[]): Promise<Passage[]> {
  const reading = adapterFor(store.source).continuing?.read(store, JSON.parse(entryJson), turns.map(scannedTurnOf));
  const all =
    (await reading?.catch((error) => {
      if (!isMissing(error)) throw error;
    })) ?? [];
  const byTurn = new Map(all.map((passage) => [passage.turnId, passage]));
  const wanted = new Set(turnIds);
  for (const turnId of wanted) wanted.add(byTurn.get(turnId)?.follows ?? turnId);
  return all.filter(({ turnId }) => wanted.has(turnId));
}

function filesOf({ files = [] }: Passage, keep: (bytes: Uint8Array) => string): CopiedPassage['files'] {
  return files.flatMap((path) => {
    const { side, stat } = sideOnDisk(path);
    if (side.state !== 'present' || !stat?.isFile()) return [];
    return { name: basename(path), contentId: keep(side.bytes), mtimeMs: stat.mtimeMs, mode: side.mode };
  });
}

/** For pins. Resolves once the vault durably has the conversation up to each of these turns. */
export async function keepPassages(
  live: LiveConversation,
  sessionId: string,
  turnIds: string[],
  vault: VaultPlace,
): Promise<SavedPassage[]> {
  const keep = (bytes: Uint8Array): string => writeObject(vault, bytes);
  return (await livePassages(live, turnIds)).map((passage) => ({
    checkpointId: checkpointIdOf(sessionId, passage.turnId),
    follows: passage.follows === null ? null : checkpointIdOf(sessionId, passage.follows),
    turnId: passage.turnId,
    contentId: keep(Buffer.from(passage.rows)),
    files: filesOf(passage, keep),
  }));
}

/** The agent's own where it still has them, and ours otherwise. Ours also make up for files that it has dropped. */
async function passagesOf(
  { live, turnId, saved, vault }: Conversation,
  keep: (bytes: Uint8Array) => string,
): Promise<CopiedPassage[]> {
  const savedFiles = new Map(
    saved.map((passage) => [passage.turnId, passage.files.filter(({ contentId }) => readObject(vault, contentId))]),
  );
  const found = live ? await livePassages(live, [turnId]) : [];
  if (found.length > 0) {
    return found.map((each) => ({ ...each, files: [...(savedFiles.get(each.turnId) ?? []), ...filesOf(each, keep)] }));
  }
  const copies = saved.flatMap(({ turnId, contentId }) => {
    const bytes = readObject(vault, contentId);
    return bytes ? { turnId, rows: asBuffer(bytes).toString(), files: savedFiles.get(turnId) ?? [] } : [];
  });
  return copies.length === saved.length ? copies : [];
}

async function sessionOf(
  conversation: Conversation,
  target: NewSessionTarget,
  keep: (bytes: Uint8Array) => string,
): Promise<(NewSession & { turnCount: number }) | { hindrance: Hindrance }> {
  const passages = await passagesOf(conversation, keep);
  const { continuing } = adapterFor(conversation.source);
  const made =
    passages.length > 0 && continuing?.write(passages, { ...target, variant: continuing.variantIn?.(target.root) });
  if (!made) return { hindrance: { code: 'not-kept' } };
  if ('unsupported' in made) return { hindrance: { code: 'version', note: made.unsupported } };
  return { ...made, turnCount: passages.length };
}

export interface SessionDraft extends Omit<NewSession, 'files'> {
  turnCount: number;
  /** The conversation's file. */
  path?: string;
}

/** Writes nothing. */
export async function draftSession(
  conversation: Conversation,
  target: NewSessionTarget,
): Promise<SessionDraft | { hindrance: Hindrance }> {
  const made = await sessionOf(conversation, target, contentIdOf);
  if ('hindrance' in made) return made;
  const { files, ...draft } = made;
  return { ...draft, path: files.at(-1)?.path };
}

/** Puts the new session's files in the vault, and gives the changes that write them. */
export async function prepareSession(conversation: Conversation, target: NewSessionTarget): Promise<FileSwap[]> {
  const keep = (bytes: Uint8Array): string => writeObject(conversation.vault, bytes);
  const made = await sessionOf(conversation, target, keep);
  if ('hindrance' in made) throw new RewindowError('plan_stale', 'The conversation has gone since the preview.');
  return made.files.map(({ path, ...file }) => {
    const to =
      'bytes' in file ? { contentId: keep(file.bytes), mode: PRIVATE } : { ...file, mode: file.mode ?? PRIVATE };
    return { type: 'file', path: realPathOf(path), within: null, from: null, to, ofNewSession: true };
  });
}
