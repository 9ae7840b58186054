import { randomUUID } from 'node:crypto';
import { chmodSync, existsSync, linkSync, mkdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { SnapshotWriter } from '../../git/snapshot-writer.ts';
import type { SessionScript, TurnScript } from '../builder.ts';
import { PLUGIN_DATA, turnId } from '../dsh/home.ts';
import { LogBuilder } from '../dsh/log-builder.ts';
import { filesBelow, sha1 } from '../dsh/store-files.ts';
import { setFileTime, turnOffAutocrlf, writeDated } from '../support/building.ts';
import type { Fields } from '../support/json-fields.ts';
import { DEFAULT_EXCLUDES, isExcluded, MANIFEST, workspaceKey } from './copies.ts';
import { tableFile } from './records.ts';

const CONFIG = {
  enabled: true,
  provider: 'auto',
  snapshotDir: '',
  maxSnapshots: 50,
  maxSnapshotBytes: 536_870_912,
  excludeGlobs: DEFAULT_EXCLUDES,
  autoCheckpoint: { enabled: true, intervalMinutes: 0 },
};

export interface RewindSetup {
  /** Left out, it is git where the workspace has a repository. */
  provider?: 'git' | 'copy';
  /** Paths that are not in git's index. */
  untracked?: Set<string>;
  config?: Fields & { snapshotDir?: string };
  forkOf?: RewindWriter;
}

/** Writes one session's log, records and snapshots step by step, as dsh-checkpoint-rewind does. */
export class RewindWriter {
  /** The `ref` of each record, oldest first. */
  readonly refs: string[] = [];
  private lastTurn: number;
  private lastState: string | undefined;
  private lastCopies = new Map<string, { hash: string; file: string }>();

  private constructor(
    readonly log: LogBuilder,
    private readonly setup: RewindSetup,
  ) {
    this.lastTurn = log.inheritedTurns;
  }

  static async start(home: string, script: SessionScript, setup: RewindSetup = {}): Promise<RewindWriter> {
    turnOffAutocrlf(home, script.atMs);
    return new RewindWriter(await (setup.forkOf?.log.fork(home, script) ?? LogBuilder.open(home, script)), setup);
  }

  get nativeId(): string {
    return this.log.id;
  }

  copyFolder(ref: string): string {
    const root = this.setup.config?.snapshotDir ?? join(this.log.root, PLUGIN_DATA.rewindCopies);
    return join(root, workspaceKey(this.log.script.workspace), ref);
  }

  /** `act` does what its commands would. A turn that does not complete has no closing step to capture that. */
  turn(script: TurnScript, { ending = 'completed', act = () => {} } = {}): string {
    const turn = ++this.lastTurn;
    this.log.startTurn(turn, script);
    this.capture(script.atMs, { step: 1 });
    this.log.act(turn, script);
    act();
    if (ending === 'completed') this.capture(script.atMs + 1, { step: 2 });
    this.log.endTurn(turn, script.atMs, ending);
    return turnId(this.nativeId, turn);
  }

  /** An automatic capture is dropped if nothing has changed since the last. */
  capture(atMs: number, fields: Fields = {}): void {
    const cwd = this.log.script.workspace;
    const { provider = existsSync(join(cwd, '.git')) ? 'git' : 'copy', config } = this.setup;
    const { state, save } = provider === 'git' ? this.stash(cwd, atMs) : this.copy(cwd, atMs);
    if (state === this.lastState && !fields.kind) return;
    this.lastState = state;
    const ref = save();
    const id = randomUUID();
    const record = {
      ...{ id, sessionId: this.nativeId, cwd, seq: this.log.seq, time: atMs, provider, kind: 'auto' },
      ...{ turn: this.lastTurn, step: 2, ref, tree: provider === 'git' ? state : null },
      config: { ...CONFIG, ...config },
      ...fields,
    };
    const file = tableFile(this.log.root);
    const checkpoints = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')).tables.checkpoints : {};
    const unit = { name: 'checkpoints', version: 2 };
    const table = { unit, global: null, tables: { checkpoints: { ...checkpoints, [id]: record } } };
    writeDated(file, JSON.stringify(table, null, 2), atMs);
    this.refs.push(ref);
  }

  private stash(cwd: string, atMs: number) {
    const git = new SnapshotWriter(join(cwd, '.git'), atMs, {
      ignores: (path) => Boolean(this.setup.untracked?.has(path)),
    });
    const tree = git.snapshot(cwd, atMs);
    const head = git.readRef() ?? git.commit({ tree, message: 'Start', atMs });
    git.setRef(head, atMs);
    return { state: tree, save: () => git.commit({ tree, parents: [head], message: 'WIP on main', atMs }) };
  }

  private copy(cwd: string, atMs: number) {
    const files = filesBelow(cwd, [], isExcluded).map((rel) => {
      const [bytes, { size, mtimeMs, mode }] = [readFileSync(join(cwd, rel)), statSync(join(cwd, rel))];
      return { bytes, hash: sha1(bytes) + mode, listed: { rel, size, mtimeMs, mode } };
    });
    const save = () => {
      const ref = randomUUID();
      const folder = this.copyFolder(ref);
      const earlier = this.lastCopies;
      this.lastCopies = new Map();
      for (const { bytes, hash, listed } of files) {
        const [file, last] = [join(folder, listed.rel), earlier.get(listed.rel)];
        mkdirSync(dirname(file), { recursive: true });
        if (last?.hash === hash && existsSync(last.file)) linkSync(last.file, file);
        else writeDated(file, bytes, atMs);
        chmodSync(file, listed.mode);
        this.lastCopies.set(listed.rel, { hash, file });
      }
      // Like the plugin, this writes through the link to a project's own manifest.
      const manifest = { id: ref, base: this.refs.at(-1) ?? null, files: files.map(({ listed }) => listed) };
      writeDated(join(folder, MANIFEST), JSON.stringify(manifest), atMs);
      setFileTime(folder, atMs);
      return ref;
    };
    return { state: files.map(({ listed, hash }) => listed.rel + hash).join(), save };
  }
}
