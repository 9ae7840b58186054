import type { BranchRequest } from '../../../shared/api/export.ts';
import type { Blocker } from '../../../shared/api/plans.ts';
import { RewindowError } from '../../../shared/errors.ts';
import { type ExportChoice, selectForExport } from '../../../shared/export-selection.ts';
import type { FileChange, Side } from '../../../shared/model.ts';
import { lineAt, type Moment, type PairedReading, readerAt } from '../../domain/compare/points.ts';
import { noteLines } from '../../domain/export/exported-file.ts';
import { isSameSide } from '../../domain/sides.ts';
import type { BranchSite, NewCommit } from '../../git/branch-writer.ts';
import { adapterFor } from '../../stores/registry.ts';
import type { Core } from '../core.ts';
import type { Draft } from '../operations/draft.ts';
import { type Comparisons, fileChangeOf, sourcesOf } from './comparisons.ts';
import { loadFiles, refuseIfTooLarge } from './load-files.ts';
import { type RecordedTurn, reread } from './recorded-turns.ts';
import { isReachable } from './workspace-sides.ts';

/** A commit whose bytes have not been read yet. It sets each file to its `after` side. */
interface PlannedCommit extends Omit<NewCommit, 'files'> {
  files: FileChange[];
}

const SUBJECT_CHARS = 200;

/** Every file that the session had changed by then, or that `turns` go on to change, as it was at `from`. */
function startingFiles(from: Moment<RecordedTurn>, turns: RecordedTurn[]): PairedReading<RecordedTurn>[] {
  const earlier = lineAt(from);
  const read = readerAt(from, new Set(earlier), turns);
  const paths = new Set([...earlier, ...turns].flatMap(({ files }) => [...files.keys()]));
  return [...paths].map((path) => ({ path, before: read(path), after: read(path) }));
}

function planCommits(start: FileChange[], turns: [RecordedTurn, FileChange[]][], choice: ExportChoice) {
  const latest = new Map(start.map(({ path, after }) => [path, after]));
  const editedOutside = ({ path, before }: FileChange): boolean => {
    const left = latest.get(path);
    return left !== undefined && left.state !== 'unknown' && before.state !== 'unknown' && !isSameSide(left, before);
  };
  return turns.flatMap(([{ row, session }, files]): PlannedCommit[] => {
    const { included, notes } = selectForExport(files, choice);
    const mixed = included.filter(editedOutside).map(({ displayPath }) => JSON.stringify(displayPath));
    for (const { path, after } of included) latest.set(path, after);
    const remarks = [...noteLines(notes), ...mixed.map((name) => `Includes edits made between turns: ${name}`)];
    const message = [row.prompt.trim() || `Turn ${row.number}`, remarks.join('\n')].filter(Boolean).join('\n\n');
    const author = adapterFor(session.source).info.label;
    return included.length > 0 ? [{ message, author, atMs: row.startedAtMs, files: included }] : [];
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
export class BranchPlanner {
  constructor(
    private readonly core: Core,
    private readonly comparisons: Comparisons,
  ) {}

  async plan(request: BranchRequest): Promise<Draft> {
    const { name } = request;
    const { from, between, workspace } = await this.comparisons.difference(request, { wholeSession: true });
    const [first] = between;
    if (!from || !first) {
      throw new RewindowError('bad_request', 'A branch needs a line of turns that leads from one point to the other.');
    }
    const sources = [...sourcesOf(startingFiles(from, between)), ...between];
    await reread(this.core, sources);
    const start = startingFiles(from, between).map((pair) => fileChangeOf(pair, workspace));
    const turns = between.map((turn): [RecordedTurn, FileChange[]] => {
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
        ? await this.core.pool.tasks('find').inspectBranchSite(
            folder,
            name,
            start.map((file) => file.displayPath),
          )
        : { state: 'no-repository', detail: 'The workspace is not on this machine.' };
    const located = site.state === 'no-repository' ? undefined : site;
    const choice: ExportChoice = { ...request, format: 'branch', inSubmodules: located?.inSubmodules };
    const commits = planCommits(start, turns, choice);
    const startSelection = selectForExport(start, choice);
    const startCommit: PlannedCommit = {
      message: [`Files as they were before turn ${first.row.number}`, '', ...noteLines(startSelection.notes)]
        .join('\n')
        .trim(),
      author: 'Rewindow',
      atMs: first.row.startedAtMs,
      files: startSelection.included,
    };
    refuseIfTooLarge([startCommit, ...commits].flatMap(({ files }) => files.map(({ after }) => after)));

    const { notes } = selectForExport([...start, ...turns.flatMap(([, files]) => files)], choice);
    const subjects = commits.map(({ message }) => message.slice(0, SUBJECT_CHARS).split('\n', 1)[0] as string);
    const writeCommits = () => this.write(folder, located?.headId ?? null, [startCommit, ...commits], sources);
    return {
      subject: { title: name, sessionId: first.session.id, checkpointId: between.at(-1)?.id, workspace: folder },
      work: { type: 'edit', branch: { folder, name, writeCommits } },
      blockers: blockersOf(site, name, commits),
      preview: { branch: { ...notes, subjects } },
    };
  }

  private async write(folder: string, parentId: string | null, planned: PlannedCommit[], sources: RecordedTurn[]) {
    const afterOnly = (file: FileChange): FileChange => ({ ...file, before: file.after });
    const withBytes = await loadFiles(
      this.core,
      planned.flatMap(({ files }) => files.map(afterOnly)),
      sources,
    );
    const [start, ...commits] = planned.map((commit) => ({
      ...commit,
      files: new Map(commit.files.map((file) => [file.displayPath, withBytes(afterOnly(file)).after ?? null])),
    })) as [NewCommit, ...NewCommit[]];
    return this.core.pool.tasks('find').writeCommits({ folder, parentId, start, commits, nowMs: this.core.now() });
  }
}
