import { spawn } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from 'vitest';
import { actions } from '../../services/operations/testing/scene.ts';
import { restoring } from '../../services/restore/testing/restoring.ts';
import { stateOnDisk } from '../../stores/claude-code/builder.ts';
import { TranscriptWriter } from '../../stores/claude-code/transcript-writer.ts';
import { setFileTime } from '../../stores/support/building.ts';
import { START_MS } from '../../stores/testing/store-home.ts';
import { environmentOf } from '../../testing/environment.ts';
import { commitEverything, putFile } from '../../testing/git-user.ts';
import { testHome } from '../../testing/running-app.ts';

type Files = Record<string, string | Uint8Array | null>;

/** A protected project, and Claude Code sessions that run the installed command as the agent does, in real time. */
export async function hookedDay(
  files: Record<string, string | Uint8Array>,
  { git = true, include = undefined as string[] | undefined } = {},
) {
  const place = testHome();
  // Not through `writeDated`: the hook needs these files' real births.
  for (const [name, content] of Object.entries(files)) {
    putFile(place.workspace, name, content);
    for (const path of [join(place.workspace, name), dirname(join(place.workspace, name))]) setFileTime(path, START_MS);
  }
  if (git) commitEverything(place.workspace);
  const settingsFile = join(place.home, '.claude', 'settings.json');
  putFile(place.home, '.claude/settings.json', '{}\n');
  const app = await restoring(place);
  const protecting = await actions(app).run({ kind: 'protect', folders: [place.workspace], include });
  const { command } = JSON.parse(readFileSync(settingsFile, 'utf8')).hooks.Stop[0].hooks[0];

  function put(changes: Files, folder = place.workspace) {
    for (const [name, content] of Object.entries(changes)) {
      if (content === null) rmSync(join(folder, name), { recursive: true });
      else putFile(folder, name, content);
    }
  }

  function session(title = 'Work', cwd = place.workspace) {
    const sessionId = randomUUID();
    const writer = new TranscriptWriter({
      root: join(place.home, '.claude'),
      sessionId,
      cwd,
      read: (key) => stateOnDisk(join(cwd, key)),
    });
    writer.row({ type: 'custom-title', customTitle: title, sessionId });
    /** The fields are those that Claude Code 2.1.358 sends. */
    function spawnHook(event: string, fields = {}) {
      const child = spawn('sh', ['-c', command], {
        cwd,
        detached: true,
        env: { ...environmentOf(place.home), GIT_DIR: '/nowhere' },
      });
      const common = {
        session_id: sessionId,
        transcript_path: writer.file,
        cwd,
        permission_mode: 'acceptEdits',
        prompt_id: randomUUID(),
      };
      child.stdin.on('error', () => {}).end(JSON.stringify({ ...common, hook_event_name: event, ...fields }));
      return child;
    }
    async function hook(event: string, fields = {}) {
      const child = spawnHook(event, fields);
      expect(await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')])).toEqual([
        '',
        '',
        [0, null],
      ]);
    }
    /** The writer's clock runs ahead with each row, so the real one is let catch up. */
    async function logged(write: () => void) {
      writer.clockMs = Date.now() + 20;
      write();
      await sleep(Math.max(0, writer.clockMs - Date.now()) + 20);
      writer.flush();
    }
    const agent = {
      writer,
      hook,
      spawnHook,
      prompt: (prompt = 'Go on') => logged(() => writer.prompt(prompt)),
      async start(prompt = 'Go on') {
        await hook('UserPromptSubmit', { prompt });
        await agent.prompt(prompt);
      },
      write: (name: string, content: string) =>
        logged(() => [writer.write(name, content), put({ [name]: content }, cwd)]),
      shell: (line: string, changes: Files | (() => void) = {}) =>
        logged(() => [typeof changes === 'function' ? changes() : put(changes, cwd), writer.bash(line)]),
      stopHookRan: (commands: string[]) =>
        logged(() =>
          writer.chain({
            type: 'system',
            subtype: 'stop_hook_summary',
            hookInfos: commands.map((each) => ({ command: each })),
          }),
        ),
      rest: () => logged(() => writer.endTurn()),
      async end(tasks: string[] = []) {
        await agent.rest();
        await hook('Stop', {
          stop_hook_active: false,
          background_tasks: tasks.map((id) => ({ id, type: 'shell', status: 'running' })),
        });
      },
      async shellTurn(changes: Files | (() => void), line = './script') {
        await agent.start();
        await agent.shell(line, changes);
        await agent.end();
      },
    };
    return agent;
  }

  /** Each file of a turn as `before after whose`, with the reason where a side is not exact. */
  async function changesOf(number: number, title = 'Work') {
    await app.services.indexer.refresh();
    const turn = await app.services.checkpoints.detail(await app.idOf(number, title));
    const shown = async (side) => (side.reason ? `(${side.reason})` : ((await app.text(side)) ?? '-'));
    const rows = turn.files.map(async ({ displayPath, before, after, changedBy = 'tool' }) => [
      displayPath,
      `${await shown(before)} ${await shown(after)} ${changedBy}`,
    ]);
    return Object.fromEntries(await Promise.all(rows));
  }

  return { ...place, app, put, session, changesOf, settingsFile, protecting, command };
}
