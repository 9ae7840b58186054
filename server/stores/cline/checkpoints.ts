import { posix } from 'node:path';
import { isNativePath, mapPath, relativeInside, resolveRecorded, rulesOf } from '../../domain/recorded-path.ts';
import { conversionOf } from '../../git/conversions.ts';
import type { GitRead } from '../../git/objects.ts';
import { openWorkTree, type Repository } from '../../git/repository.ts';
import { runGit } from '../../git/run-git.ts';
import type { RecordedSide, Store } from '../store.ts';
import { hasCrlf, mayBeFolded, withCrlf } from '../support/line-endings.ts';
import { isSameContent, workspaceSide } from '../support/sides.ts';
import { inferredSide, sideInTree, sideOfFailure } from '../support/tree-sides.ts';

/** Reads Cline's checkpoints from the project's own repository, which is opened when first asked. */
export class Checkpoints {
  readonly #store: Store;
  readonly #top: string;
  #opened: Promise<GitRead<{ repository: Repository; prefix: string }>> | undefined;

  constructor(store: Store, top: string) {
    this.#store = store;
    this.#top = top;
  }

  /** Absent also stands for a file that git ignores. Undefined for a path outside the project. */
  async sideAt(ref: string, path: string): Promise<RecordedSide | undefined> {
    const inside = relativeInside(this.#top, path);
    if (!inside) return undefined;
    const opened = await this.#open();
    if (opened.state === 'missing') return { state: 'unknown', reason: 'workspace-gone' };
    if (opened.state !== 'ok') return sideOfFailure(opened, this.#top);
    const { repository, prefix } = opened.value;
    const trees = await treesOf(repository, ref);
    if (trees.state !== 'ok') return sideOfFailure(trees, repository.gitDir);
    const now = workspaceSide(this.#store, path).side;
    for (const tree of trees.value) {
      const side = tree && (await sideInTree(repository, tree, prefix + inside, () => now));
      if (!side || side.state === 'absent') continue;
      if (side.state === 'unknown' || side.link || side.inferred || isSameContent(side, now)) return side;
      // An untracked file follows the attributes in the other tree, and `core.autocrlf` converts without any.
      const conversion = await conversionOf(repository, ref, prefix + inside);
      const mayConvert = conversion === 'line-endings' || rulesOf(path).sep === '\\';
      const isCrlfNow = now.state === 'present' && hasCrlf(now.bytes);
      const isFolded = mayBeFolded(side.bytes) && (isCrlfNow || (mayConvert && now.state !== 'present'));
      const bytes = isFolded && isCrlfNow && mayConvert ? withCrlf(side.bytes) : side.bytes;
      return inferredSide({ ...side, bytes }, isFolded || conversion === 'content' ? 'git-filters' : undefined);
    }
    return { state: 'absent' };
  }

  /** The files that may differ between two checkpoints, or with null all of one. Undefined where they cannot be read. */
  async differences(from: string | null, to: string): Promise<string[] | undefined> {
    const opened = await this.#open();
    if (opened.state !== 'ok') return undefined;
    const { repository, prefix } = opened.value;
    const [before, after] = [from ? await treesOf(repository, from) : undefined, await treesOf(repository, to)];
    if (after.state !== 'ok' || (before && before.state !== 'ok')) return undefined;
    const paths = new Set<string>();
    for (const [index, tree] of after.value.entries()) {
      const changes = await repository.changedPaths(before?.value[index] ?? null, tree);
      if (changes.state !== 'ok') return undefined;
      for (const { path, before, after } of changes.value)
        if (path.startsWith(prefix) && (before ?? after)?.kind !== 'submodule')
          paths.add(resolveRecorded(this.#top, posix.relative(prefix, path)));
    }
    return [...paths];
  }

  /** Whether the checkpoint holds uncommitted work on top of this commit. */
  async isStashOn(ref: string, commit: string): Promise<boolean> {
    const opened = await this.#open();
    const read = opened.state === 'ok' ? await opened.value.repository.readCommit(ref) : opened;
    return read.state === 'ok' && read.value.parents[0] === commit;
  }

  /** The files in the project now that git does not ignore. */
  async filesNow(): Promise<string[]> {
    if ((await this.#open()).state !== 'ok') return [];
    const folder = mapPath(this.#store.pathMap, this.#top);
    const run = await runGit({ folder }, ['ls-files', '-z', '--cached', '--others', '--exclude-standard']);
    const names = run.state === 'ok' ? run.stdout.toString().split('\0') : [];
    return names.flatMap((name) => (name ? resolveRecorded(this.#top, name) : []));
  }

  async close(): Promise<void> {
    const opened = await this.#opened;
    if (opened?.state === 'ok') await opened.value.repository.close();
  }

  #open() {
    const folder = mapPath(this.#store.pathMap, this.#top);
    this.#opened ??= isNativePath(folder) ? openWorkTree(folder) : Promise.resolve({ state: 'missing', detail: '' });
    return this.#opened;
  }
}

/** The untracked files, which a stash keeps in its third parent, and then the tracked ones. */
async function treesOf(repository: Repository, ref: string): Promise<GitRead<(string | null)[]>> {
  const commit = await repository.readCommit(ref);
  if (commit.state !== 'ok') return commit;
  // The project's own `HEAD` can have three parents too.
  const isStash = commit.value.message.includes('cline checkpoint session=');
  return { state: 'ok', value: [(isStash && commit.value.parents[2]) || null, ref] };
}
