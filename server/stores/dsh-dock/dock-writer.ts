import { chmodSync, existsSync, lstatSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { SessionScript, TurnScript } from '../builder.ts';
import { turnId } from '../dsh/home.ts';
import { LogBuilder } from '../dsh/log-builder.ts';
import { sha1 } from '../dsh/store-files.ts';
import { writeDated } from '../support/building.ts';
import type { Fields } from '../support/json-fields.ts';
import { type BlobForm, removeBlob, writeBlob } from './blob-writer.ts';
import { dockPaths, recordFile, recordFolder } from './layout.ts';
import { markCleaned } from './record-writer.ts';
import { type DockEntry, type DockRecord, hashesOf, readRecordFolder, recordFolders } from './records.ts';

const MAX_FILE_BYTES = 4 * 1024 * 1024;

export interface DockTurn extends TurnScript {
  /** DSH's turn number. The next one if left out. */
  turn?: number;
  /** Permission bits to set after the writes, by path. */
  modes?: Record<string, number>;
  /** Paths that the workspace scan finds, rather than a file tool. Deleted ones if left out. */
  external?: string[];
  leaveOpen?: boolean;
  /** Saves a version 1 record, which has no copy of the later side. */
  v1?: boolean;
}

/** Writes one session's log, records and blobs step by step, as dsh-checkpoint-dock does. */
export class DockWriter {
  readonly log: LogBuilder;
  private readonly form: BlobForm;
  private readonly open = new Map<number, DockRecord>();
  private lastTurn = 0;

  private constructor(log: LogBuilder, form: BlobForm) {
    this.log = log;
    this.form = form;
  }

  static async start(home: string, script: SessionScript, form: BlobForm = {}, header?: Fields): Promise<DockWriter> {
    const log = await LogBuilder.open(home, script, header);
    mkdirSync(dockPaths(log.root).records, { recursive: true });
    return new DockWriter(log, form);
  }

  get nativeId(): string {
    return this.log.id;
  }

  recordFile(turn: number): string {
    return recordFile(this.log.root, this.nativeId, turn);
  }

  /** Seals older open records, copies each file, makes the changes, and seals. Returns the turn's native id. */
  turn(script: DockTurn): string {
    const { atMs, writes = {}, turn = this.lastTurn + 1 } = script;
    const cwd = this.log.script.workspace;
    this.lastTurn = turn;
    for (const crashed of [...this.open.keys()]) this.seal(crashed, atMs, { recovered: true, recoveredAt: atMs });
    this.log.startTurn(turn, script);
    const external = script.external ?? Object.keys(writes).filter((path) => writes[path] === null);
    const files = Object.keys(writes).flatMap((path) => this.capture(path, external.includes(path), atMs) ?? []);
    this.log.act(turn, script);
    for (const [path, mode] of Object.entries(script.modes ?? {})) chmodSync(join(cwd, path), mode);
    if (files.length > 0) {
      const prompt = script.prompt.replace(/\s+/g, ' ').trim().slice(0, 160);
      const identity = { version: 2, id: turnId(this.nativeId, turn), sessionId: this.nativeId, turn, cwd } as const;
      const record = { ...identity, time: atMs, prompt, status: 'open' as const, seq: 0, pinned: false, files };
      this.open.set(turn, record);
      this.save(record, atMs);
    }
    if (!script.leaveOpen) this.endTurn(turn, atMs, script.v1);
    return turnId(this.nativeId, turn);
  }

  /** Ends a turn that was left open. */
  endTurn(turn: number, atMs: number, v1 = false): void {
    this.seal(turn, atMs, {}, v1);
    this.log.endTurn(turn, atMs);
  }

  /** Sets fields of a record, such as `status` or `pinned`. */
  edit(turn: number, fields: Fields, atMs: number): void {
    this.save({ ...JSON.parse(readFileSync(this.recordFile(turn), 'utf8')), ...fields }, atMs);
  }

  dropBlob(content: string | Uint8Array): void {
    removeBlob(this.log.root, sha1(content));
  }

  /** The plugin's own retention. Any other record, cleaned or not, keeps its blobs. */
  clean(keep: number, atMs: number): void {
    const { root } = this.log;
    const { records } = readRecordFolder(recordFolder(root, this.nativeId));
    const going = records
      .slice(0, Math.max(0, records.length - keep))
      .filter(({ record }) => !record.pinned && record.status !== 'open' && !record.contentRemoved);
    const others = recordFolders(root, [])
      .flatMap((folder) => readRecordFolder(folder).records)
      .filter((other) => !going.some(({ file }) => file === other.file));
    const needed = new Set(others.flatMap(({ record }) => hashesOf(record)));
    for (const { file, record } of going) {
      writeDated(file, markCleaned(file, atMs).text, atMs);
      for (const hash of hashesOf(record)) if (!needed.has(hash)) removeBlob(root, hash);
    }
  }

  /** Null for what the plugin does not record: links, and files past its size limit. */
  private read(file: string): { bytes: Buffer; mode: number | null } | 'absent' | null {
    const stat = lstatSync(file, { throwIfNoEntry: false });
    if (!stat) return 'absent';
    if (!stat.isFile() || stat.size > MAX_FILE_BYTES) return null;
    return { bytes: readFileSync(file), mode: process.platform === 'win32' ? null : stat.mode & 0o777 };
  }

  private capture(display: string, external: boolean, atMs: number): (DockEntry & Fields) | null {
    const path = join(this.log.script.workspace, display);
    const before = this.read(path);
    if (before === null) return null;
    const existedBefore = before !== 'absent';
    return {
      path,
      display,
      existedBefore,
      beforeSha: existedBefore ? writeBlob(this.log.root, before.bytes, atMs, this.form) : null,
      beforeMode: existedBefore && !external ? before.mode : null,
      existedAfter: null,
      afterSha: null,
      renamedFrom: '',
      origin: external ? 'external' : 'tool',
    };
  }

  private seal(turn: number, atMs: number, fields: Fields, v1 = false): void {
    const record = this.open.get(turn);
    if (!record || !existsSync(this.recordFile(turn))) return;
    this.open.delete(turn);
    const files = record.files.flatMap((entry): DockEntry | [] => {
      const after = this.read(entry.path);
      if (after === null) return { ...entry, oversized: true };
      if (after === 'absent') return entry.existedBefore ? { ...entry, existedAfter: false } : [];
      const afterSha = sha1(after.bytes);
      if (afterSha === entry.beforeSha) return [];
      if (v1)
        return {
          ...entry,
          existedAfter: true,
          afterSha,
          beforeMode: undefined,
          origin: undefined,
          renamedFrom: undefined,
        };
      writeBlob(this.log.root, after.bytes, atMs, this.form);
      return { ...entry, existedAfter: true, afterSha, afterMode: after.mode, afterStored: true };
    });
    if (files.length === 0) writeDated(this.recordFile(turn), null, atMs);
    else this.save({ ...record, version: v1 ? 1 : 2, status: 'sealed', sealedAt: atMs, files, ...fields }, atMs);
  }

  private save(record: DockRecord, atMs: number): void {
    writeDated(this.recordFile(record.turn), JSON.stringify(record, null, 2), atMs);
  }
}
