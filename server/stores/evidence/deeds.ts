import { type CommandFinding, classifySource } from '../../domain/effects/classify.ts';
import type { Write } from '../../domain/effects/writes.ts';
import { relativeInside, resolveRecorded, rulesOf } from '../../domain/recorded-path.ts';
import type { Store } from '../store.ts';
import { speller } from './spelling.ts';
import type { Action, Command, Outcome, TurnLog } from './turn-log.ts';
import { type Span, statOf } from './workspace.ts';

/** One part of a command line that writes, with absolute paths. */
export type Part = { command: string; isSure: boolean } & (
  | Write
  /** It may write anything. `mentions` are the words in it that look like files. */
  | { does: 'anything'; mentions: string[] }
);

export type Run = Omit<Command, 'outcome'> & Span & { parts: Part[]; outcome: Outcome };

/** A turn's action, with its commands taken apart. Commands that only read are no deeds. */
export type Deed = Exclude<Action, { type: 'command' }> | Run;

const MOST_MENTIONS = 200;
const FILE_WORD = /[\p{L}\p{N}_@/.-]+/gu;

export const isAtOrBelow = (folder: string, path: string): boolean => relativeInside(folder, path) !== null;

const hasExtension = (path: string): boolean => rulesOf(path).extname(path) !== '';

function absolute(folder: string, path: string): string {
  const home = /^(?:\/(?:home|Users)\/[^/]+|\/root|[A-Z]:\\Users\\[^\\]+)/.exec(folder)?.[0] ?? '/~';
  const spelled = path.replace(/^~(?=\/|$)/, () => home);
  // Git Bash writes `C:\` as `/c/`.
  return resolveRecorded(folder, rulesOf(folder).sep === '/' ? spelled : spelled.replace(/^\/([a-z])\//i, '$1:/'));
}

/** `mv a b` names the new file, or a folder to put it in. The disk tells which, and failing that the names do. */
function targetOf(store: Store, from: string, to: string, isFolder: boolean): { path: string; isSure: boolean } {
  const inside = resolveRecorded(to, rulesOf(from).basename(from));
  if (statOf(store, inside) || (isFolder && hasExtension(from))) return { path: inside, isSure: true };
  const stat = statOf(store, to);
  if (stat ? !stat.isDirectory() : hasExtension(to)) return { path: to, isSure: true };
  return { path: hasExtension(from) ? inside : to, isSure: false };
}

/** Where a command ran. */
interface Site {
  store: Store;
  workspace: string;
  hookFor: string | undefined;
  resolve(path: string): string;
}

function partOf({ store, workspace, hookFor, resolve }: Site, write: Write, found: CommandFinding): Part {
  const path = resolve(write.path);
  const base = { command: found.command, isSure: found.isSure === true };
  const some = (folder: string): Part => ({ ...base, does: 'some', path: folder });
  if (write.does === 'some') {
    // A hook that is fed its file through a pipe or a variable is fed the one that was edited.
    if (write.isWide && hookFor) return { ...base, does: 'modify', path: hookFor };
    const reachesAll = isAtOrBelow(path, workspace) || (write.isWide && isAtOrBelow(workspace, path));
    return { ...base, ...write, path: reachesAll ? workspace : path };
  }
  // Moving the whole project changes none of its files.
  if (write.does === 'move' && isAtOrBelow(resolve(write.from), workspace))
    return { ...base, does: 'maybe', path: workspace };
  if ('from' in write) {
    const from = resolve(write.from);
    const target = targetOf(store, from, path, write.path.endsWith('/'));
    return { ...write, ...base, from, path: target.path, isSure: base.isSure && target.isSure };
  }
  const stat = write.does === 'remove' ? undefined : statOf(store, path);
  // Writing to a link changes some other file.
  if (stat?.isSymbolicLink() && found.label !== 'ln') return some(workspace);
  const isFolder = stat?.isDirectory() ?? write.path.endsWith('/');
  if (write.does === 'modify' && isFolder) return some(isAtOrBelow(path, workspace) ? workspace : path);
  if (write.does === 'write' && isAtOrBelow(path, workspace)) return { ...base, does: 'maybe', path: workspace };
  return { ...base, ...write, path };
}

/** A script that spells out a file's name may well change it. A test or a linter that is given one does not. */
function mentionsIn({ topic, command }: CommandFinding, { resolve }: Site): string[] {
  const words = new Set(topic === 'check' ? [] : command.match(FILE_WORD));
  return [...words]
    .filter((word) => /.\.\w|\w\//.test(word))
    .slice(0, MOST_MENTIONS)
    .map(resolve);
}

function partsOf(command: string, site: Site): Part[] {
  return classifySource(command).flatMap((found): Part[] => {
    const writes = (found.writes ?? []).filter(({ does }) => does !== 'make-folder');
    const parts = writes.map((write) => partOf(site, write, found));
    if (found.isKnown) return parts;
    return [...parts, { does: 'anything', command: found.command, isSure: false, mentions: mentionsIn(found, site) }];
  });
}

export function deedsOf(store: Store, { actions, workspace }: TurnLog): Deed[] {
  const spell = speller(workspace);
  return actions().flatMap((action): Deed[] => {
    if (action.type !== 'command') return [action];
    const resolve = (path: string) => spell(absolute(action.folder, path));
    const parts = partsOf(action.command, { store, workspace, hookFor: action.hookFor, resolve });
    return parts.length > 0 || action.diff ? [{ ...action, parts, outcome: action.outcome() }] : [];
  });
}
