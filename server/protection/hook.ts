import { readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { LIMITS } from '../../shared/limits.ts';
import { readRules } from './layout.ts';
import { placeOf } from './occasion.ts';

// What an agent runs at the start and end of a turn: `node <data folder>/protected/hook.cjs <source>`.
// It is built into one file that needs nothing else of Rewindow. It prints nothing, and always exits with 0.

async function run(): Promise<void> {
  const [, script = '', source = ''] = process.argv;
  const [dir, atMs] = [dirname(script), Math.floor(performance.timeOrigin)];
  const rules = readRules(dir);
  const protocol = rules.agents[source];
  const payload = JSON.parse(readFileSync(0, 'utf8'));
  const event = protocol?.events[payload.hook_event_name];
  if (!event || (event === 'start' && payload[protocol.promptField ?? ''] === '')) return;
  const tasks: { id?: string }[] | undefined = payload[protocol.backgroundField ?? ''];
  const background = tasks?.map((task) => String(task.id));
  const occasion = {
    atMs,
    event,
    source,
    sessionId: payload.session_id,
    cwd: payload.cwd,
    transcript: payload.transcript_path,
    background,
  };
  if (!placeOf(dir, rules, occasion)) return;
  const { record } = await import('./record.ts');
  await record(dir, rules, occasion, { deadlineMs: atMs + LIMITS.hookMs });
}

const leave = (): never => process.exit(0);
process.on('uncaughtException', leave);
// The work gives up by itself a second sooner, and says why.
setTimeout(leave, LIMITS.hookMs + 1000);
run().then(leave, leave);
