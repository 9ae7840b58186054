import { type Effect, lastingEffects } from '../../shared/effects.ts';
import { LIMITS } from '../../shared/limits.ts';

/** What a model that wakes up in an earlier conversation, or beside restored files, cannot know. */
export interface NoteFacts {
  /** False where only the files went back. */
  isNewSession: boolean;
  moved?: { from: string; to: string };
  /** Paths as shown, as are all below. */
  restored?: string[];
  /** Files that stay as later turns changed them. */
  ahead?: string[];
  unsure?: string[];
  effects: Effect[];
  /** The attempt that is left behind. */
  laterTurns?: { prompt: string; paths: string[] }[];
}

const NAMED_FILES = 20;
const NAMED_COMMANDS = 10;
const NAMED_TURNS = 20;
const QUOTED_CHARS = 160;

/** On one line, and unable to close a tag that an agent wraps the note in. */
const inert = (text: string): string => text.replace(/\s+/g, ' ').replaceAll('</', '<\\/').trim();

function quoted(text: string): string {
  const characters = [...inert(text)];
  return `"${characters.slice(0, QUOTED_CHARS).join('')}${characters.length > QUOTED_CHARS ? '…' : ''}"`;
}

function firstOf(items: string[], count: number): string[] {
  return items.length > count ? [...items.slice(0, count), `and ${items.length - count} more`] : items;
}

function sentence(start: string, paths: string[] = [], count = NAMED_FILES): string[] {
  return paths.length > 0 ? [`${start}: ${firstOf(paths.map(inert), count).join(', ')}.`] : [];
}

const list = (heading: string, items: string[], count: number): string[] =>
  items.length > 0 ? [heading, ...firstOf(items, count).map((item) => `- ${item}`)] : [];

export function noteForModel({ isNewSession, moved, restored, ahead, unsure, effects, laterTurns = [] }: NoteFacts) {
  const commands = lastingEffects(effects).flatMap(({ topic, command }) => (topic === 'shell-file' ? [] : command));
  const tried = laterTurns.map(({ prompt, paths }) => [quoted(prompt), ...sentence('Changed', paths, 5)].join(' '));
  const lines = [
    isNewSession
      ? 'The user has gone back to this point of the conversation.'
      : 'The user has restored files outside this conversation. Read them again before you edit them.',
    ...(moved
      ? [
          `The project is now in ${inert(moved.to)}, as it was at this point, without ignored files such as installed packages.`,
          `Work only there. Paths above that begin with ${inert(moved.from)} belong to another attempt.`,
        ]
      : []),
    ...sentence(isNewSession ? 'These files were put back as they were here' : 'Restored', restored),
    ...sentence('The files did not go back, so read these again before you edit them', ahead),
    ...sentence('These may not be as they were', unsure),
    ...list('These commands ran and were not undone:', [...new Set(commands)].map(quoted), NAMED_COMMANDS),
    ...list('The attempt that was left behind went on with these prompts:', tried, NAMED_TURNS),
  ];
  return lines.join('\n').slice(0, LIMITS.noteChars);
}
