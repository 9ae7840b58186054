import { isUtf8 } from 'node:buffer';
import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { compress } from '@bokuweb/zstd-wasm';
import { LRUCache } from 'lru-cache';
import type { SessionScript, StoreBuilder, TurnScript } from '../builder.ts';
import { setFileTime, writeDated } from '../support/building.ts';
import type { Fields } from '../support/json-fields.ts';
import { removalCommand } from '../support/scripted-writes.ts';
import { loadZstd } from '../support/zstd.ts';
import { sessionFolder } from './home.ts';

export type LogEvent = [type: string, data: Fields];

/** The logs that this process wrote last, so that several plugins' builders can record one session. */
const openLogs = new LRUCache<string, LogBuilder>({ max: 256 });

/** The events of one call and its result. */
export function toolEvents(
  callId: string,
  name: string,
  input: Fields,
  output = '',
  isError = false,
  meta?: Fields,
): LogEvent[] {
  const content = [{ type: 'tool-result', toolCallId: callId, content: [{ type: 'text', text: output }], isError }];
  return [
    ['tool/call', { callId, name, arguments: JSON.stringify(input) }],
    ['tool/result', { message: { source: { kind: 'tool', callId }, content }, meta }],
  ];
}

/** What `write` records of the text that it replaced, as one hunk. */
function diffsOf(path: string, old: Buffer | null, content: string | Uint8Array): Fields[] {
  if (!old || !isUtf8(old) || typeof content !== 'string') return [];
  const [oldText, newText] = [old.toString(), content].map((text) => text.replaceAll('\r\n', '\n').replace(/\n$/, ''));
  return [{ path, oldText: old.length > 0 ? oldText : null, newText }];
}

/** Writes a session's log as DSH does, one zstd frame to a batch, and makes its turns' changes in the workspace. */
export class LogBuilder {
  readonly root: string;
  readonly id: string;
  readonly file: string;
  readonly script: SessionScript;
  seq = 0;
  /** How many turns it copied from the session that it was forked from. */
  inheritedTurns = 0;
  private readonly history: { events: LogEvent[]; atMs: number }[] = [];
  private lastStarted = 0;
  private lastEnded = 0;
  /** What each turn replaced. */
  private readonly replaced = new Map<number, Map<string, Buffer | null>>();

  private constructor(home: string, script: SessionScript, id: string) {
    this.root = join(home, '.dsh');
    this.id = id;
    this.script = script;
    this.file = join(sessionFolder(this.root, script.workspace, id), 'session.jsonl.zstd');
  }

  /** Starts the log, or joins the one that another plugin's builder started. `header` adds to its first line. */
  static async open(home: string, script: SessionScript, header: Fields = {}): Promise<LogBuilder> {
    await loadZstd();
    const log = new LogBuilder(home, script, header.origin === 'subagent' ? script.uuid : `session-${script.uuid}`);
    if (existsSync(log.file)) {
      const started = openLogs.get(log.file);
      if (!started) throw new Error(`${log.file} was written by another builder.`);
      return started;
    }
    mkdirSync(dirname(log.file), { recursive: true });
    const first = { type: 'session', version: 0, id: log.id, createdAt: script.atMs, cwd: script.workspace };
    log.appendRows([{ ...first, delegationDepth: 0, ...header }], script.atMs);
    log.append([['session/title', { title: script.title, source: { kind: 'provider' } }]], script.atMs);
    openLogs.set(log.file, log);
    return log;
  }

  /** Starts a log with a copy of this one's events. */
  async fork(home: string, script: SessionScript): Promise<LogBuilder> {
    const fork = await LogBuilder.open(home, script, { parentSession: this.id, seedLength: this.seq });
    for (const { events, atMs } of this.history.slice(1)) fork.append(events, atMs);
    fork.append([['session/end-seed', {}]], script.atMs);
    fork.inheritedTurns = this.lastStarted;
    return fork;
  }

  append(events: LogEvent[], atMs: number): void {
    this.history.push({ events, atMs });
    this.appendRows(
      events.map(([type, data]) => ({ type, seq: this.seq++, time: atMs, data })),
      atMs,
    );
  }

  /** Opens a turn. If another plugin's builder has played it, the workspace goes back to how it was then. */
  startTurn(turn: number, { prompt, atMs }: TurnScript): void {
    for (const played of [...this.replaced.keys()].filter((other) => other >= turn).sort((a, b) => b - a)) {
      for (const [file, bytes] of this.replaced.get(played) ?? []) writeDated(file, bytes, atMs);
      this.replaced.delete(played);
    }
    if (turn <= this.lastStarted) return;
    const message = { content: [{ type: 'text', text: prompt }], source: { kind: 'user' }, role: 'user' };
    const events: LogEvent[] = [
      ['turn/start', { turn }],
      ['step/start', { turn, step: 1 }],
      ['user/message', message],
    ];
    this.append(events, atMs);
  }

  /** Runs the turn's tools, all in its first step. */
  act(turn: number, { commands = [], writes = {}, atMs }: TurnScript): void {
    const calls: [name: string, input: Fields, output?: string, isError?: boolean, meta?: Fields][] = commands.map(
      (command) => ['bash', { command }],
    );
    const replaced = new Map<string, Buffer | null>();
    for (const [path, content] of Object.entries(writes)) {
      const file = join(this.script.workspace, path);
      const old = existsSync(file) ? readFileSync(file) : null;
      replaced.set(file, old);
      writeDated(file, content, atMs);
      const input = { file_path: path, ...(typeof content === 'string' && { content }) };
      if (content === null) calls.push(['bash', { command: removalCommand(path) }]);
      else
        calls.push([
          'write',
          input,
          `<content>\n${old ? 'Updated' : 'Created'} file\n</content>`,
          false,
          { diffs: diffsOf(path, old, content) },
        ]);
    }
    this.replaced.set(turn, replaced);
    if (turn <= this.lastStarted) return;
    this.lastStarted = turn;
    const events = calls.flatMap((call, index) => toolEvents(`call_${turn}_${index}`, ...call));
    if (events.length > 0) this.append(events, atMs);
  }

  /** A turn that completes has a closing step, in which the model only answers. */
  endTurn(turn: number, atMs: number, reason = 'completed'): void {
    if (turn <= this.lastEnded) return;
    this.lastEnded = turn;
    const closing: LogEvent[] = reason === 'completed' ? [['step/start', { turn, step: 2 }]] : [];
    this.append([...closing, ['turn/end', { turn, reason: { kind: reason } }]], atMs);
  }

  /** Removes the session's folder. Its title stays in DSH's cache. */
  delete(): void {
    const record = { identity: { cwd: this.script.workspace }, rows: { title: { ver: 1, val: this.script.title } } };
    const cache = join(this.root, 'storages', 'session_projcache', 'sessions', `${this.id}.json`);
    writeDated(cache, JSON.stringify({ version: 7, record }), this.script.atMs);
    rmSync(dirname(this.file), { recursive: true, force: true });
  }

  private appendRows(rows: Fields[], atMs: number): void {
    appendFileSync(this.file, compress(Buffer.from(rows.map((row) => `${JSON.stringify(row)}\n`).join(''))));
    setFileTime(this.file, atMs);
    setFileTime(dirname(this.file), atMs);
  }
}

interface PluginWriter {
  log: LogBuilder;
  turn(script: TurnScript): string;
}

export function pluginBuilder(
  source: string,
  start: (home: string, script: SessionScript) => Promise<PluginWriter>,
): StoreBuilder {
  return {
    source,
    async startSession(home, script) {
      const writer = await start(home, script);
      return {
        nativeId: writer.log.id,
        turn: async (turn) => writer.turn(turn),
        delete: async () => writer.log.delete(),
      };
    },
  };
}
