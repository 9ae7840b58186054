import { dirname, join, posix, win32 } from 'node:path';
import { isNativePath, mapPath, resolveRecorded, rulesOf } from '../../domain/recorded-path.ts';
import type { GitFailure } from '../../git/objects.ts';
import { openWorkTree, type Repository } from '../../git/repository.ts';
import { liveSide, unknown } from '../dsh/sides.ts';
import type { RecordedSide, Store } from '../store.ts';
import { autocrlfOf } from '../support/autocrlf.ts';
import { hasCrlf, mayBeFolded, withCrlf } from '../support/line-endings.ts';
import { sideOnDisk } from '../support/sides.ts';
import { sideInTree, sideOfFailure } from '../support/tree-sides.ts';
import type { Loss, Snapshot } from './provider.ts';

function lossOf(failure: GitFailure, gitDir: string): Loss {
  const side = sideOfFailure(failure, gitDir);
  if (failure.state !== 'missing') return side.state === 'unknown' ? side : { reason: 'unreadable' };
  const detail = 'Snapshots of this session are no longer in the repository. git gc removes them after two weeks.';
  return { reason: 'expired', problem: { code: 'missing-content', file: gitDir, detail } };
}

/** Git for Windows turns it on by default. */
function foldsLineEndings(store: Store, gitDir: string, cwd: string): boolean {
  return autocrlfOf(gitDir, dirname(store.root)) ?? rulesOf(cwd) === win32;
}

/** The snapshots in one workspace's own repository: commits that no ref points to. */
export class Stashes {
  private constructor(
    private readonly store: Store,
    private readonly cwd: string,
    private readonly repository: Repository,
    /** The top folder on this machine, and the workspace's path below it. */
    private readonly top: { root: string; prefix: string },
  ) {}

  static async open(store: Store, cwd: string): Promise<Stashes | Loss> {
    const folder = mapPath(store.pathMap, cwd);
    if (!isNativePath(folder)) return { reason: 'workspace-gone' };
    const opened = await openWorkTree(folder);
    if (opened.state === 'ok') return new Stashes(store, cwd, opened.value.repository, opened.value);
    if (opened.state === 'git-missing') return { reason: 'git-missing' };
    if (opened.state !== 'missing') {
      return { reason: 'unreadable', problem: { code: 'cannot-read', file: folder, detail: opened.detail } };
    }
    const detail = 'The repository that held the snapshots of this session is no longer here.';
    return { reason: 'workspace-gone', problem: { code: 'missing-content', file: folder, detail } };
  }

  /** The commit that was checked out when this snapshot was taken. */
  async headOf(commitId: string): Promise<string | undefined> {
    const commit = await this.repository.readCommit(commitId);
    return commit.state === 'ok' ? commit.value.parents[0] : undefined;
  }

  snapshot(id: string): Snapshot {
    const { repository, cwd, top } = this;
    return {
      differences: async (earlier) => {
        if (earlier?.provider === 'copy') return { reason: 'not-recorded' };
        const isSame = earlier?.id === id;
        const changes = await (isSame ? repository.readTree(id) : repository.changedPaths(earlier?.id ?? null, id));
        if (changes.state !== 'ok') return lossOf(changes, repository.gitDir);
        if (!Array.isArray(changes.value)) return [];
        return changes.value.map(({ path }) => resolveRecorded(cwd, posix.relative(`/${top.prefix}`, `/${path}`)));
      },
      side: (path) => this.side(id, path),
    };
  }

  close(): Promise<void> {
    return this.repository.close();
  }

  private async side(id: string, path: string): Promise<RecordedSide> {
    const rules = rulesOf(this.cwd);
    const relative = rules.relative(this.cwd, path);
    const inTree = posix.join(this.top.prefix, relative.replaceAll(rules.sep, '/'));
    if (rules.isAbsolute(relative) || inTree.split('/')[0] === '..') return unknown('not-recorded');
    const inWorkspace = () =>
      relative.startsWith('..')
        ? sideOnDisk(join(this.top.root, inTree)).side
        : liveSide(this.store, this.cwd, path).side;
    const side = await sideInTree(this.repository, id, inTree, inWorkspace);
    // A snapshot has only what was in git's index.
    if (side.state === 'absent') return { ...side, inferred: 'not-tracked-by-git' };
    if (side.state !== 'present' || side.link || side.inferred || !mayBeFolded(side.bytes)) return side;
    const now = inWorkspace();
    if (now.state === 'present' && Buffer.compare(now.bytes, side.bytes) === 0) return side;
    const isCrlfNow = now.state === 'present' && hasCrlf(now.bytes);
    if (foldsLineEndings(this.store, this.repository.gitDir, this.cwd)) {
      return { ...side, bytes: isCrlfNow ? withCrlf(side.bytes) : side.bytes, inferred: 'git-filters' };
    }
    return isCrlfNow ? { ...side, inferred: 'git-filters' } : side;
  }
}
