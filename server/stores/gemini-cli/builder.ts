import { appendFileSync, existsSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { quote } from 'shell-quote';
import { SnapshotWriter } from '../../git/snapshot-writer.ts';
import type { SessionBuilder, SessionScript, StoreBuilder, TurnScript } from '../builder.ts';
import { setFileTime, writeDated } from '../support/building.ts';
import { hasCrlf, withCrlf } from '../support/line-endings.ts';
import { type FileWrite, keepingLf, readWrites, removalCommand, textOf } from '../support/scripted-writes.ts';
import { projectHashOf } from './projects.ts';

const STEP_MS = 1000;
const iso = (atMs: number): string => new Date(atMs).toISOString();
const readJsonOr = <Value>(file: string, fallback: Value): Value =>
  existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : fallback;

function register(root: string, workspace: string, atMs: number): string {
  const file = join(root, 'projects.json');
  const { projects } = readJsonOr<{ projects: Record<string, string> }>(file, { projects: {} });
  const stem =
    basename(workspace)
      .toLowerCase()
      .match(/[a-z0-9]+/g)
      ?.join('-') ?? 'project';
  const taken = Object.values(projects);
  const slug = projects[workspace] ?? (taken.includes(stem) ? `${stem}-${taken.length}` : stem);
  writeDated(file, JSON.stringify({ projects: { ...projects, [workspace]: slug } }, null, 2), atMs);
  for (const top of ['tmp', 'history']) writeDated(join(root, top, slug, '.project_root'), workspace, atMs);
  return slug;
}

/** Undefined for a write that the edit tools cannot make: a deletion, bytes that are not text, a change of line endings. */
function editCall({ file, before, after }: FileWrite): object | undefined {
  const [original, written] = [before ? textOf(before) : '', after ? textOf(after) : undefined];
  if (!after || original === undefined || written === undefined) return undefined;
  const isCrlf = before?.length ? hasCrlf(before) : process.platform === 'win32';
  if (isCrlf && !withCrlf(after).equals(after)) return undefined;
  const shown = { fileName: basename(file), filePath: file, isNewFile: before === null, diffStat: {} };
  if (!original || hasCrlf(after) !== isCrlf) {
    const resultDisplay = { ...shown, originalContent: original, newContent: written };
    return { name: 'write_file', args: { file_path: file, content: written }, resultDisplay };
  }
  const [from, to] = [original, written].map((text) => text.replaceAll('\r\n', '\n'));
  const resultDisplay = { ...shown, originalContent: from, newContent: to };
  return { name: 'replace', args: { file_path: file, old_string: from, new_string: to }, resultDisplay };
}

const shellCall = (command: string) => ({ name: 'run_shell_command', args: { command } });

class GeminiSession implements SessionBuilder {
  readonly nativeId: string;
  readonly #workspace: string;
  readonly #chatFile: string;
  readonly #logsFile: string;
  readonly #shadow: SnapshotWriter;
  readonly #writesByTurn: [string, FileWrite[]][] = [];
  #idCount = 0;
  #promptCount = 0;
  #clockMs: number;

  constructor(home: string, { uuid, title, workspace, atMs }: SessionScript) {
    const root = join(home, '.gemini');
    const slug = register(root, workspace, atMs);
    const name = `session-${iso(atMs).slice(0, 16).replace(':', '-')}-${uuid.slice(0, 8)}.jsonl`;
    this.nativeId = uuid;
    this.#workspace = workspace;
    this.#clockMs = atMs;
    this.#chatFile = join(root, 'tmp', slug, 'chats', name);
    this.#logsFile = join(root, 'tmp', slug, 'logs.json');
    this.#shadow = new SnapshotWriter(join(root, 'history', slug, '.git'), atMs);
    if (!this.#shadow.readRef())
      this.#commit(this.#shadow.writeObject('tree', Buffer.alloc(0), atMs), 'Initial commit');
    const settings = join(root, 'settings.json');
    if (!existsSync(settings))
      writeDated(settings, '{\n  "general": { "checkpointing": { "enabled": true } }\n}\n', atMs);
    writeDated(this.#chatFile, '', atMs);
    this.#append({ sessionId: uuid, projectHash: projectHashOf(workspace), startTime: iso(atMs), kind: 'main' });
    this.#message({ type: 'user', content: [{ text: '<session_context>\n</session_context>' }] });
    this.#append({ $set: { summary: title } });
  }

  async turn(script: TurnScript): Promise<string> {
    const { prompt, atMs, commands = [] } = script;
    const writes = readWrites(this.#workspace, script);
    this.#clockMs = atMs;
    const line = { sessionId: this.nativeId, messageId: this.#promptCount++, type: 'user', message: prompt };
    const lines = [...readJsonOr<object[]>(this.#logsFile, []), { ...line, timestamp: iso(atMs) }];
    writeDated(this.#logsFile, JSON.stringify(lines, null, 2), atMs);
    const turnId = this.#message({ type: 'user', content: [{ text: prompt }] });
    this.#step(commands.map(shellCall), []);

    const steps = writes.flatMap(keepingLf);
    const edits = steps.filter(editCall);
    const others = steps.filter((write) => !edits.includes(write));
    this.#step(
      edits.flatMap((write) => editCall(write) ?? []),
      edits,
      true,
    );
    const copy = (path: string) => quote(['cp', `/tmp/${basename(path)}`, path]);
    this.#step(
      others.map(({ path, after }) => shellCall(after ? copy(path) : removalCommand(path))),
      others,
    );
    this.#message({ type: 'gemini', content: 'Done.', model: 'gemini-2.5-pro' });
    this.#writesByTurn.push([turnId, writes]);
    return turnId;
  }

  async rewind(turnId: string): Promise<void> {
    const undone = this.#writesByTurn.splice(this.#writesByTurn.findIndex(([id]) => id === turnId)).reverse();
    for (const { file, before } of undone.flatMap(([, writes]) => writes)) writeDated(file, before, this.#clockMs);
    this.#append({ $rewindTo: turnId });
  }

  async delete(): Promise<void> {
    writeDated(this.#chatFile, null, this.#clockMs);
  }

  /** One message of the model with its calls. A snapshot is taken as the approval dialog of an edit appears. */
  #step(calls: object[], writes: FileWrite[], takesSnapshot = false): void {
    if (calls.length === 0) return;
    this.#clockMs += STEP_MS;
    const timestamp = iso(this.#clockMs);
    if (takesSnapshot) this.#commit(this.#shadow.snapshot(this.#workspace, this.#clockMs), 'Snapshot for replace');
    this.#clockMs += STEP_MS;
    for (const { file, after } of writes) writeDated(file, after, this.#clockMs);
    const finished = { status: 'success', timestamp: iso(this.#clockMs) };
    const toolCalls = calls.map((call, index) => ({ id: `call_${this.#idCount}_${index}`, ...call, ...finished }));
    this.#message({ timestamp, type: 'gemini', content: '', model: 'gemini-2.5-pro', toolCalls });
  }

  #commit(tree: string, message: string): void {
    const parents = [this.#shadow.readRef() ?? []].flat();
    this.#shadow.setRef(this.#shadow.commit({ tree, parents, message, atMs: this.#clockMs }), this.#clockMs);
  }

  #message(fields: object): string {
    const id = `${this.nativeId.slice(0, 24)}${String(this.#idCount++).padStart(12, '0')}`;
    this.#append({ id, timestamp: iso(this.#clockMs), ...fields }, { $set: { lastUpdated: iso(this.#clockMs) } });
    return id;
  }

  #append(...rows: object[]): void {
    appendFileSync(this.#chatFile, rows.map((row) => `${JSON.stringify(row)}\n`).join(''));
    setFileTime(this.#chatFile, this.#clockMs);
  }
}

export const geminiCliBuilder: StoreBuilder = {
  source: 'gemini-cli',
  startSession: async (home, script) => new GeminiSession(home, script),
};
