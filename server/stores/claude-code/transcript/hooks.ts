import { stripVTControlCharacters } from 'node:util';
import { shortCommand } from '../../../domain/effects/shorten.ts';
import { type Fields, fieldsOf, listOf, stringOf } from '../../support/json-fields.ts';

/** One of the user's hooks ran, at a point where hooks reformat files. */
export interface HookRun {
  type: 'hook';
  /** Empty where the row does not say. */
  commands: string[];
  isAfterTool: boolean;
  /** The row was written before the hook's work. */
  isStarting?: true;
}

const EVENT = /^(?:PostToolUse|Stop|SubagentStop)/;
/** How 1.0 words a hook's start and end. */
const WORDED = /^(?:Running )?((?:PostToolUse|Stop|SubagentStop)\b\S*)(?: \[(.*)\] \w)?/s;

function runOf(event: unknown, commands: unknown[]): HookRun | undefined {
  if (!EVENT.test(stringOf(event) ?? '')) return undefined;
  const texts = commands.filter((command) => typeof command === 'string');
  // Claude Code lists its own bookkeeping as a hook too, and Rewindow's writes nothing there.
  const own = texts
    .filter((command) => command !== 'callback' && !command.includes('protected/hook.cjs'))
    .map(shortCommand);
  if (texts.length > 0 && own.length === 0) return undefined;
  return { type: 'hook', commands: own, isAfterTool: String(event).startsWith('PostToolUse') };
}

/** Each generation of Claude Code records a hook in a row of another type. */
export function hookRunOf(row: Fields): HookRun | undefined {
  if (row.type === 'attachment') {
    const { hookEvent, command } = fieldsOf(row.attachment);
    return runOf(hookEvent, [command]);
  }
  if (row.type === 'progress') {
    const { hookEvent, command } = fieldsOf(row.data);
    const run = runOf(hookEvent, [command]);
    return run && { ...run, isStarting: true };
  }
  if (row.type !== 'system') return undefined;
  if (row.subtype === 'stop_hook_summary')
    return runOf(
      'Stop',
      listOf(row.hookInfos).map((info) => fieldsOf(info).command),
    );
  const [, event, command] = WORDED.exec(stripVTControlCharacters(stringOf(row.content) ?? '')) ?? [];
  return runOf(event, [command]);
}
