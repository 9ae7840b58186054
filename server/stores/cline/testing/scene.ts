import { randomUUID } from 'node:crypto';
import { join } from 'node:path';
import { commitEverything, git } from '../../../testing/git-user.ts';
import { writeDated } from '../../support/building.ts';
import { sidesOf } from '../../testing/outcomes.ts';
import { START_MS, storeHome } from '../../testing/store-home.ts';
import { cline } from '../adapter.ts';
import { clineBuilder } from '../builder.ts';
import { manifestFileIn, messagesFileIn } from '../manifest.ts';

type Writes = Record<string, string | Uint8Array | null>;

/** A project with one commit, whose checkpoints are made by real git in the shape that Cline gives them. */
export function project(files: Record<string, string | Uint8Array>) {
  const place = storeHome(cline, clineBuilder, files);
  const { workspace } = place;
  commitEverything(workspace);
  const run = (...args: string[]) => git(workspace, args).trim();
  let clockMs = START_MS;
  const tick = () => (clockMs += 5001);
  const write = (writes: Writes) => {
    for (const [path, content] of Object.entries(writes)) writeDated(join(workspace, path), content, tick());
  };

  function checkpoint() {
    const hasWork = run('status', '--porcelain') !== '';
    if (!hasWork) return { ref: run('rev-parse', 'HEAD'), kind: 'commit', createdAt: tick() };
    run('stash', 'push', '--include-untracked', '-m', 'cline checkpoint session=x run=1');
    const ref = run('rev-parse', 'stash@{0}');
    run('stash', 'pop');
    return { ref, kind: 'stash', createdAt: tick() };
  }

  function session(metadata = {}, copied: { messages: object[]; history: object[] } = { messages: [], history: [] }) {
    const id = `${tick()}_abcde`;
    const folder = join(place.store.root, 'sessions', id);
    const [messages, history] = [[...copied.messages], [...copied.history]];
    const say = (role: string, block: object) =>
      messages.push({ id: randomUUID(), role, content: [block], ts: tick() });
    const self = {
      id,
      folder,
      messages,
      history,
      prompt(text = 'Go', { isCheckpointed = true } = {}) {
        say('user', { type: 'text', text: `<user_input mode="act">${text}</user_input>` });
        if (isCheckpointed) history.push(checkpoint());
        return self;
      },
      call(name: string, input: unknown, content: unknown, writes: Writes = {}) {
        const callId = randomUUID();
        say('assistant', { type: 'tool_use', id: callId, name, input });
        write(writes);
        say('user', { type: 'tool_result', tool_use_id: callId, content });
        return self;
      },
      edit: (input: object, result: string, writes: Writes) =>
        self.call('editor', input, JSON.stringify({ result, success: true }), writes),
      shell: (command: string, writes?: Writes) =>
        self.call('run_commands', { commands: [command] }, [{ result: '', success: true }], writes),
      save(manifest = {}, version = 1) {
        say('assistant', { type: 'text', text: 'Done.' });
        const own = { version: 1, cwd: workspace, metadata: { ...metadata, checkpoint: { history } }, ...manifest };
        writeDated(manifestFileIn(folder), JSON.stringify(own), clockMs);
        writeDated(messagesFileIn(folder), JSON.stringify({ version, messages }), clockMs);
        return self;
      },
      sides: (turnIndex = 0) => sidesOf(place, id, turnIndex),
    };
    return self;
  }

  return { place, run, write, session };
}
