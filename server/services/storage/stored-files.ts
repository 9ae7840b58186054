import { resolve } from 'node:path';
import type { CopyQuery } from '../../../shared/api/storage.ts';
import { RewindowError } from '../../../shared/errors.ts';
import type { FileChange, Side } from '../../../shared/model.ts';
import type { SessionRow } from '../../db/index-schema.ts';
import type { FileUsage } from '../../workers/measuring/session-files.ts';
import type { Core } from '../core.ts';

const NOT_RECORDED: Side = { state: 'unknown', reason: 'not-recorded' };

export async function storedFilesOf({ sessions, pool }: Core, row: SessionRow): Promise<FileUsage[]> {
  const [store, indexed] = [sessions.storeOf(row), sessions.indexed(row)];
  return store && indexed ? pool.tasks('storage').measureSessionFiles(store, indexed) : [];
}

/** A deleted session's copies outlive the log that named them, and may be the last of someone's work. */
export async function storedCopyOf(core: Core, query: CopyQuery): Promise<FileChange> {
  const row = core.sessions.row(query.session);
  const file = (await storedFilesOf(core, row)).find(({ key, plainCopies }) => key === query.file && plainCopies);
  const position = file?.versions.findLastIndex(({ key }) => key === (query.version ?? key)) ?? -1;
  if (!file || position < 0) throw new RewindowError('not_found', 'The store has no such copy.');
  const storeFiles = file.versions
    .slice(Math.max(0, position - 1), position + 1)
    .map(({ storeFile }) => resolve(row.root, storeFile));
  const sides = await core.contents.describeOnDisk(storeFiles);
  // Copies without a name are grouped by a guess, so one may not be a version of the one before it.
  const before = sides.length === 2 && file.path !== null ? sides[0] : undefined;
  const path = file.path ?? storeFiles.at(-1) ?? '';
  const change = await core.contents.describePair(
    path,
    before ?? NOT_RECORDED,
    sides.at(-1) ?? NOT_RECORDED,
    row.workspace,
  );
  // With no name to judge it by, it may be anything.
  return { ...change, sensitive: change.sensitive || file.path === null };
}
