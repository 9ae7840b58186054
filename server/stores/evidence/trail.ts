import { relativeInside, resolveRecorded } from '../../domain/recorded-path.ts';
import type { RecordedSide } from '../store.ts';
import { inferredSide } from '../support/tree-sides.ts';
import { adding, appending, type Change, deleting, editing, patching, replacing, updating } from './changes.ts';
import { type Deed, deedsAbout, type Patched, type Run } from './deeds.ts';
import { fold, fromLog } from './file-text.ts';
import { wholeText } from './hunks.ts';
import { isAtOrBelow, type Part, reaches } from './parts.ts';
import { type KnownSide, showsAs, textIn } from './readings.ts';
import type { Copies, Edit } from './turn-log.ts';
import type { Span } from './workspace.ts';

/**
 * How far a write that left no record of its result is thought to reach this file:
 * `possible` for any unknown command, `likely` for one aimed at the files around it, `named` for one that names it.
 */
export type Odds = 'possible' | 'likely' | 'named';

export type Happening =
  | { type: 'copy'; side: KnownSide }
  /** `isLoose` text does not overrule a reading that nothing has disturbed. */
  | { type: 'text'; load(): string | undefined; isLoose?: boolean }
  | { type: 'change'; change: Change; isSure: boolean }
  | { type: 'touch'; odds: Odds }
  /** The file takes the content of another, or is moved to another. */
  | { type: 'arrive'; from: string; isSure: boolean; isMove: boolean; mayReplace: boolean }
  | { type: 'leave'; to: string; isSure: boolean };

/** What happened to one file in one turn. `at` orders the events of all the turn's files, and `part` is the command that names it. */
export type Event = Happening & Span & { at: number; deed: Deed; part?: Part };

const PARTS_PER_DEED = 100_000;
const INLINE_SCRIPT = /<<| -[ce] | --eval /;
const ABSENT: KnownSide = { state: 'absent' };

const touch = (odds: Odds): Happening[] => [{ type: 'touch', odds }];

function counterpart(from: string, to: string, path: string): string | undefined {
  const inside = relativeInside(from, path);
  return inside === null ? undefined : resolveRecorded(to, inside);
}

function byPart(part: Part, path: string): Happening[] {
  const { isSure } = part;
  // A script that spells out a file's name may well change it. A program that is given one may only run it.
  if (part.does === 'anything')
    return touch(part.mentions.includes(path) && INLINE_SCRIPT.test(part.command) ? 'likely' : 'possible');
  if ('from' in part) {
    const from = counterpart(part.path, part.from, path);
    if (from) return [{ type: 'arrive', from, isSure, isMove: part.does === 'move', mayReplace: part.mayReplace }];
    const to = part.does === 'move' && counterpart(part.from, part.path, path);
    return to ? [{ type: 'leave', to, isSure }] : [];
  }
  if (!isAtOrBelow(part.path, path)) return [];
  switch (part.does) {
    case 'remove':
      return [{ type: 'change', change: replacing(ABSENT), isSure }];
    case 'write':
    case 'append': {
      if (part.text === undefined) return touch('named');
      const bytes = Buffer.from(part.text);
      const change = part.does === 'write' ? replacing({ state: 'present', bytes }) : appending(bytes);
      return [{ type: 'change', change, isSure }];
    }
    case 'modify':
      return touch('named');
    case 'maybe':
      return touch('possible');
    default:
      return reaches(part, path) ? touch('likely') : [];
  }
}

function byPatch(patch: Patched, path: string): Happening[] {
  if (patch.does === 'move' && patch.from === path) return [{ type: 'leave', to: patch.path, isSure: true }];
  if (patch.path !== path) return [];
  const by = (change: Change): Happening[] => [{ type: 'change', change, isSure: true }];
  switch (patch.does) {
    case 'add':
      return by(adding(patch.load, patch.isNew));
    case 'delete':
      return by(deleting(patch.load));
    case 'update':
      return by(updating(patch.load));
    case 'move':
      return [{ type: 'arrive', from: patch.from, isSure: true, isMove: true, mayReplace: !patch.isNew }];
    case 'fail':
      return touch('likely');
  }
}

/** A command that failed may have done any part of its work, and one in the background may do it at any time. */
function byOutcome({ outcome }: Run, happenings: Happening[]): Happening[] {
  if (outcome === 'done') return happenings;
  if (outcome === 'ended') return happenings.map((each) => ('isSure' in each ? { ...each, isSure: false } : each));
  return happenings.flatMap((each) =>
    outcome === 'running' ? touch('possible') : each.type === 'touch' ? each : touch('named'),
  );
}

/** What the agent saw a command do to the file, around what the command line says. */
function withDiff(run: Run, path: string, events: Event[], stamp: (each: Happening, part: number) => Event): Event[] {
  const { diff } = run;
  if (!diff?.paths.includes(path)) {
    const isSpared = (event: Event) => diff?.isWhole && event.type === 'touch' && event.odds === 'likely';
    return events.map((event) => (isSpared(event) ? { ...event, odds: 'possible' } : event));
  }
  const { created, deleted, hunks = [] } = diff.load(path) ?? {};
  const isSpelledOut = events.some(({ type }) => type !== 'touch');
  if (!created && !deleted) {
    if (hunks.length > 0) return [stamp({ type: 'change', change: patching(hunks), isSure: true }, 0)];
    return isSpelledOut ? events : [stamp({ type: 'touch', odds: 'named' }, 0)];
  }
  // A file also comes into or leaves the diff when git begins or ceases to ignore it.
  const isIgnoring = diff.paths.some((each) => each.endsWith('.gitignore') && each !== path);
  const nothing: Happening = { type: 'copy', side: isIgnoring ? { ...ABSENT, inferred: 'from-log-text' } : ABSENT };
  const whole: Happening = { type: 'text', load: () => wholeText(hunks, created ? 'new' : 'old') };
  const middle = isSpelledOut ? events : [stamp({ type: 'touch', odds: 'named' }, 0)];
  return [stamp(created ? nothing : whole, -1), ...middle, stamp(created ? whole : nothing, run.parts.length)];
}

function eventsOf(deed: Deed, index: number, path: string): Event[] {
  const { fromMs, toMs } = deed;
  const stamp = (each: Happening, part: number): Event => ({
    ...each,
    fromMs,
    toMs,
    deed,
    at: index * PARTS_PER_DEED + part,
  });
  const all = (happenings: Happening[], part = 0) => happenings.map((each) => stamp(each, part));
  if (deed.type === 'command') {
    const events = deed.parts.flatMap((part, at) =>
      all(byOutcome(deed, byPart(part, path)), at).map((event) => ({ ...event, part })),
    );
    const { part } = events.find(isWrite) ?? {};
    return withDiff(deed, path, events, (each, at) => ({ ...stamp(each, at), part }));
  }
  if (deed.type === 'lost' || deed.type === 'tool')
    return all(touch('path' in deed && deed.path === path ? 'likely' : 'possible'));
  if (deed.type === 'patch') return all(byPatch(deed, path));
  if (deed.path !== path) return [];
  if (deed.type === 'notice') return all(touch('likely'));
  if (deed.type === 'read') return all([{ type: 'text', load: deed.load, isLoose: true }]);
  return all([{ type: 'change', change: editing(deed.load), isSure: true }]);
}

/** Whether the event says something of this very file. */
export const isTelling = (event: Event): boolean => event.type !== 'touch' || event.odds !== 'possible';

/** Whether it changed the file, or was meant to. */
export const isWrite = (event: Event): boolean => isTelling(event) && event.type !== 'text' && event.type !== 'copy';

/** A notice names no writer. It counts only after something that could be one, which a subagent's edit is not. */
function withoutStrayNotices(events: Event[]): Event[] {
  let hasWriter = false;
  return events.filter((event) => {
    if (event.deed.type === 'edit') hasWriter = !event.deed.bySubagent;
    else if (event.deed.type === 'notice') return hasWriter;
    else if (event.deed.type !== 'read') hasWriter = true;
    return true;
  });
}

/** A command that was still running after the file's last edit may have written it after that, too. */
function withOutlasting(events: Event[]): Event[] {
  const index = events.findLastIndex(({ deed }) => deed.type === 'edit' || deed.type === 'patch');
  const edit = events[index];
  const outlasting = edit && events.slice(0, index).findLast(({ type, toMs }) => type === 'touch' && toMs > edit.toMs);
  return outlasting
    ? events.toSpliced(index + 1, 0, { ...outlasting, type: 'touch', odds: 'possible', at: edit.at })
    : events;
}

/** When a copy was taken, by its text: before the edit, just after it, or at some other time. */
function timeOfCopy(copy: RecordedSide, edit: Edit | undefined): 'before' | 'after' | 'other' {
  const file = textIn(copy);
  if (!file || !edit) return 'before';
  if (edit.created) return file.text === '' && edit.apply(undefined)?.text !== '' ? 'before' : 'after';
  if (edit.original === undefined) return edit.isIn(fold(file.text)) ? 'after' : 'before';
  if (showsAs(copy, edit.original)) return 'before';
  const edited = edit.apply(fromLog(edit.original, file));
  return edited && showsAs(copy, edited.text) ? 'after' : 'other';
}

export function happeningsOf(deeds: Deed[], path: string): Event[] {
  const events = deedsAbout(deeds, path).flatMap(([index, deed]) => eventsOf(deed, index, path));
  return withOutlasting(withoutStrayNotices(events));
}

/** The file's events in order, with the agent's copies where their content shows that they belong. */
export function trailOf(deeds: Deed[], path: string, copies: Copies): { atPrompt?: RecordedSide; events: Event[] } {
  const events = happeningsOf(deeds, path);
  const { atPrompt, atFirstChange: side } = copies;
  const first = events.find(({ deed }) => deed.type === 'edit' && !deed.bySubagent);
  const edit = first?.deed.type === 'edit' && (side ?? atPrompt)?.state === 'present' ? first.deed.load() : undefined;
  if (side && side.state !== 'unknown') {
    // Some versions take a file's first copy just after its first edit, and some for a command that they can read.
    const time = first ? timeOfCopy(side, edit) : 'other';
    const command = events.find((event) => event.part && isWrite(event)) ?? (first ? undefined : events[0]);
    const next = time === 'other' ? command : first;
    if (next) events.splice(events.indexOf(next) + Number(time === 'after'), 0, { ...next, type: 'copy', side });
  }
  // The copy for a prompt is taken while the turn already runs.
  const isUndisturbed = atPrompt?.state === 'present' && first === events.find(({ type }) => type !== 'text');
  const hasRaced = isUndisturbed && edit?.original !== undefined && !showsAs(atPrompt, edit.original);
  return { atPrompt: hasRaced ? inferredSide(atPrompt, 'may-include-earlier-edits') : atPrompt, events };
}
