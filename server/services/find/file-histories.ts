import { lstat } from 'node:fs/promises';
import { eq } from 'drizzle-orm';
import type { Page } from '../../../shared/api/endpoint.ts';
import type { FileHistory, FileQuery, ListedFile } from '../../../shared/api/files.ts';
import { RewindowError } from '../../../shared/errors.ts';
import { fileKey } from '../../../shared/file-key.ts';
import type { Side } from '../../../shared/model.ts';
import { checkpointPaths, checkpoints, paths, sessions } from '../../db/index-schema.ts';
import { type NamedFile, SearchRows } from '../../db/search-rows.ts';
import { type FileTurn, versionsOf } from '../../domain/compare/file-versions.ts';
import { displayPathOf, rulesOf } from '../../domain/recorded-path.ts';
import { SearchTerms } from '../../domain/search-terms.ts';
import { looksSensitive } from '../../domain/sensitive-path.ts';
import { isMissing } from '../../domain/system-error.ts';
import type { Core } from '../core.ts';
import { bySession } from '../history/by-session.ts';
import type { LocatedCheckpoint } from '../history/checkpoints.ts';
import { paged } from '../paging.ts';
import { identityOf } from './recorded-turns.ts';
import { isReachable, sidesInWorkspace } from './workspace-sides.ts';

/** A row of the history shows one line of its prompt. */
const PROMPT_CHARS = 300;
/** A folder's name can match every file there is, so only this many of the most recent matches are ranked. */
const RANKED_FILES = 300;

export class FileHistories {
  private readonly rows: SearchRows;

  constructor(private readonly core: Core) {
    this.rows = new SearchRows(core.index);
  }

  async list(query: FileQuery): Promise<Page<ListedFile>> {
    const terms = new SearchTerms(query.q);
    const page = paged(query, ({ offset, limit }) => this.matching(terms, offset + limit).slice(offset));
    return { ...page, items: await Promise.all(page.items.map((file) => this.describe(terms, file))) };
  }

  async history(id: string): Promise<FileHistory> {
    const { index } = this.core;
    const file = index
      .select()
      .from(paths)
      .all()
      .find(({ path }) => fileKey(path) === id);
    const named = index
      .select({ row: checkpoints, session: sessions })
      .from(checkpointPaths)
      .innerJoin(checkpoints, eq(checkpoints.key, checkpointPaths.checkpointKey))
      .innerJoin(sessions, eq(sessions.id, checkpoints.sessionId))
      .where(eq(checkpointPaths.pathId, file?.id ?? -1))
      .orderBy(checkpoints.startedAtMs, checkpoints.inherited, checkpoints.number)
      .all();
    const workspace = named.at(-1)?.session.workspace;
    if (!file || workspace === undefined) throw new RewindowError('not_found', 'No checkpoint names this file.');
    const { path } = file;
    const [onDisk] = (await sidesInWorkspace(this.core, workspace, [path])) as [Side];
    const modifiedAtMs =
      onDisk.state === 'present'
        ? await lstat(path).then(
            ({ mtimeMs }) => mtimeMs,
            () => 0,
          )
        : 0;
    return {
      path,
      displayPath: displayPathOf(workspace, path),
      workspace,
      sensitive: looksSensitive(path),
      onDisk,
      versions: versionsOf(await this.changesTo(path, named), { side: onDisk, atMs: Math.round(modifiedAtMs) }),
    };
  }

  /** The first so many matches: those whose own name holds every word, then the rest, each the most recent first. */
  private matching(terms: SearchTerms, count: number): NamedFile[] {
    const [byName, rest]: [NamedFile[], NamedFile[]] = [[], []];
    const seen = new Set<string>();
    for (const file of this.rows.files(terms)) {
      if (seen.has(file.path) || !terms.allIn(file.path)) continue;
      seen.add(file.path);
      const comesFirst = seen.size <= RANKED_FILES && terms.allIn(rulesOf(file.path).basename(file.path));
      (comesFirst ? byName : rest).push(file);
      if (byName.length === count || seen.size >= Math.max(count, RANKED_FILES)) break;
    }
    return [...byName, ...rest].slice(0, count);
  }

  private async describe(terms: SearchTerms, { path, key }: NamedFile) {
    const { atMs = 0, workspace = null } =
      this.core.index
        .select({ atMs: checkpoints.startedAtMs, workspace: sessions.workspace })
        .from(checkpoints)
        .innerJoin(sessions, eq(sessions.id, checkpoints.sessionId))
        .where(eq(checkpoints.key, key))
        .get() ?? {};
    const deleted = isReachable(workspace) && (await lstat(path).then(() => false, isMissing));
    return { id: fileKey(path), path, workspace, name: terms.mark(displayPathOf(workspace, path)), atMs, deleted };
  }

  /** In the order of `named`, without the copies that forks hold. */
  private async changesTo(path: string, named: LocatedCheckpoint[]): Promise<FileTurn[]> {
    const seen = new Set<string>();
    const originals = named.filter(({ row }) => {
      const isCopy = row.inherited && seen.has(identityOf(row));
      seen.add(identityOf(row));
      return !isCopy;
    });
    const changes = new Map<LocatedCheckpoint, FileTurn>();
    for (const { session, turns, rows } of bySession(originals)) {
      const filesByTurn = await this.core.resolver.cachedTurns(session, rows);
      for (const [position, located] of turns.entries()) {
        const change = filesByTurn[position]?.find((file) => file.path === path);
        const { id, sessionId, number, prompt, startedAtMs } = located.row;
        const { title, source } = session;
        const turn = { id, sessionId, number, prompt: prompt.trimStart().slice(0, PROMPT_CHARS), title, source };
        if (change) changes.set(located, { turn, startedAtMs, change });
      }
    }
    return originals.flatMap((located) => changes.get(located) ?? []);
  }
}
