import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { entryAt, nearestExisting } from '../files/obstacle.ts';
import { usersIgnores } from '../git/ignores.ts';
import { runGit } from '../git/run-git.ts';

export interface Span {
  startedAtMs: number;
  endedAtMs: number;
}

export interface Trace {
  path: string;
  /** When it was written or, for one that is missing, when its folder last changed. */
  atMs: number;
  missing: boolean;
}

/** Without git to say what is ignored: installed packages and caches, which every test run touches. */
const GENERATED = /^(?:\.git|\.hg|\.svn|node_modules|__pycache__|\.venv|venv|\.\w+_cache|\.cache|\.DS_Store)$/;
/** A disk that keeps whole seconds may round by two. */
const ROUNDING_MS = 2000;

function filesBelow(folder: string): string[] {
  try {
    return readdirSync(folder, { withFileTypes: true }).flatMap((entry) => {
      if (GENERATED.test(entry.name)) return [];
      return entry.isDirectory() ? filesBelow(join(folder, entry.name)) : join(folder, entry.name);
    });
  } catch {
    // What we may not list, the agent could hardly write.
    return [];
  }
}

/** The files that git does not ignore, with those that it tracks and that are gone. */
export async function projectFiles(folder: string): Promise<string[]> {
  const variables = await usersIgnores();
  const list = (...more: string[]) =>
    runGit({ folder }, ['ls-files', '-z', '--cached', '--others', '--exclude-standard', ...more], { variables });
  const withHead = await list('--with-tree=HEAD');
  const listed = withHead.state === 'ok' ? withHead : await list();
  const names = listed.state === 'ok' ? listed.stdout.toString().split('\0').filter(Boolean) : [];
  if (names.length === 0) return filesBelow(folder);
  const files = [];
  for (const path of names.map((name) => join(folder, name.replace(/\/$/, '')))) {
    const marker = entryAt(path)?.isDirectory() && entryAt(join(path, '.git'));
    // A submodule or a repository inside this one belongs to the project. Another worktree is a project of its own.
    if (!marker) files.push(path);
    else if (!marker.isFile() || !/[\\/]worktrees[\\/][^\\/]+$/.test(readFileSync(join(path, '.git'), 'utf8')))
      files.push(await projectFiles(path));
  }
  return files.flat();
}

/** The files of a workspace that were written, or went missing, during these spans. `expected` were there before. */
export async function tracesIn(folder: string, spans: Span[], expected: string[]): Promise<Trace[]> {
  const firstMs = spans.reduce((first, { startedAtMs }) => Math.min(first, startedAtMs), Infinity);
  const slackOf = (atMs: number): number => (atMs % 1000 === 0 ? ROUNDING_MS : 0);
  const isDuring = (atMs: number): boolean =>
    spans.some(
      ({ startedAtMs, endedAtMs }) => atMs >= startedAtMs - slackOf(atMs) && atMs < endedAtMs + 1 + slackOf(atMs),
    );
  const files = new Set(await projectFiles(folder));
  return [...new Set([...files, ...expected])].flatMap((path): Trace | [] => {
    const entry = entryAt(path);
    // Any later change of the folder hides when the file went, so only an earlier one clears it.
    const atMs = (entry ?? entryAt(nearestExisting(dirname(path))))?.mtimeMs ?? 0;
    if (atMs < firstMs - slackOf(atMs)) return [];
    if (entry) return files.has(path) && !entry.isDirectory() && isDuring(atMs) ? { path, atMs, missing: false } : [];
    return { path, atMs, missing: true };
  });
}
