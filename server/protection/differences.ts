import { join, relative, sep } from 'node:path';
import { looksSensitive } from '../domain/sensitive-path.ts';
import { isInside } from '../files/obstacle.ts';
import type { TreeEntry } from '../git/objects.ts';
import { openRepository, type Repository } from '../git/repository.ts';
import type { RecordedChange, RecordedSide, Span } from '../stores/store.ts';
import { linkSide } from '../stores/support/sides.ts';
import { sideOfFailure, withPairedModes } from '../stores/support/tree-sides.ts';
import { ignoredAmong } from './files.ts';
import { hiddenFiles } from './hidden-files.ts';
import { readRecord, readRules, type Snapshot, storeAt, type WorkspaceState } from './layout.ts';
import { readSnapshot } from './timeline.ts';
import { workspaceAt } from './workspaces.ts';

export interface Difference extends RecordedChange {
  /** When it was last written, where that is known. */
  writtenAtMs?: number;
}

/** A file may be called `constructor`. */
const ownValue = <Value>(byName: Record<string, Value>, name: string): Value | undefined =>
  Object.hasOwn(byName, name) ? byName[name] : undefined;

async function sideOf(
  repository: Repository,
  { skipped, modes }: Snapshot,
  name: string,
  entry: TreeEntry | null | undefined,
  isHidden: boolean,
): Promise<RecordedSide> {
  const skip = ownValue(skipped, name);
  if (skip) return { state: 'unknown', reason: skip.reason };
  if (!entry) return isHidden ? { state: 'unknown', reason: 'not-recorded' } : { state: 'absent' };
  const blob = await repository.readBlob(entry.id);
  if (blob.state !== 'ok') return sideOfFailure(blob, repository.gitDir);
  if (entry.kind === 'link') return linkSide(blob.value);
  const mode = ownValue(modes, name) ?? (entry.mode & 0o100 ? 0o755 : undefined);
  return { state: 'present', bytes: blob.value, ...(mode !== undefined && { mode }) };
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
    const late = this.#writtenByLateHook(span);
    yield* this.#between(span, (name, path) => !late.has(name) && wants(path));
    const snapshots = [...span.snapshots, ...(span.lateHook?.snapshots ?? [])];
    if (late.size > 0) yield* this.#between({ ...span, snapshots }, (name, path) => late.has(name) && wants(path));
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
    const { gitDir, stateFile } = storeAt(this.dir, span.workspaceId);
    const path = readRecord<WorkspaceState>(stateFile)?.path ?? first.folder;
    const workspace = workspaceAt(readRules(this.dir), path) ?? { path, top: path, include: last.include };
    const ignored = await ignoredAmong(gitDir, workspace, absent);
    const watched = ignored ? absent.filter((name) => !ignored.has(name) && !looksSensitive(name)) : [];
    const pathsOf = (some: Iterable<string>): string[] => [...some].flatMap((name) => names.get(name) ?? []);
    return { unchanged: pathsOf([...present, ...watched]), ignored: pathsOf(ignored ?? []) };
  }

  async close(): Promise<void> {
    await Promise.all([...this.#repositories.values()].map((repository) => repository.close()));
  }

  /** What another of the user's hooks, such as a formatter, wrote while ours had already run. */
  #writtenByLateHook({ workspaceId, lateHook }: Span): Set<string> {
    const later = lateHook?.snapshots.map((name) => readSnapshot(storeAt(this.dir, workspaceId), name)) ?? [];
    const times = new Map(later.flatMap((snapshot) => Object.entries(snapshot?.written ?? {})));
    return new Set([...times].flatMap(([name, atMs]) => (atMs <= (lateHook?.endedAtMs ?? 0) ? name : [])));
  }

  async *#between(span: Span, wants: (name: string, path: string) => boolean): AsyncIterable<Difference> {
    const repository = await this.#open(span);
    const { first, last, later } = this.snapshotsOf(span);
    const compared = await repository.changedPaths(first.tree, last.tree);
    if (compared.state !== 'ok') throw new Error(compared.detail);
    const entries = new Map(compared.value.map((change) => [change.path, change]));
    const times = new Map(later.flatMap(({ written }) => Object.entries(written)));
    const dropped = new Set(later.flatMap((snapshot) => snapshot.dropped));
    const { unseen, arrived, movedIn } = await hiddenFiles(repository, first, later, compared.value);

    for (const name of new Set([...entries.keys(), ...Object.keys(first.skipped), ...Object.keys(last.skipped)])) {
      const [path, writtenAtMs, change] = [
        join(first.folder, name),
        times.get(name) ?? last.goneAtMs,
        entries.get(name),
      ];
      const [skippedFirst, skippedLast] = [first, last].map(({ skipped }) => ownValue(skipped, name));
      const onlyRulesChanged =
        (dropped.has(name) || (unseen.has(name) && arrived.has(name))) && (writtenAtMs ?? 0) < first.doneAtMs;
      if (onlyRulesChanged || (skippedFirst && skippedFirst.stamp === skippedLast?.stamp) || !wants(name, path))
        continue;
      const before = await sideOf(repository, first, name, change?.before, unseen.has(name) || movedIn.has(name));
      const after = await sideOf(repository, last, name, change?.after, dropped.has(name));
      yield { ...withPairedModes({ path, before, after }), writtenAtMs };
    }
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
