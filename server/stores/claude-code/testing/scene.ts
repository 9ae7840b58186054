import { randomUUID } from 'node:crypto';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { git } from '../../../testing/git-user.ts';
import type { IndexedSession, RecordedSide } from '../../store.ts';
import { setFileTime, writeDated } from '../../support/building.ts';
import { MINUTE_MS, START_MS, type StoreHome, storeHome, textOf } from '../../testing/store-home.ts';
import { claudeCode } from '../adapter.ts';
import { claudeCodeBuilder, stateOnDisk } from '../builder.ts';
import { backupFolder } from '../layout.ts';
import { TranscriptWriter, type WriterOptions } from '../transcript-writer.ts';

type Content = string | Uint8Array | null;

export const claudeHome = (files?: Record<string, string | Uint8Array>) =>
  storeHome(claudeCode, claudeCodeBuilder, files);

/** `"text"`, `"text" (why it is inferred)`, `absent` or `unknown (why)`. */
function describeSide(side: RecordedSide): string {
  const reason = side.state === 'unknown' ? side.reason : side.inferred;
  return `${side.state === 'present' ? JSON.stringify(textOf(side)) : side.state}${reason ? ` (${reason})` : ''}`;
}

/** One session, acted out row by row on a real workspace. */
export class Scene extends TranscriptWriter {
  readonly place: StoreHome;
  readonly id: string;
  readonly backups: string;

  constructor(place: StoreHome, options: Partial<WriterOptions> = {}) {
    const { cwd = place.workspace, sessionId = randomUUID() } = options;
    super({ root: place.store.root, sessionId, cwd, read: (key) => stateOnDisk(resolve(cwd, key)), ...options });
    this.place = place;
    this.id = sessionId;
    this.backups = backupFolder(place.store.root, sessionId);
    this.clockMs = START_MS;
  }

  pathOf(key: string): string {
    return resolve(this.options.cwd, key);
  }

  /** Changes the workspace and records nothing. */
  change(key: string, content: Content, atMs = this.clockMs): void {
    writeDated(this.pathOf(key), content, atMs);
  }

  override edit(key: string, oldString: string, newString: string, details = {}): void {
    super.edit(key, oldString, newString, details);
    this.change(
      key,
      readFileSync(this.pathOf(key), 'utf8').replace(oldString, () => newString),
      this.lastRowAtMs,
    );
  }

  override write(key: string, content: string): void {
    super.write(key, content);
    this.change(key, content, this.lastRowAtMs);
  }

  shell(command: string, changes: Record<string, Content> = {}, details = {}): void {
    this.bash(command, '', details);
    for (const [key, content] of Object.entries(changes)) this.change(key, content, this.lastRowAtMs);
  }

  /** Commits the workspace as it is, a few seconds after the last row. */
  commit(): this {
    this.clockMs += 5000;
    for (const args of [['init'], ['add', '-A'], ['commit', '-m', 'Work']])
      git(this.options.cwd, args, undefined, this.clockMs);
    return this;
  }

  /** A Read of the whole file. */
  read(key: string): void {
    const [filePath, content] = [this.pathOf(key), readFileSync(this.pathOf(key), 'utf8').replaceAll('\r\n', '\n')];
    const numLines = content.split('\n').length;
    const file = { filePath, content, numLines, startLine: 1, totalLines: numLines };
    this.result(this.call('Read', { file_path: filePath }), 'Text', { type: 'text', file });
  }

  notice(key: string): void {
    this.chain({ attachment: { type: 'edited_text_file', filename: this.pathOf(key) }, type: 'attachment' });
  }

  /** Returns the id of the prompt. */
  turn(prompt: string, act: () => void = () => {}): string {
    this.clockMs += MINUTE_MS;
    const id = this.prompt(prompt);
    act();
    this.endTurn();
    this.flush();
    return id;
  }

  /** Runs a subagent, whose rows go to a transcript of its own and whose edits start no tracking. */
  delegate(act: (agent: Scene) => void, logFolder = `${this.id}/subagents`): void {
    const agentId = this.hex(17);
    const callId = this.call('Agent', { prompt: 'Help' });
    const agent = new Scene(this.place, { ...this.options, sessionId: this.uuid() });
    Object.assign(agent, { file: join(this.file, '..', logFolder, `agent-${agentId}.jsonl`), track() {} });
    agent.clockMs = this.clockMs;
    act(agent);
    agent.flush();
    agent.rewrite((text) => text.replaceAll(agent.id, this.id));
    this.clockMs = agent.clockMs;
    this.result(callId, [{ type: 'text', text: 'Helped.' }], { status: 'completed', agentId });
  }

  /** Saves the transcript anew, and keeps its date. */
  rewrite(change: (text: string) => string | Uint8Array): void {
    const { mtimeMs } = statSync(this.file);
    writeFileSync(this.file, change(readFileSync(this.file, 'utf8')));
    setFileTime(this.file, mtimeMs);
  }

  /** A row for which `change` gives a list is replaced by the rows in it. */
  rewriteRows(change: (row: ReturnType<typeof JSON.parse>) => unknown): void {
    this.rewrite((text) => {
      const rows = text
        .trimEnd()
        .split('\n')
        .map((line) => JSON.parse(line));
      return `${rows
        .flatMap((row) => change(row) ?? row)
        .map((row) => JSON.stringify(row))
        .join('\n')}\n`;
    });
  }

  scan(previous?: IndexedSession): Promise<IndexedSession> {
    return this.place.scan(this.id, previous);
  }

  /** For each turn, its gaps as `reason: command`. */
  async gaps(): Promise<string[][]> {
    const indexed = await this.scan();
    const found = await Promise.all(indexed.scan.turns.map((_, index) => this.place.gaps(indexed, index)));
    return found.map((gaps) => gaps.map(({ reason, command }) => (command ? `${reason}: ${command}` : reason)));
  }

  /** For each turn, `before -> after` by path in the workspace. */
  async story(): Promise<Record<string, string>[]> {
    const indexed = await this.scan();
    const story: Record<string, string>[] = [];
    for (const turn of indexed.scan.turns) {
      const lines = (await this.place.changes(indexed, turn)).map(({ path, before, after, changedBy }) => [
        relative(this.options.cwd, path).replaceAll('\\', '/'),
        `${describeSide(before)} -> ${describeSide(after)}${changedBy === 'unknown' ? ' by anyone' : ''}`,
      ]);
      story.push(Object.fromEntries(lines));
    }
    return story;
  }
}

/** Three turns that take `a.txt` from `a0` to `a3`. */
export function threeTurns(options?: Partial<WriterOptions>, place = claudeHome({ 'a.txt': 'a0' })) {
  const scene = new Scene(place, options);
  const ids = [1, 2, 3].map((n) => scene.turn(`Turn ${n}`, () => scene.edit('a.txt', `a${n - 1}`, `a${n}`)));
  return { scene, place, ids };
}

export const THREE_TURNS = [1, 2, 3].map((n) => ({ 'a.txt': `"a${n - 1}" -> "a${n}"` }));
