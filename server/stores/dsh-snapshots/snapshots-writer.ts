import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { SessionScript, TurnScript } from '../builder.ts';
import { PLUGIN_DATA, turnId } from '../dsh/home.ts';
import { LogBuilder } from '../dsh/log-builder.ts';
import { filesBelow, sha1 } from '../dsh/store-files.ts';
import { writeDated } from '../support/building.ts';
import type { Fields } from '../support/json-fields.ts';
import { isExcluded } from './chain.ts';
import { folderName, objectFile, pathsBelow } from './layout.ts';

const FULL_EVERY = 20;

/** Writes one session's log, records and objects step by step, as dsh-snapshot-manager does. */
export class SnapshotsWriter {
  readonly log: LogBuilder;
  readonly paths: ReturnType<typeof pathsBelow>;
  /** The record files, oldest first. */
  readonly files: string[] = [];
  private last: { id: string; hashes: Map<string, string> } | undefined;
  private lastTurn: number;

  private constructor(log: LogBuilder) {
    this.log = log;
    this.paths = pathsBelow(join(log.root, PLUGIN_DATA.snapshots));
    this.lastTurn = log.inheritedTurns;
  }

  static async start(home: string, script: SessionScript, forkOf?: SnapshotsWriter): Promise<SnapshotsWriter> {
    return new SnapshotsWriter(forkOf ? await forkOf.log.fork(home, script) : await LogBuilder.open(home, script));
  }

  get nativeId(): string {
    return this.log.id;
  }

  /** `fields` go into the record that the turn starts with. Returns the turn's native id. */
  turn(script: TurnScript, fields: Fields = {}): string {
    const turn = ++this.lastTurn;
    this.log.startTurn(turn, script);
    const label = script.prompt.replace(/\s+/g, ' ').trim();
    this.capture('start', script.atMs, {
      turn,
      label: label.length > 200 ? `${label.slice(0, 200)}…` : label,
      ...fields,
    });
    this.log.act(turn, script);
    this.log.endTurn(turn, script.atMs);
    const journal = join(this.paths.journal, `${folderName(this.nativeId)}.jsonl`);
    const lines = Object.keys(script.writes ?? {}).map((path) => `${path}\n`);
    writeDated(journal, (existsSync(journal) ? readFileSync(journal, 'utf8') : '') + lines.join(''), script.atMs);
    return turnId(this.nativeId, turn);
  }

  /** Takes a snapshot of the workspace, without what `fields` lists as not captured. Returns the record's id. */
  capture(phase: string, atMs: number, fields: Fields & { unknown?: Fields; ignoredDirs?: string[] } = {}): string {
    const cwd = this.log.script.workspace;
    const skipped = [...Object.keys(fields.unknown ?? {}), ...(fields.ignoredDirs ?? [])];
    const hashes = new Map<string, string>();
    for (const path of filesBelow(cwd, [], (below) => isExcluded(below) || skipped.includes(below))) {
      const bytes = readFileSync(join(cwd, path));
      const hash = sha1(bytes);
      const object = objectFile(this.paths.objects, hash);
      if (!existsSync(object)) writeDated(object, bytes, atMs);
      hashes.set(path, hash);
    }
    const base = this.files.length % FULL_EVERY === 0 ? undefined : this.last;
    const changes = [...new Set([...hashes.keys(), ...(base?.hashes.keys() ?? [])])]
      .filter((path) => hashes.get(path) !== base?.hashes.get(path))
      .map((path) => [path, hashes.get(path) ?? null]);
    const id = `${String(this.files.length).padStart(5, '0')}-${phase}-${Math.round(atMs).toString(36)}`;
    const record = {
      ...{ v: 2, id, sessionId: this.nativeId, phase, turn: null, seq: this.log.seq, at: atMs, cwd, label: null },
      ...{
        parent: this.last?.id ?? null,
        full: !base,
        changes: Object.fromEntries(changes),
        changeCount: changes.length,
      },
      window: { risk: [] },
      ...fields,
    };
    const file = join(this.paths.sessions, folderName(this.nativeId), `${id}.json`);
    writeDated(file, JSON.stringify(record), atMs);
    const sessions = readdirSync(this.paths.sessions).filter((name) => !name.startsWith('.'));
    writeDated(this.paths.manifest, JSON.stringify({ sessions }), atMs);
    this.files.push(file);
    this.last = { id, hashes };
    return id;
  }
}
