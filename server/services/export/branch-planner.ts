import type { Blocker } from '../../../shared/api/plans.ts';
import { RewindowError } from '../../../shared/errors.ts';
import { type ExportChoice, selectForExport } from '../../../shared/export-selection.ts';
import type { FileChange, Side } from '../../../shared/model.ts';
import {
  fileChangeOf,
  lineAt,
  type Moment,
  readerAt,
  type SightedPair,
  sourcesOf,
} from '../../domain/compare/points.ts';
import { noteLines } from '../../domain/export/exported-file.ts';
import { isSameSide } from '../../domain/sides.ts';
import { gapsIn, type ResolvedTurn } from '../../domain/turn.ts';
import type { BranchSite, NewCommit } from '../../git/branch-writer.ts';
import { adapterFor } from '../../stores/registry.ts';
import type { WorkerPool } from '../../workers/pool.ts';
import type { Comparisons } from '../compare/comparisons.ts';
import { isReachable } from '../compare/workspace-sides.ts';
import type { History } from '../history/history.ts';
import type { Planner } from '../operations/draft.ts';
import { loadFiles, refuseIfTooLarge } from './load-files.ts';

/** A commit whose bytes have not been read yet. It sets each file to its `after` side. */
interface PlannedCommit extends Omit<NewCommit, 'files'> {
  files: FileChange[];
}

interface BranchParts {
  history: History;
  comparisons: Comparisons;
  pool: WorkerPool;
  now(): number;
}

const SUBJECT_CHARS = 200;

/** Every file that the session had changed by then, or that `turns` go on to change, as it was at `from`. */
function startingFiles(from: Moment, turns: ResolvedTurn[]): SightedPair[] {
  const earlier = lineAt(from);
  const read = readerAt(from, new Set(earlier), turns);
  const paths = new Set([...earlier, ...turns].flatMap(({ files }) => [...files.keys()]));
  return [...paths].map((path) => ({ path, before: read(path), after: read(path) }));
}

function planCommits(start: FileChange[], turns: [ResolvedTurn, FileChange[]][], choice: ExportChoice) {
  const latest = new Map(start.map(({ path, after }) => [path, after]));
  const editedOutside = ({ path, before }: FileChange): boolean => {
    const left = latest.get(path);
    return left !== undefined && left.state !== 'unknown' && before.state !== 'unknown' && !isSameSide(left, before);
  };
  return turns.flatMap(([turn, files]): PlannedCommit[] => {
    const { included, notes } = selectForExport(files, choice);
    const mixed = included.filter(editedOutside).map(({ displayPath }) => JSON.stringify(displayPath));
    for (const { path, after } of included) latest.set(path, after);
    const remarks = [
      ...noteLines(notes, gapsIn([turn])),
      ...mixed.map((name) => `Includes edits made between turns: ${name}`),
    ];
    const message = [turn.prompt.trim() || `Turn ${turn.number}`, remarks.join('\n')].filter(Boolean).join('\n\n');
    const author = adapterFor(turn.session.source).info.label;
    return included.length > 0 ? [{ message, author, atMs: turn.startedAtMs, files: included }] : [];
  });
}

function blockersOf(site: BranchSite, name: string, commits: PlannedCommit[]): Blocker[] {
  if (site.state === 'no-repository') return [{ code: site.state, message: site.detail }];
  if (site.state === 'bad-branch-name')
    return [{ code: site.state, message: `Git allows no branch to be called "${name}".` }];
  if (site.state === 'branch-exists') {
    return [{ code: site.state, message: `A branch called "${name}" exists, or one that is in its way.` }];
  }
  return commits.length > 0 ? [] : [{ code: 'nothing-to-commit', message: 'These turns left no file to commit.' }];
}

/** Plans "Save as git branch": on top of HEAD, the files as the first turn found them, then one commit per turn. */
export function branchPlanner(parts: BranchParts): Planner<'save-branch'> {
  const { history, comparisons, pool } = parts;
  return async (request) => {
    const { name, keep } = request;
    const { from, between: all, workspace } = await comparisons.difference(request, { wholeSession: true });
    // Asking for undone turns alone is how they are rescued.
    const hasLiveChanges = all.some(({ status, files }) => status !== 'undone' && files.size > 0);
    const between = all.filter(({ status }) => status !== 'undone' || !hasLiveChanges);
    const [first] = between;
    if (!from || !first) {
      throw new RewindowError('bad_request', 'A branch needs a line of turns that leads from one point to the other.');
    }
    const sources = [...sourcesOf(startingFiles(from, between)), ...between];
    await history.resolver.readAgain(sources);
    const start = startingFiles(from, between).map((pair) => fileChangeOf(pair, workspace));
    const turns = between.map((turn): [ResolvedTurn, FileChange[]] => {
      const sideOf = (side: Side) => ({ side, source: turn });
      const pairs = [...turn.files.values()].map(({ path, before, after }) => ({
        path,
        before: sideOf(before),
        after: sideOf(after),
      }));
      return [turn, pairs.map((pair) => fileChangeOf(pair, workspace))];
    });

    const folder = workspace ?? '';
    const site: BranchSite =
      workspace !== null && isReachable(workspace)
        ? await pool.tasks('export').inspectBranchSite(
            folder,
            name,
            start.map((file) => file.displayPath),
          )
        : { state: 'no-repository', detail: 'The workspace is not on this machine.' };
    const located = site.state === 'no-repository' ? undefined : site;
    const choice: ExportChoice = { ...located, format: 'branch', omitSecrets: true, keep };
    const commits = planCommits(start, turns, choice);
    const startSelection = selectForExport(start, choice);
    const startCommit: PlannedCommit = {
      message: [`Files as they were before turn ${first.number}`, '', ...noteLines(startSelection.notes)]
        .join('\n')
        .trim(),
      author: 'Rewindow',
      atMs: first.startedAtMs,
      files: startSelection.included,
    };
    refuseIfTooLarge([startCommit, ...commits].flatMap(({ files }) => files.map(({ after }) => after)));

    const { notes } = selectForExport([...start, ...turns.flatMap(([, files]) => files)], choice);
    const subjects = commits.map(({ message }) => message.slice(0, SUBJECT_CHARS).split('\n', 1)[0] as string);
    const undoneTurns = all.flatMap(({ status, number }) => (status === 'undone' && hasLiveChanges ? number : []));
    const writeCommits = () => write(parts, folder, located?.headId ?? null, [startCommit, ...commits], sources);
    return {
      subject: { title: name, sessionId: first.session.id, checkpointId: between.at(-1)?.id, workspace: folder },
      work: { type: 'edit', branch: { folder, name, writeCommits } },
      blockers: blockersOf(site, name, commits),
      preview: { branch: { ...notes, subjects, undoneTurns, gaps: gapsIn(between) } },
    };
  };
}

async function write(
  { history, pool, now }: BranchParts,
  folder: string,
  parentId: string | null,
  planned: PlannedCommit[],
  sources: ResolvedTurn[],
) {
  const afterOnly = (file: FileChange): FileChange => ({ ...file, before: file.after });
  const withBytes = await loadFiles(
    history.contents,
    planned.flatMap(({ files }) => files.map(afterOnly)),
    sources,
  );
  const [start, ...commits] = planned.map((commit) => ({
    ...commit,
    files: new Map(commit.files.map((file) => [file.displayPath, withBytes(afterOnly(file)).after ?? null])),
  })) as [NewCommit, ...NewCommit[]];
  return pool.tasks('export').writeCommits({ folder, parentId, start, commits, nowMs: now() });
}
