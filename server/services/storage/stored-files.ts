import { resolve } from 'node:path';
import type { CopyQuery } from '../../../shared/api/storage.ts';
import { RewindowError } from '../../../shared/errors.ts';
import type { FileChange, Side } from '../../../shared/model.ts';
import { fileChangeOf } from '../../domain/compare/points.ts';
import type { KnownSession } from '../../domain/turn.ts';
import type { FileUsage } from '../../workers/measuring/session-files.ts';
import type { WorkerPool } from '../../workers/pool.ts';
import type { History } from '../history/history.ts';

export interface StoredFilesParts {
  history: History;
  pool: WorkerPool;
}

const NOT_RECORDED: Side = { state: 'unknown', reason: 'not-recorded' };

export async function storedFilesOf({ history, pool }: StoredFilesParts, row: KnownSession): Promise<FileUsage[]> {
  const [store, indexed] = [row.store, history.sessions.indexed(row)];
  return store && indexed ? pool.tasks('storage').measureSessionFiles(store, indexed) : [];
}

/** A deleted session's copies outlive the log that named them, and may be the last of someone's work. */
export async function storedCopyOf(parts: StoredFilesParts, query: CopyQuery): Promise<FileChange> {
  const { sessions, contents } = parts.history;
  const row = sessions.get(query.session);
  const file = (await storedFilesOf(parts, row)).find(({ key, plainCopies }) => key === query.file && plainCopies);
  const position = file?.versions.findLastIndex(({ key }) => key === (query.version ?? key)) ?? -1;
  if (!file || position < 0) throw new RewindowError('not_found', 'The store has no such copy.');
  const storeFiles = file.versions
    .slice(Math.max(0, position - 1), position + 1)
    .map(({ storeFile }) => resolve(row.root, storeFile));
  const sides = await contents.describeOnDisk(storeFiles);
  // Copies without a name are grouped by a guess, so one may not be a version of the one before it.
  const before = sides.length === 2 && file.path !== null ? sides[0] : undefined;
  const path = file.path ?? storeFiles.at(-1) ?? '';
  const pair = { path, before: { side: before ?? NOT_RECORDED }, after: { side: sides.at(-1) ?? NOT_RECORDED } };
  const [change] = (await contents.withLines([fileChangeOf(pair, row.workspace)], [])) as [FileChange];
  // With no name to judge it by, it may be anything.
  return { ...change, sensitive: change.sensitive || file.path === null };
}
