import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { RewindowError } from '../../../shared/errors.ts';
import { nearMatches } from '../../domain/near-matches.ts';
import { isNativePath, relativeInside, rulesOf } from '../../domain/recorded-path.ts';
import type { Turn } from '../../domain/turn.ts';
import { realPathOf } from '../../files/obstacle.ts';
import type { Window } from '../paging.ts';
import type { Sessions } from './sessions.ts';
import type { Span, Turns } from './turns.ts';

const isRepository = (folder: string): boolean => existsSync(join(folder, '.git'));

/** A repository or a worktree below a folder is a project of its own. */
function isPartOf(outer: string, inner: string): boolean {
  const way = relativeInside(outer, inner);
  return way === '' || (way !== null && !isRepository(inner) && isPartOf(outer, rulesOf(inner).dirname(inner)));
}

const isInRepository = (folder: string): boolean =>
  isRepository(folder) || (dirname(folder) !== folder && isInRepository(dirname(folder)));

/** A project's history: that of the sessions which ran in its folder or below it. */
export class Workspaces {
  constructor(
    private readonly sessions: Sessions,
    private readonly turns: Turns,
  ) {}

  pathOf(id: string): string {
    const found = this.sessions.workspaces().find((workspace) => workspace.id === id);
    if (!found) throw new RewindowError('not_found', 'No session has run in this workspace.');
    return found.path;
  }

  /** The workspace around a path, with that path as its sessions spell it. In a repository it is the outermost. */
  private around(typed: string): { id: string; path: string; spelled: string } | undefined {
    const known = this.sessions.workspaces();
    const real = realPathOf(typed);
    const holding = known
      .flatMap(({ id, path }) => {
        const inside = relativeInside(path, typed) ?? relativeInside(realPathOf(path), real);
        return inside === null ? [] : { id, path, spelled: rulesOf(path).join(path, inside) };
      })
      .filter(({ path, spelled }) => isPartOf(path, spelled))
      .sort((a, b) => b.path.length - a.path.length);
    const [nearest] = holding;
    return holding.findLast(({ path }) => nearest && isInRepository(path) && isPartOf(path, nearest.path)) ?? nearest;
  }

  holding(typed: string): { id: string; path: string; spelled: string } {
    const found = this.around(typed);
    if (found) return found;
    const paths = this.sessions.workspaces().map(({ path }) => path);
    throw new RewindowError('not_found', `No agent has worked in ${typed}.${nearMatches(typed, paths)}`);
  }

  /** A file's path as turns name it. It has to be one that they name, or lie in a workspace. */
  spell(typed: string): string {
    if (this.turns.naming([typed], 1).length > 0) return typed;
    if (!isNativePath(typed)) throw new RewindowError('bad_request', `${typed} is not an absolute path.`);
    const real = realPathOf(typed);
    return this.turns.naming([real], 1).length > 0 ? real : this.holding(typed).spelled;
  }

  idsIn(folder: string): string[] {
    return this.sessions.workspaces().flatMap(({ id, path }) => (isPartOf(folder, path) ? id : []));
  }

  /** Oldest first or, with a window, newest first. */
  turnsIn(folder: string, span?: Span, window?: Window): Turn[] {
    return this.turns.inWorkspaces(this.idsIn(folder), span, window);
  }
}
