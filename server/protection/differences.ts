import { join, relative, sep } from 'node:path';
import ignore from 'ignore';
import { looksSensitive } from '../domain/sensitive-path.ts';
import { isInside } from '../files/obstacle.ts';
import type { TreeEntry } from '../git/objects.ts';
import { openRepository, type Repository } from '../git/repository.ts';
import { runGit } from '../git/run-git.ts';
import type { RecordedChange, RecordedSide, Span } from '../stores/store.ts';
import { linkSide } from '../stores/support/sides.ts';
import { sideOfFailure, withPairedModes } from '../stores/support/tree-sides.ts';
import { readRecord, readRules, type Snapshot, storeAt, type WorkspaceState, type WorkspaceStore } from './layout.ts';
import { pathsIn } from './private-git.ts';
import { readSnapshot } from './timeline.ts';
import { workspaceAt } from './workspaces.ts';

export interface Difference extends RecordedChange {
  /** When it was last written, where that is known. */
  writtenAtMs?: number;
}

/** What differs between the snapshots of turns. It keeps one git process for each workspace; close it when done. */
export class Differences {
  readonly #repositories = new Map<string, Repository>();

  constructor(private readonly dir: string) {}

  /** Throws where a snapshot cannot be read. */
  snapshotsOf({ workspaceId, snapshots: names }: Span): { first: Snapshot; last: Snapshot; later: Snapshot[] } {
    const snapshots = names.map((name) => readSnapshot(storeAt(this.dir, workspaceId), name));
    const [first, last] = [snapshots[0], snapshots.at(-1)];
    if (!first || !last) throw new Error('A snapshot is missing.');
    return { first, last, later: snapshots.slice(1).filter((snapshot) => snapshot !== undefined) };
  }

  /** Paths are absolute, as the agent spells them. */
  async *of(span: Span, wants: (path: string) => boolean = () => true): AsyncIterable<Difference> {
    const repository = await this.#open(span);
    const { first, last, later } = this.snapshotsOf(span);
    const compared = await repository.changedPaths(first.tree, last.tree);
    if (compared.state !== 'ok') throw new Error(compared.detail);
    const entries = new Map(compared.value.map((change) => [change.path, change]));
    const times = new Map(later.flatMap(({ written }) => Object.entries(written)));
    const reclassified = new Set(later.flatMap((snapshot) => snapshot.reclassified));
    const [skippedFirst, skippedLast] = [first, last].map(({ skipped }) => new Map(Object.entries(skipped)));
    const skipped = [...(skippedFirst?.keys() ?? []), ...(skippedLast?.keys() ?? [])];

    for (const name of new Set([...entries.keys(), ...skipped])) {
      const [path, writtenAtMs] = [join(first.folder, name), times.get(name)];
      const skips = [skippedFirst?.get(name), skippedLast?.get(name)];
      const isUntouched = reclassified.has(name)
        ? (writtenAtMs ?? 0) < first.doneAtMs
        : skips[0] && skips[0].stamp === skips[1]?.stamp;
      if (isUntouched || !wants(path)) continue;
      const sideOf = async (entry: TreeEntry | null | undefined, skip: (typeof skips)[0]): Promise<RecordedSide> => {
        if (skip) return { state: 'unknown', reason: skip.reason };
        if (!entry) return reclassified.has(name) ? { state: 'unknown', reason: 'not-recorded' } : { state: 'absent' };
        const blob = await repository.readBlob(entry.id);
        if (blob.state !== 'ok') return sideOfFailure(blob, repository.gitDir);
        if (entry.kind === 'link') return linkSide(blob.value);
        return { state: 'present', bytes: blob.value, ...(entry.mode & 0o100 && { mode: 0o755 }) };
      };
      const change = entries.get(name);
      const [before, after] = [await sideOf(change?.before, skips[0]), await sideOf(change?.after, skips[1])];
      yield { ...withPairedModes({ path, before, after }), writtenAtMs };
    }
  }

  /** Of files that the snapshots show no change in: those that they would have, and those that they ignore. */
  async sort(span: Span, paths: string[]): Promise<{ unchanged: string[]; ignored: string[] }> {
    const repository = await this.#open(span);
    const { first, last } = this.snapshotsOf(span);
    const names = new Map(
      paths
        .filter((path) => isInside(first.folder, path))
        .map((path) => [relative(first.folder, path).replaceAll(sep, '/'), path]),
    );
    const [present, absent]: [string[], string[]] = [[], []];
    for (const name of names.keys()) {
      const entry = await repository.entryAt(last.tree, name);
      if (entry.state === 'ok' && name !== '' && !Object.hasOwn(last.skipped, name))
        (entry.value ? present : absent).push(name);
    }
    const ignored = await this.#ignoredAmong(storeAt(this.dir, span.workspaceId), absent);
    const watched = ignored ? absent.filter((name) => !ignored.has(name) && !looksSensitive(name)) : [];
    const pathsOf = (some: Iterable<string>): string[] => [...some].flatMap((name) => names.get(name) ?? []);
    return { unchanged: pathsOf([...present, ...watched]), ignored: pathsOf(ignored ?? []) };
  }

  async close(): Promise<void> {
    await Promise.all([...this.#repositories.values()].map((repository) => repository.close()));
  }

  /** By the rules as they are now. Undefined where git cannot tell, as for a path through a link. */
  async #ignoredAmong({ gitDir, stateFile }: WorkspaceStore, names: string[]): Promise<Set<string> | undefined> {
    const path = names.length > 0 ? readRecord<WorkspaceState>(stateFile)?.path : undefined;
    if (!path) return undefined;
    const { top = path, include = [] } = workspaceAt(readRules(this.dir), path) ?? {};
    const input = names.map((name) => `./${name}\0`).join('');
    const run = await runGit({ gitDir, workTree: top, folder: path }, ['check-ignore', '--no-index', '-z', '--stdin'], {
      input,
    });
    if (run.state !== 'ok') return run.state === 'failed' && run.exitCode === 1 ? new Set() : undefined;
    const included = ignore().add(include);
    return new Set(
      pathsIn(run.stdout.toString())
        .map((name) => name.slice(2))
        .filter((name) => !included.ignores(name)),
    );
  }

  async #open({ workspaceId }: Span): Promise<Repository> {
    const known = this.#repositories.get(workspaceId);
    if (known) return known;
    const opened = await openRepository(storeAt(this.dir, workspaceId).gitDir);
    if (opened.state !== 'ok') throw new Error(opened.detail);
    this.#repositories.set(workspaceId, opened.value);
    return opened.value;
  }
}
