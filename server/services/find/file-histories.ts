import { lstat } from 'node:fs/promises';
import { and, desc, eq, like, max } from 'drizzle-orm';
import type { Page } from '../../../shared/api/endpoint.ts';
import type { FileHistory, FileQuery, ListedFile } from '../../../shared/api/files.ts';
import { RewindowError } from '../../../shared/errors.ts';
import { fileKey } from '../../../shared/file-key.ts';
import type { Side } from '../../../shared/model.ts';
import { checkpointPaths, checkpoints, paths, sessions } from '../../db/index-schema.ts';
import { type FileTurn, versionsOf } from '../../domain/compare/file-versions.ts';
import { displayPathOf, rulesOf } from '../../domain/recorded-path.ts';
import { SearchTerms } from '../../domain/search-terms.ts';
import { looksSensitive } from '../../domain/sensitive-path.ts';
import { isMissing } from '../../domain/system-error.ts';
import type { Core } from '../core.ts';
import type { LocatedCheckpoint } from '../history/checkpoints.ts';
import { pagedArray } from '../paging.ts';
import { groupBySession, identityOf } from './recorded-turns.ts';
import { isReachable, sidesInWorkspace } from './workspace-sides.ts';

/** A row of the history shows one line of its prompt. */
const PROMPT_CHARS = 300;

export class FileHistories {
  constructor(private readonly core: Core) {}

  async list(query: FileQuery): Promise<Page<ListedFile>> {
    const terms = new SearchTerms(query.q);
    const newestKey = max(checkpointPaths.checkpointKey).mapWith(Number);
    const matching = this.core.index
      .select({ path: paths.path, newestKey })
      .from(paths)
      .crossJoin(checkpointPaths)
      .where(and(eq(checkpointPaths.pathId, paths.id), ...terms.likePatterns().map((each) => like(paths.path, each))))
      .groupBy(paths.id)
      .orderBy(desc(newestKey), paths.path)
      .all()
      .filter(({ path }) => terms.allIn(path))
      .map((file) => ({ ...file, inName: terms.countIn(rulesOf(file.path).basename(file.path)) }))
      .sort((a, b) => b.inName - a.inName);
    const page = pagedArray(query, matching);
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

  private async describe(terms: SearchTerms, { path, newestKey }: { path: string; newestKey: number }) {
    const { atMs = 0, workspace = null } =
      this.core.index
        .select({ atMs: checkpoints.startedAtMs, workspace: sessions.workspace })
        .from(checkpoints)
        .innerJoin(sessions, eq(sessions.id, checkpoints.sessionId))
        .where(eq(checkpoints.key, newestKey))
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
    for (const [session, turns] of groupBySession(originals)) {
      const filesByTurn = await this.core.resolver.cachedTurns(
        session,
        turns.map(({ row }) => row),
      );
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
