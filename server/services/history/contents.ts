import { eq } from 'drizzle-orm';
import { LRUCache } from 'lru-cache';
import { RewindowError } from '../../../shared/errors.ts';
import type { FileChange, Side } from '../../../shared/model.ts';
import type { IndexDb } from '../../db/index-db.ts';
import { checkpoints, contentSources, resolutions, sessions } from '../../db/index-schema.ts';
import { shortHash } from '../../domain/ids.ts';
import { contentIdsOf } from '../../domain/sides.ts';
import type { RecordedSide } from '../../stores/store.ts';
import type { WorkerPool } from '../../workers/pool.ts';
import type { Sessions } from './sessions.ts';

interface TurnSource {
  checkpointId: string;
  path: string;
}

const SHA256_HEX = /^[0-9a-f]{64}$/;
const MAX_OFFERS = 100_000;

/** Finds the bytes of a content id wherever they are. Every read is checked against the id, which is their hash. */
export class Contents {
  private readonly onDisk = new LRUCache<string, string>({ max: MAX_OFFERS });
  private readonly inTurns = new LRUCache<string, TurnSource>({ max: MAX_OFFERS });
  private readonly made = new LRUCache<string, Uint8Array>({
    maxSize: 64 * 1024 * 1024,
    sizeCalculation: (bytes) => bytes.length + 1,
  });

  constructor(
    private readonly index: IndexDb,
    private readonly sessions: Sessions,
    private readonly pool: WorkerPool,
    private readonly vaultDir: string,
  ) {}

  async read(contentId: string): Promise<Uint8Array> {
    const tasks = this.pool.tasks('contents');
    if (SHA256_HEX.test(contentId)) {
      const file = this.onDisk.get(contentId);
      const bytes =
        this.made.get(contentId) ??
        (await tasks.readVault(this.vaultDir, contentId)) ??
        (file === undefined ? null : await tasks.readFromDisk(file, contentId)) ??
        (await this.readFromTurns(contentId));
      if (bytes) return bytes;
    }
    throw new RewindowError('content_unavailable', 'No copy with these bytes is left, in a store or in the vault.');
  }

  /** A side with its bytes, for work that needs them in a worker. */
  async load(side: Side): Promise<RecordedSide> {
    if (side.state === 'unknown') return side;
    if (side.state === 'absent') return { state: 'absent', inferred: side.reason };
    const bytes = await this.read(side.contentId);
    return { state: 'present', bytes, mode: side.mode ?? undefined, inferred: side.reason, encrypted: side.encrypted };
  }

  /** A change between any two sides, with its line counts. */
  async describePair(path: string, before: Side, after: Side, workspace: string | null): Promise<FileChange> {
    const change = { path, before: await this.load(before), after: await this.load(after) };
    return this.pool.tasks('contents').describePair(change, workspace);
  }

  /** Files as they are on disk now. Their content ids can be read for as long as the files stay so. */
  async describeOnDisk(files: string[]): Promise<Side[]> {
    const sides = await this.pool.tasks('contents').describeOnDisk(files);
    for (const [position, side] of sides.entries()) {
      if (side.state === 'present') this.onDisk.set(side.contentId, files[position]);
    }
    return sides;
  }

  /** Makes bytes that exist nowhere yet, such as a merge, readable for a while. */
  async offer(bytes: Uint8Array): Promise<Side> {
    const side = await this.pool.tasks('contents').describeBytes(bytes);
    if (side.state === 'present') this.made.set(side.contentId, bytes);
    return side;
  }

  /** For a resolved turn that the index could not take. */
  offerFromTurn(checkpointId: string, files: readonly FileChange[]): void {
    for (const file of files) {
      for (const contentId of contentIdsOf([file])) this.inTurns.set(contentId, { checkpointId, path: file.path });
    }
  }

  /** Resolves once the vault durably holds these bytes. */
  async copyToVault(contentId: string): Promise<void> {
    await this.pool.tasks('contents').writeVault(this.vaultDir, await this.read(contentId));
  }

  private async readFromTurns(contentId: string): Promise<Uint8Array | null> {
    for (const { checkpointId, path } of this.turnSources(contentId)) {
      const found = this.index
        .select({
          prompt: checkpoints.prompt,
          turn: checkpoints.turn,
          vaultOnly: checkpoints.vaultOnly,
          session: sessions,
        })
        .from(checkpoints)
        .innerJoin(sessions, eq(sessions.id, checkpoints.sessionId))
        .where(eq(checkpoints.id, checkpointId))
        .get();
      const store = found && this.sessions.storeOf(found.session);
      if (!store || found.vaultOnly || found.session.entry === null) continue;
      const source = { store, entryJson: found.session.entry, workspace: found.session.workspace };
      const turn = { prompt: found.prompt, turn: found.turn };
      const bytes = await this.pool.tasks('contents').readFromTurn(source, turn, path, contentId);
      if (bytes) return bytes;
    }
    return null;
  }

  private *turnSources(contentId: string): Iterable<TurnSource> {
    const offered = this.inTurns.get(contentId);
    if (offered) yield offered;
    const { checkpointKey } = contentSources;
    const keys = this.index
      .select({ checkpointKey })
      .from(contentSources)
      .where(eq(contentSources.shortHash, shortHash(contentId)))
      .all();
    for (const { checkpointKey: key } of keys) {
      const turn = this.index
        .select({ checkpointId: checkpoints.id, files: resolutions.files })
        .from(resolutions)
        .innerJoin(checkpoints, eq(checkpoints.key, resolutions.checkpointKey))
        .where(eq(resolutions.checkpointKey, key))
        .get();
      const file = turn?.files.find((change) => contentIdsOf([change]).includes(contentId));
      if (turn && file) yield { checkpointId: turn.checkpointId, path: file.path };
    }
  }
}
