import type { Gap } from '../../../shared/model.ts';
import { relativeInside, resolveRecorded } from '../../domain/recorded-path.ts';
import type { Deed, Run } from './deeds.ts';
import { endsOf, hasExtension, isAtOrBelow, isInProject, type Part, reaches } from './parts.ts';
import type { TurnLog } from './turn-log.ts';
import type { Sources } from './walk.ts';
import { statOf, wasWrittenIn } from './workspace.ts';

/** The files that a part of a command is known to have written, and whether there can be no others. */
interface Reach {
  paths: string[];
  isWhole: boolean;
}

/** The files that a deed shows to have been there. */
function filesIn(deed: Deed): string[] {
  if (deed.type !== 'command') return deed.type !== 'lost' && deed.path ? [deed.path] : [];
  const written = deed.parts.filter(({ does }) => does === 'write' || does === 'append');
  return [...(deed.diff?.paths ?? []), ...written.flatMap(endsOf)];
}

/** Finds the files that a turn's commands name, and the commands whose files cannot all be found. */
export class NamedFiles {
  readonly paths = new Set<string>();
  readonly gaps: Gap[] = [];
  readonly #sources: Sources;
  readonly #turn: TurnLog;

  private constructor(sources: Sources, turn: TurnLog) {
    this.#sources = sources;
    this.#turn = turn;
  }

  static async of(sources: Sources, turn: TurnLog): Promise<NamedFiles> {
    const named = new NamedFiles(sources, turn);
    for (const deed of sources.deedsOf(turn)) {
      if (deed.type === 'command') await named.#add(deed);
      else if (deed.type === 'lost') named.gaps.push({ reason: 'record-missing' });
      else if (deed.type === 'tool') named.gaps.push({ reason: 'unknown-command', command: deed.name });
    }
    return named;
  }

  async #add(run: Run): Promise<void> {
    const { diff, hookFor, outcome } = run;
    const isOwn = (path: string) => isInProject(this.#turn.workspace, path);
    for (const path of diff?.paths ?? []) this.paths.add(path);
    if (diff && !diff.isWhole) this.gaps.push({ reason: 'writing-command', command: run.command });
    for (const part of run.parts) {
      const isUnknown = part.does === 'anything';
      const ends = endsOf(part);
      if (!isUnknown && !ends.some(isOwn)) continue;
      const { paths, isWhole } = outcome === 'running' ? { paths: [], isWhole: false } : await this.#reach(run, part);
      for (const path of paths.filter(isOwn)) this.paths.add(path);
      // A diff leaves out what git ignores, so it covers only a folder that it shows something of.
      const isSeen = diff?.isWhole && (isUnknown || diff.paths.some((path) => reaches(part, path)));
      if (isSeen || part.does === 'maybe' || (isWhole && !hookFor)) continue;
      this.gaps.push({ reason: isUnknown || isWhole ? 'unknown-command' : 'writing-command', command: part.command });
    }
  }

  async #reach(run: Run, part: Part): Promise<Reach> {
    const { store } = this.#sources;
    const written = (paths: string[]) => ({
      paths: paths.filter((path) => wasWrittenIn(store, path, [run])),
      isWhole: false,
    });
    switch (part.does) {
      case 'anything':
        return written(part.mentions);
      case 'maybe':
        return written([part.path]);
      case 'some':
        return written(run.diff?.isWhole ? [] : (await this.#filesAt(part.path)).filter((path) => reaches(part, path)));
      case 'set-mode':
        return { paths: [], isWhole: this.#turn.paths.includes(part.path) };
      case 'remove':
        return part.isRecursive ? this.#tree(part.path) : { paths: [part.path], isWhole: true };
      case 'move':
      case 'copy': {
        const isFile = [part.path, part.from]
          .map((path) => statOf(store, path)?.isFile())
          .find((is) => is !== undefined);
        const sources = isFile
          ? { paths: [part.from], isWhole: true }
          : await this.#tree(part.from, isFile === undefined);
        const targets = sources.paths.map((path) => resolveRecorded(part.path, relativeInside(part.from, path) ?? ''));
        return { ...sources, paths: part.does === 'move' ? [...sources.paths, ...targets] : targets };
      }
      default:
        return { paths: [part.path], isWhole: true };
    }
  }

  /** What was at a path that may have been a file or a folder. Nothing tells all that a folder held. */
  async #tree(path: string, mayGoByName = false): Promise<Reach> {
    const paths = await this.#filesAt(path);
    if (paths.length === 0 && mayGoByName && hasExtension(path)) paths.push(path);
    return { paths, isWhole: paths.includes(path) };
  }

  /** The files at or below a path that git or the session know of. */
  async #filesAt(folder: string): Promise<string[]> {
    const { around, deedsOf, gitOf } = this.#sources;
    const git = gitOf(this.#turn);
    const committed = await git.filesAt((await git.headsAround(this.#turn.startedAtMs)).before, folder);
    const seen = [this.#turn, ...around(this.#turn).earlier].flatMap((turn) => deedsOf(turn).flatMap(filesIn));
    return [...new Set([...committed, ...[...seen, ...this.paths].filter((path) => isAtOrBelow(folder, path))])];
  }
}
