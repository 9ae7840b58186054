import { rmSync } from 'node:fs';
import { basename, join } from 'node:path';
import { quote } from 'shell-quote';
import { looksSensitive } from '../../domain/sensitive-path.ts';
import { SnapshotWriter } from '../../git/snapshot-writer.ts';
import type { SessionBuilder, SessionScript, StoreBuilder, TurnScript } from '../builder.ts';
import { writeDated } from '../support/building.ts';
import { hasCrlf, withCrlf } from '../support/line-endings.ts';
import { type FileWrite, keepingLf, readWrites, removalCommand, textOf } from '../support/scripted-writes.ts';
import { manifestFileIn, messagesFileIn, scratchNameOf } from './manifest.ts';

const STEP_MS = 100;

/** Undefined for a write that the editor cannot make: a deletion, bytes that are not text, a change of line endings. */
function editorInput({ file, before, after }: FileWrite): object | undefined {
  const [from, to] = [before && textOf(before), after && textOf(after)];
  if (!after || typeof to !== 'string' || from === undefined || from === '') return undefined;
  const isCrlf = before ? hasCrlf(before) : process.platform === 'win32' || hasCrlf(after);
  const fits = isCrlf ? withCrlf(after).equals(after) : !hasCrlf(after);
  return fits ? { path: file, old_text: from ?? undefined, new_text: to } : undefined;
}

async function startSession(home: string, { uuid, title, workspace, atMs }: SessionScript): Promise<SessionBuilder> {
  const nativeId = `${atMs}_${uuid.slice(0, 5)}`;
  const root = join(home, '.cline', 'data');
  const folder = join(root, 'sessions', nativeId);
  const git = new SnapshotWriter(join(workspace, '.git'), atMs, { ignores: looksSensitive });
  if (!git.readRef()) git.setRef(git.commit({ tree: git.snapshot(workspace, atMs), message: 'Start', atMs }), atMs);
  const messages: object[] = [];
  const history: object[] = [];
  let clockMs = atMs;

  function say(role: string, block: object): string {
    const id = `${uuid.slice(0, 24)}${String(messages.length).padStart(12, '0')}`;
    messages.push({ id, role, content: [block], ts: clockMs });
    clockMs += STEP_MS;
    return id;
  }

  function call(name: string, input: object, content: unknown, write?: FileWrite): void {
    const id = `call_${messages.length}`;
    say('assistant', { type: 'tool_use', id, name, input });
    if (write) writeDated(write.file, write.after, clockMs - STEP_MS / 2);
    say('user', { type: 'tool_result', tool_use_id: id, name, content });
  }

  const run = (command: string, write?: FileWrite) =>
    call('run_commands', { commands: [command] }, [{ query: command, result: '', success: true }], write);

  function takeCheckpoint(): void {
    const [runCount, head = ''] = [history.length + 1, git.readRef()];
    const tree = git.snapshot(workspace, clockMs);
    const index = git.commit({ tree, parents: [head], message: 'index on main', atMs: clockMs });
    const message = `On main: cline checkpoint session=${nativeId} run=${runCount}`;
    const ref = git.commit({ tree, parents: [head, index], message, atMs: clockMs });
    git.setRef(ref, clockMs, `refs/cline/checkpoints/${nativeId}/${runCount}`);
    history.push({ ref, createdAt: clockMs, runCount, kind: 'stash' });
    writeDated(join(root, 'checkpoint-scratch', scratchNameOf(workspace, nativeId), 'index'), `DIRC${ref}`, clockMs);
  }

  function save(): void {
    const metadata = { title, checkpoint: { latest: history.at(-1), history } };
    const manifest = { session_id: nativeId, status: 'completed', cwd: workspace, workspace_root: workspace, metadata };
    writeDated(messagesFileIn(folder), JSON.stringify({ version: 1, sessionId: nativeId, messages }, null, 2), clockMs);
    writeDated(manifestFileIn(folder), JSON.stringify({ version: 1, ...manifest }, null, 2), clockMs);
  }

  async function turn(script: TurnScript): Promise<string> {
    clockMs = script.atMs;
    const turnId = say('user', { type: 'text', text: `<user_input mode="act">${script.prompt}</user_input>` });
    takeCheckpoint();
    for (const command of script.commands ?? []) run(command);
    for (const write of readWrites(workspace, script).flatMap(keepingLf)) {
      const { file, path, before, after } = write;
      const input = editorInput(write);
      const result = before ? `Edited ${file}` : `File created successfully at: ${file}`;
      if (input) call('editor', input, JSON.stringify({ query: `edit:${file}`, result, success: true }), write);
      else run(after ? quote(['cp', `/tmp/${basename(path)}`, path]) : removalCommand(path), write);
    }
    say('assistant', { type: 'text', text: 'Done.' });
    save();
    return turnId;
  }

  save();
  // By hand, which leaves the scratch index. Cline's own command takes that too.
  return { nativeId, turn, delete: async () => rmSync(folder, { recursive: true }) };
}

export const clineBuilder: StoreBuilder = { source: 'cline', startSession };
