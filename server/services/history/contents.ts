import { eq } from 'drizzle-orm';
import { LRUCache } from 'lru-cache';
import { RewindowError } from '../../../shared/errors.ts';
import type { FileChange, Side } from '../../../shared/model.ts';
import type { IndexDb } from '../../db/index-db.ts';
import { contentSources } from '../../db/index-schema.ts';
import { ResolutionRows } from '../../db/resolution-rows.ts';
import { shortHash } from '../../domain/ids.ts';
import { contentIdsOf, isSmallText, sizeOf } from '../../domain/sides.ts';
import { allFilesOf, bySession, type ResolvedTurn, type Turn } from '../../domain/turn.ts';
import type { TreeEntry } from '../../git/objects.ts';
import type { VaultPlace } from '../../vault/objects.ts';
import type { Vault } from '../../vault/vault.ts';
import type { WorkerPool } from '../../workers/pool.ts';
import type { Found } from '../../workers/tasks/contents.ts';
import type { SideSource } from './sources.ts';
import type { Turns } from './turns.ts';

const SHA256_HEX = /^[0-9a-f]{64}$/;
const MAX_OFFERS = 100_000;
const BATCH_BYTES = 32 * 1024 * 1024;

type Pair = Pick<FileChange, 'before' | 'after'>;

interface ContentsParts {
  index: IndexDb;
  turns: Turns;
  sources: SideSource[];
  vault: Vault;
  pool: WorkerPool;
}

/** Finds the bytes of a content id wherever they are. Every read is checked against the id, which is their hash. */
export class Contents {
  private readonly onDisk = new LRUCache<string, string>({ max: MAX_OFFERS });
  private readonly inGit = new LRUCache<string, { gitDir: string; entry: TreeEntry }>({ max: MAX_OFFERS });
  private readonly inTurns = new LRUCache<string, { turnId: string; path: string }>({ max: MAX_OFFERS });
  private readonly made = new LRUCache<string, Uint8Array>({
    maxSize: 64 * 1024 * 1024,
    sizeCalculation: (bytes) => bytes.length + 1,
  });
  private readonly resolutions: ResolutionRows;

  constructor(private readonly parts: ContentsParts) {
    this.resolutions = new ResolutionRows(parts.index);
  }

  async read(contentId: string): Promise<Uint8Array> {
    const bytes = SHA256_HEX.test(contentId) && (await this.find(contentId));
    if (bytes) return bytes;
    throw new RewindowError('content_unavailable', 'No copy with these bytes is left, in a store or in the vault.');
  }

  /** Those of these contents that the turns still give, from one opening of each session. */
  async readFrom(turns: ResolvedTurn[], contentIds: Iterable<string>, copyTo?: VaultPlace): Promise<Found> {
    const left = new Set(contentIds);
    const found: Found = new Map();
    for (const [session, own] of bySession(turns)) {
      for (const source of this.parts.sources) {
        const hasWanted = (file: FileChange): boolean => contentIdsOf([file]).some((id) => left.has(id));
        const having = own.filter((turn) => allFilesOf(turn).some(hasWanted));
        if (having.length === 0) break;
        const paths = new Set(
          having.flatMap((turn) =>
            allFilesOf(turn)
              .filter(hasWanted)
              .map(({ path }) => path),
          ),
        );
        for (const [id, bytes] of (await source.fetch?.(session, having, { paths, contentIds: left, copyTo })) ?? []) {
          found.set(id, bytes);
          left.delete(id);
        }
      }
    }
    return found;
  }

  /** Resolves, with the ids of those that can no longer be had, once the vault durably holds the rest. */
  async copyToVault(place: VaultPlace, contentIds: string[], likelyIn: ResolvedTurn[]): Promise<Set<string>> {
    const tasks = this.parts.pool.tasks('vault');
    const missing = await tasks.missingObjects(place, contentIds);
    const copied = await this.readFrom(likelyIn, missing, place);
    const lost = new Set<string>();
    for (const contentId of missing.filter((id) => !copied.has(id))) {
      const bytes = await this.find(contentId);
      if (bytes) await tasks.writeObject(place, bytes);
      else lost.add(contentId);
    }
    return lost;
  }

  /** Those of these sides' contents that can still be had. `likelyIn` are read with one opening of each session. */
  async readAll(sides: Side[], likelyIn: ResolvedTurn[]): Promise<Map<string, Uint8Array>> {
    const wanted = new Set(sides.flatMap((side) => (side.state === 'present' ? side.contentId : [])));
    const found = (await this.readFrom(likelyIn, wanted)) as Map<string, Uint8Array>;
    const lacking = (): string[] => [...wanted].filter((id) => !found.has(id));
    const files = lacking().flatMap((id) => this.onDisk.get(id) ?? []);
    for (const [id, bytes] of files.length > 0 ? await this.tasks.readManyFromDisk(files) : []) found.set(id, bytes);
    const blobs = lacking().flatMap((id) => this.inGit.get(id) ?? []);
    for (const [id, bytes] of blobs.length > 0 ? await this.tasks.readManyFromGit(blobs) : []) found.set(id, bytes);
    for (const id of lacking()) {
      const bytes = await this.find(id);
      if (bytes) found.set(id, bytes);
    }
    return found;
  }

  /** Gives `use` the changes a batch at a time, with their bytes, and joins its answers. */
  async inBatches<Result>(
    changes: Pair[],
    likelyIn: ResolvedTurn[],
    use: (versions: Map<string, Uint8Array>, batch: Pair[]) => Promise<Result[]>,
    signal?: AbortSignal,
  ): Promise<Result[]> {
    const batches: Pair[][] = [];
    let room = 0;
    for (const { before, after } of changes) {
      if (room <= 0) {
        batches.push([]);
        room = BATCH_BYTES;
      }
      batches.at(-1)?.push({ before, after });
      room -= sizeOf(before) + sizeOf(after);
    }
    const results: Result[][] = [];
    for (const batch of batches) {
      signal?.throwIfAborted();
      results.push(
        await use(
          await this.readAll(
            batch.flatMap(({ before, after }) => [before, after]),
            likelyIn,
          ),
          batch,
        ),
      );
    }
    return results.flat();
  }

  /** Adds the line counts that are missing. A file that an agent is writing at this moment goes without. */
  async withLines<File extends FileChange>(
    files: File[],
    likelyIn: ResolvedTurn[],
    signal?: AbortSignal,
  ): Promise<File[]> {
    const uncounted = files.filter(({ lines, before, after }) => !lines && isSmallText(before) && isSmallText(after));
    const counts = await this.inBatches(uncounted, likelyIn, this.parts.pool.tasks('texts').countChanged, signal);
    const counted = new Map(uncounted.map((file, position) => [file, { ...file, lines: counts[position] ?? null }]));
    return files.map((file) => counted.get(file) ?? file);
  }

  /** Files as they are on disk now. Their content ids can be read for as long as the files stay so. */
  async describeOnDisk(files: string[]): Promise<Side[]> {
    const sides = await this.tasks.describeOnDisk(files);
    for (const [position, side] of sides.entries()) {
      if (side.state === 'present') this.onDisk.set(side.contentId, files[position]);
    }
    return sides;
  }

  /** Entries of a repository's trees, where null is absent. Their content ids can be read for a while. */
  async describeInGit(gitDir: string, entries: (TreeEntry | null)[]): Promise<Side[]> {
    const sides = await this.tasks.describeInGit(gitDir, entries);
    for (const [position, side] of sides.entries()) {
      const entry = entries[position];
      if (entry && side.state === 'present') this.inGit.set(side.contentId, { gitDir, entry });
    }
    return sides;
  }

  /** Makes bytes that exist nowhere yet, such as a merge, readable for a while. */
  async offer(bytes: Uint8Array): Promise<Side> {
    const side = await this.tasks.describeSide({ state: 'present', bytes });
    if (side.state === 'present') this.made.set(side.contentId, bytes);
    return side;
  }

  /** The index forgets a turn's contents when its agent adds to it, and cannot take them on a full disk. */
  offerFromTurn(turn: ResolvedTurn): void {
    for (const file of allFilesOf(turn)) {
      for (const contentId of contentIdsOf([file])) this.inTurns.set(contentId, { turnId: turn.id, path: file.path });
    }
  }

  private get tasks() {
    return this.parts.pool.tasks('contents');
  }

  private async find(contentId: string): Promise<Uint8Array | null> {
    const [file, blob] = [this.onDisk.get(contentId), this.inGit.get(contentId)];
    const near =
      this.made.get(contentId) ??
      (await this.parts.vault.read(contentId)) ??
      (file === undefined ? null : (await this.tasks.readManyFromDisk([file])).get(contentId)) ??
      (blob && (await this.tasks.readManyFromGit([blob])).get(contentId));
    if (near) return near;
    for (const { turn, path } of this.turnsWith(contentId)) {
      for (const source of this.parts.sources) {
        const wanted = { paths: new Set([path]), contentIds: new Set([contentId]) };
        const bytes = (await source.fetch?.(turn.session, [turn], wanted))?.get(contentId);
        if (bytes) return bytes;
      }
    }
    return null;
  }

  /** The resolved turns that have these bytes on a side. */
  *turnsWith(contentId: string): Iterable<{ turn: Turn; path: string }> {
    const { index, turns } = this.parts;
    const offered = this.inTurns.get(contentId);
    const offering = offered && turns.find(offered.turnId);
    if (offering) yield { turn: offering, path: offered.path };
    const rows = index
      .select()
      .from(contentSources)
      .where(eq(contentSources.shortHash, shortHash(contentId)))
      .all();
    for (const { checkpointKey } of rows) {
      const turn = turns.withKey(checkpointKey);
      const file = turn && this.resolutions.of(turn).files.find((change) => contentIdsOf([change]).includes(contentId));
      if (file) yield { turn, path: file.path };
    }
  }
}
