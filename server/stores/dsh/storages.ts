import { join } from 'node:path';
import { z } from 'zod';
import type { Problem } from '../../../shared/model.ts';
import { isPlainName, readJson } from '../support/disk.ts';
import { cachedByStamp } from './store-files.ts';

const Workspaces = z.object({ global: z.object({ archivedSessionIds: z.array(z.string()).optional() }).nullish() });

const CachedTitle = z
  .object({ rows: z.object({ title: z.object({ val: z.string().nullish(), text: z.string().nullish() }) }) })
  .transform(({ rows: { title } }) => (title.val ?? title.text ?? '').trim())
  .catch('');
const TitleFile = z.object({ record: CachedTitle });
const TitleTable = z.object({ tables: z.object({ sessions: z.record(z.string(), CachedTitle) }) });

const readWorkspaces = cachedByStamp((file) => readJson(file, Workspaces));
const readTitleFile = cachedByStamp((file) => readJson(file, TitleFile));
const readTitleTable = cachedByStamp((file) => readJson(file, TitleTable));

export function archivedIds(root: string, problems: Problem[]): Set<string> {
  const read = readWorkspaces(join(root, 'storages', 'workspace.json'));
  if (read.state === 'failed') problems.push(read.problem);
  return new Set(read.state === 'ok' ? read.value.global?.archivedSessionIds : []);
}

/** DSH's own cache of titles. It can lag behind the log, but outlives it. */
export function cachedTitle(root: string, sessionId: string): string {
  if (isPlainName(sessionId)) {
    const own = readTitleFile(join(root, 'storages', 'session_projcache', 'sessions', `${sessionId}.json`));
    if (own.state === 'ok' && own.value.record) return own.value.record;
  }
  const table = readTitleTable(join(root, 'storages', 'session_projcache.json'));
  const titles = table.state === 'ok' ? table.value.tables.sessions : {};
  return (Object.hasOwn(titles, sessionId) && titles[sessionId]) || '';
}
