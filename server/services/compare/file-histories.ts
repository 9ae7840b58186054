import { lstat } from 'node:fs/promises';
import type { Page } from '../../../shared/api/endpoint.ts';
import type { FileHistory, FileQuery, ListedFile } from '../../../shared/api/files.ts';
import { RewindowError } from '../../../shared/errors.ts';
import { fileKey } from '../../../shared/file-key.ts';
import type { Side } from '../../../shared/model.ts';
import { type FileTurn, versionsOf } from '../../domain/compare/file-versions.ts';
import { displayPathOf } from '../../domain/recorded-path.ts';
import { SearchTerms } from '../../domain/search-terms.ts';
import { looksSensitive } from '../../domain/sensitive-path.ts';
import { isMissing } from '../../domain/system-error.ts';
import { originalsOf, type Turn } from '../../domain/turn.ts';
import type { History } from '../history/history.ts';
import type { NamedFiles } from '../history/named-files.ts';
import { paged } from '../paging.ts';
import { isReachable, sidesInWorkspace } from './workspace-sides.ts';

/** A row of the history shows one line of its prompt. */
const PROMPT_CHARS = 300;

export class FileHistories {
  constructor(
    private readonly history: History,
    private readonly named: NamedFiles,
  ) {}

  async list(query: FileQuery): Promise<Page<ListedFile>> {
    const terms = new SearchTerms(query.q);
    const page = paged(query, ({ offset, limit }) => this.named.matching(terms, offset + limit).slice(offset));
    const items = page.items.map(async ({ path, key }) => {
      const turn = this.history.turns.withKey(key);
      const [workspace, atMs] = [turn?.session.workspace ?? null, turn?.startedAtMs ?? 0];
      const deleted = isReachable(workspace) && (await lstat(path).then(() => false, isMissing));
      return { id: fileKey(path), path, workspace, name: terms.mark(displayPathOf(workspace, path)), atMs, deleted };
    });
    return { ...page, items: await Promise.all(items) };
  }

  async of(id: string, newest: number | undefined, signal: AbortSignal): Promise<FileHistory> {
    const path = this.named.pathOf(id) ?? '';
    const turns = this.history.turns.naming([path], newest);
    const isWhole = newest === undefined || turns.length < newest;
    const workspace = turns.at(-1)?.session.workspace;
    if (workspace === undefined) throw new RewindowError('not_found', 'No checkpoint names this file.');
    const [onDisk] = (await sidesInWorkspace(this.history.contents, workspace, [path])) as [Side];
    const modifiedAtMs = onDisk.state === 'present' ? ((await lstat(path).catch(() => undefined))?.mtimeMs ?? 0) : 0;
    const versions = versionsOf(await this.changesTo(path, turns, signal), {
      side: onDisk,
      atMs: Math.round(modifiedAtMs),
    });
    return {
      path,
      displayPath: displayPathOf(workspace, path),
      workspace,
      sensitive: looksSensitive(path),
      onDisk,
      // The oldest that was read need not be how the file began.
      versions: isWhole ? versions : versions.slice(0, -1),
      isWhole,
    };
  }

  /** In the order of `turns`, without the copies that forks hold. */
  private async changesTo(path: string, turns: Turn[], signal: AbortSignal): Promise<FileTurn[]> {
    return (await this.history.resolver.cached(originalsOf(turns), signal)).flatMap(
      ({ id, sessionId, number, prompt, startedAtMs, session, files }) => {
        const change = files.get(path);
        const { title, source } = session;
        const turn = { id, sessionId, number, prompt: prompt.trimStart().slice(0, PROMPT_CHARS), title, source };
        return change ? { turn, startedAtMs, change } : [];
      },
    );
  }
}
