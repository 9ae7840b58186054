import { join, posix } from 'node:path';
import { LRUCache } from 'lru-cache';
import { asBuffer } from '../../../domain/content-format.ts';
import { rulesOf } from '../../../domain/recorded-path.ts';
import { Evidence, NEIGHBOURS } from '../../evidence/evidence.ts';
import type { Copies, TurnLog } from '../../evidence/turn-log.ts';
import type { RecordedSide, SessionEntry, SessionReader, Store } from '../../store.ts';
import { isPlainName } from '../../support/disk.ts';
import { storedCopy } from '../../support/sides.ts';
import { inferredSide } from '../../support/tree-sides.ts';
import { backupFolder, isOlder, type Place } from '../layout.ts';
import { type FileNote, type Locator, noteOf } from '../scanning/locator.ts';
import { readSession } from '../scanning/session-reading.ts';
import type { Turn } from '../scanning/turns.ts';
import type { Backup, Checkpoint, TrackedPaths } from '../transcript/checkpoints.ts';
import { actionsOf } from './actions.ts';
import { editsElsewhere } from './other-sessions.ts';

/** What a turn's locator leaves out: the other turns, and the backups of files that the scan did not name. */
interface WholeSession {
  turns: Turn[];
  checkpoints: Map<string, Checkpoint>;
  tracked?: TrackedPaths;
}

/** Each file that is opened asks anew, so the last few sessions are kept. */
const wholeSessions = new LRUCache<string, WholeSession>({ max: 2 });

function readWhole(transcript: string, { nativeId, fingerprint }: SessionEntry): WholeSession {
  const key = `${transcript} ${fingerprint}`;
  let whole = wholeSessions.get(key);
  try {
    const reading = whole ? undefined : readSession(transcript, nativeId);
    if (reading) whole = { turns: reading.turns, checkpoints: reading.transcript.book.byId, tracked: reading.tracked };
  } catch {
    // The scan reports a transcript that cannot be read.
  }
  wholeSessions.set(key, whole);
  return whole ?? { turns: [], checkpoints: new Map() };
}

function readBackup(
  folder: string,
  locator: Locator,
  path: string,
  backup: Backup | undefined,
): RecordedSide | undefined {
  if (backup === undefined) return undefined;
  if (backup === null) return { state: 'absent' };
  if (!isPlainName(backup)) return { state: 'unknown', reason: 'damaged' };
  const side = storedCopy(join(folder, backup));
  if (side.state === 'absent') return { state: 'unknown', reason: locator.isPruned ? 'pruned' : 'backup-missing' };
  if (side.state !== 'present') return side;
  // Old versions passed backups through UTF-8, which leaves replacement characters where it did harm.
  const isSuspect = isOlder(locator.version, '2.1.150') && asBuffer(side.bytes).includes('\uFFFD');
  const mode = rulesOf(path) === posix ? side.mode : undefined;
  return inferredSide({ ...side, mode }, isSuspect ? 'backup-may-be-damaged' : undefined);
}

/** Tells the shared evidence what the transcript says. Most turns need only the rows and backups that they name. */
export function openSession(store: Store, entry: SessionEntry<Place>): SessionReader<Locator> {
  const transcript = join(store.root, entry.place.transcript ?? '');
  const backups = backupFolder(store.root, entry.nativeId);
  const ids = new WeakMap<TurnLog, string>();
  const logs = new WeakMap<Turn, TurnLog>();
  let whole: WholeSession | undefined;
  const session = (): WholeSession => (whole ??= readWhole(transcript, entry));

  function noteFromSnapshots({ nativeId, locator }: Turn, path: string): FileNote {
    const { checkpoints, tracked } = session();
    const [checkpoint, next] = [checkpoints.get(nativeId), checkpoints.get(locator.nextCheckpointId ?? '')];
    return tracked ? noteOf(path, { checkpoint, next }, tracked) : {};
  }

  function logOf(turn: Turn): TurnLog {
    const known = logs.get(turn);
    if (known) return known;
    const { startedAtMs, endedAtMs, paths, locator } = turn;
    const notes = new Map(paths.map((path, at) => [path, locator.files[at]]));
    const log: TurnLog = {
      workspace: locator.folder ?? '/',
      startedAtMs,
      endedAtMs,
      nextPromptAtMs: locator.nextPromptAtMs,
      paths,
      actions: () => actionsOf(transcript, turn),
      copiesOf(path): Copies {
        const { before, next, isFirst, lateNotice } = notes.get(path) ?? noteFromSnapshots(turn, path);
        return {
          [isFirst ? 'atFirstChange' : 'atPrompt']: readBackup(backups, locator, path, before),
          atNextPrompt: readBackup(backups, locator, path, next),
          changedAfterwards: lateNotice,
        };
      },
    };
    logs.set(turn, log);
    ids.set(log, turn.nativeId);
    return log;
  }

  const evidence = new Evidence(store, {
    around(log) {
      const { turns } = session();
      const index = turns.findIndex(({ nativeId }) => nativeId === ids.get(log));
      if (index < 0) return { earlier: [], later: [] };
      return {
        earlier: turns
          .slice(Math.max(index - NEIGHBOURS, 0), index)
          .map(logOf)
          .reverse(),
        later: turns.slice(index + 1, index + 1 + NEIGHBOURS).map(logOf),
      };
    },
    isEditedElsewhere: editsElsewhere(transcript),
  });

  return {
    changes: (turn, wants) => evidence.changes(logOf(turn), wants),
    gaps: async (turn) => (turn.standIn ? [{ reason: 'record-missing' }] : evidence.gaps(logOf(turn))),
    close: () => evidence.close(),
  };
}
