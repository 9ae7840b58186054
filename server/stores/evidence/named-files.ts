import type { Gap } from '../../../shared/model.ts';
import { relativeInside, resolveRecorded } from '../../domain/recorded-path.ts';
import { type Deed, isAtOrBelow, type Part, type Run } from './deeds.ts';
import type { TurnLog } from './turn-log.ts';
import type { Sources } from './walk.ts';
import { statOf, wasWrittenIn } from './workspace.ts';

/** The files that a part of a command is known to have written, and whether there can be no others. */
interface Reach {
  paths: string[];
  isWhole: boolean;
}

const pathsIn = (deeds: Deed[]): string[] =>
  deeds.flatMap((deed) => {
    if (deed.type !== 'command') return ('path' in deed && deed.path) || [];
    return [
      ...(deed.diff?.paths ?? []),
      ...deed.parts.flatMap((part) => (/^(?:write|append)$/.test(part.does) && 'path' in part ? part.path : [])),
    ];
  });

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
    for (const path of diff?.paths ?? []) this.paths.add(path);
    if (diff && !diff.isWhole) this.gaps.push({ reason: 'writing-command', command: run.command });
    for (const part of run.parts) {
      const { command } = part;
      const ends = part.does === 'anything' ? undefined : part.does === 'move' ? [part.from, part.path] : [part.path];
      if (ends && !ends.some((path) => this.#isOwn(path) || isAtOrBelow(path, this.#turn.workspace))) continue;
      const isKnown = ends !== undefined && part.does !== 'maybe';
      if (outcome === 'running') {
        this.gaps.push({ reason: isKnown ? 'writing-command' : 'unknown-command', command });
        continue;
      }
      const { paths, isWhole } = await this.#reach(run, part);
      for (const path of paths) if (this.#isOwn(path)) this.paths.add(path);
      // A diff leaves out what git ignores, so it covers only a folder that it shows something of.
      const isSeen = diff?.isWhole && (!ends || diff.paths.some((path) => ends.some((end) => isAtOrBelow(end, path))));
      if (isKnown && !isWhole && !isSeen) this.gaps.push({ reason: 'writing-command', command });
      else if ((!ends && !isSeen) || hookFor) this.gaps.push({ reason: 'unknown-command', command });
    }
  }

  #isOwn(path: string): boolean {
    const inside = relativeInside(this.#turn.workspace, path);
    return inside !== null && !inside.split('/').includes('.git');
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
        return written(
          run.diff?.isWhole ? [] : (await this.#filesAt(part.path)).filter((path) => path.endsWith(part.ending ?? '')),
        );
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
    if (paths.length === 0 && mayGoByName && /[^/\\]\.\w+$/.test(path)) paths.push(path);
    return { paths, isWhole: paths.includes(path) };
  }

  /** The files at or below a path that git or the session know of. */
  async #filesAt(folder: string): Promise<string[]> {
    const { around, deedsOf, gitOf } = this.#sources;
    const git = gitOf(this.#turn);
    const committed = await git.filesAt((await git.headsAround(this.#turn.startedAtMs)).before, folder);
    const seen = [this.#turn, ...around(this.#turn).earlier].flatMap((turn) => pathsIn(deedsOf(turn)));
    return [...new Set([...committed, ...[...seen, ...this.paths].filter((path) => isAtOrBelow(folder, path))])];
  }
}
