import type { Stats } from 'node:fs';
import { type CommandFinding, classifySource } from '../../domain/effects/classify.ts';
import type { Write } from '../../domain/effects/writes.ts';
import { relativeInside, resolveRecorded, rulesOf } from '../../domain/recorded-path.ts';

/** One part of a command line that writes, with absolute paths. `isSure` if the line's success proves its own. */
export type Part = { command: string; isSure: boolean } & (
  | Write
  /** It may write anything. `mentions` are its words, read as paths. */
  | { does: 'anything'; mentions: string[] }
);

/** Where a command ran. Without `stat`, names alone have to tell a file from a folder. */
export interface Site {
  workspace: string;
  folder: string;
  /** A hook that is run for this one file. */
  hookFor?: string;
  stat?(path: string): Stats | undefined;
  spell?(path: string): string;
}

const MOST_MENTIONS = 200;
const FILE_WORD = /[\p{L}\p{N}_@/.-]+/gu;

export const isAtOrBelow = (folder: string, path: string): boolean => relativeInside(folder, path) !== null;

/** Git's own folder is not among the project's files. */
export const isInProject = (workspace: string, path: string): boolean =>
  relativeInside(workspace, path)?.split('/').includes('.git') === false;

/** The files or folders that the part changes. */
export function endsOf(part: Part): string[] {
  if (part.does === 'anything') return [];
  return part.does === 'move' ? [part.from, part.path] : [part.path];
}

/** Whether the part is known to write the file, or some of the files around it. */
export function reaches(part: Part, path: string): boolean {
  if (part.does !== 'some') return part.does !== 'maybe' && endsOf(part).some((end) => isAtOrBelow(end, path));
  const inside = relativeInside(part.path, path);
  return inside !== null && (part.pattern?.test(inside) ?? true);
}

export const hasExtension = (path: string): boolean => rulesOf(path).extname(path) !== '';

function absolute({ folder, spell }: Site, path: string): string {
  const home = /^(?:\/(?:home|Users)\/[^/]+|\/root|[A-Z]:\\Users\\[^\\]+)/.exec(folder)?.[0] ?? '/~';
  const named = path.replace(/^~(?=\/|$)/, () => home);
  // Git Bash writes `C:\` as `/c/`.
  const resolved = resolveRecorded(
    folder,
    rulesOf(folder).sep === '/' ? named : named.replace(/^\/([a-z])\//i, '$1:/'),
  );
  return spell?.(resolved) ?? resolved;
}

/** `mv a b` names the new file, or a folder to put it in. The disk tells which, and failing that the names do. */
function targetOf({ stat }: Site, from: string, to: string, isFolder: boolean): { path: string; isSure: boolean } {
  const inside = resolveRecorded(to, rulesOf(from).basename(from));
  if (stat?.(inside) || (isFolder && hasExtension(from))) return { path: inside, isSure: true };
  const found = stat?.(to);
  if (found ? !found.isDirectory() : hasExtension(to)) return { path: to, isSure: true };
  return { path: hasExtension(from) ? inside : to, isSure: false };
}

function partOf(site: Site, write: Write, found: CommandFinding): Part {
  const { workspace, hookFor } = site;
  const path = absolute(site, write.path);
  const base = { command: found.command, isSure: found.isSure === true };
  const some = (folder: string): Part => ({
    ...base,
    does: 'some',
    path: isAtOrBelow(folder, workspace) ? workspace : folder,
  });
  if (write.does === 'some') {
    // A hook that is fed its file through a pipe or a variable is fed the one that was edited.
    if (write.isWide && hookFor) return { ...base, does: 'modify', path: hookFor };
    if (write.isWide && isAtOrBelow(workspace, path)) return { ...base, ...write, path: workspace };
    return path !== workspace && isAtOrBelow(path, workspace) ? some(path) : { ...base, ...write, path };
  }
  if ('from' in write) {
    const from = absolute(site, write.from);
    // Moving the whole project changes none of its files.
    if (write.does === 'move' && isAtOrBelow(from, workspace)) return { ...base, does: 'maybe', path: workspace };
    const target = targetOf(site, from, path, write.path.endsWith('/'));
    // A copy of `folder/.`, or one onto the project, mixes its files with those that are there.
    if (write.from.endsWith('/.') || isAtOrBelow(target.path, workspace)) return some(path);
    return { ...write, ...base, from, path: target.path, isSure: base.isSure && target.isSure };
  }
  const isLinking = found.label === 'ln';
  if (isLinking && path === workspace && site.stat?.(path)?.isSymbolicLink()) return { ...base, does: 'maybe', path };
  const stat = write.does === 'remove' || write.does === 'maybe' ? undefined : site.stat?.(path);
  // Writing to a link changes some other file.
  if (stat?.isSymbolicLink() && !isLinking) return some(workspace);
  const isFolder = stat?.isDirectory() ?? (write.does === 'modify' && !hasExtension(path));
  return isFolder && write.does !== 'set-mode' ? some(path) : { ...base, ...write, path };
}

/** A test or a linter does not change the files that it is given. Words with a dot are the likelier names. */
function mentionsIn({ topic, command }: CommandFinding, site: Site): string[] {
  const words = [...new Set(topic === 'check' ? [] : command.match(FILE_WORD))];
  return words
    .sort((a, b) => Number(b.includes('.')) - Number(a.includes('.')))
    .slice(0, MOST_MENTIONS)
    .map((word) => absolute(site, word))
    .filter((path) => !isAtOrBelow(path, site.workspace));
}

/** Empty for a command line that only reads. */
export function partsOf(command: string, site: Site): Part[] {
  return classifySource(command).flatMap((found): Part[] => {
    const writes = (found.writes ?? []).filter(({ does }) => does !== 'make-folder');
    const parts = writes.map((write) => partOf(site, write, found));
    if (found.isKnown) return parts;
    return [...parts, { does: 'anything', command: found.command, isSure: false, mentions: mentionsIn(found, site) }];
  });
}
