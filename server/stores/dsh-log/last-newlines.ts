import { resolveRecorded } from '../../domain/recorded-path.ts';
import { ProjectGit } from '../evidence/project-git.ts';
import { textIn } from '../evidence/readings.ts';
import type { Store } from '../store.ts';
import { stringOf } from '../support/json-fields.ts';
import { workspaceSide } from '../support/sides.ts';
import type { Call } from './calls.ts';
import { comparable, type JoinLines } from './file-tools.ts';

/** Whether a file ended with a newline, which the log leaves out. Other versions of that file are the best clue. */
export class LastNewlines {
  readonly #store: Store;
  readonly #git: ProjectGit;
  readonly #writes: Call[];
  readonly #committed = new Map<string, string | undefined>();

  constructor(store: Store, workspace: string, calls: Call[]) {
    this.#store = store;
    this.#git = new ProjectGit(store, workspace);
    this.#writes = calls.filter(({ name, result }) => name === 'write' && result?.failed === false);
  }

  /** Git cannot be asked in mid-replay, so a turn's files are looked up first. */
  async learn(paths: string[], atMs: number): Promise<void> {
    this.#committed.clear();
    const head = paths.length > 0 ? (await this.#git.headsAround(atMs)).before : undefined;
    for (const path of paths) this.#committed.set(path, textIn(await this.#git.sideAt(head, path))?.text);
  }

  joinerOf(path: string, atMs: number): JoinLines {
    return (lines) => {
      const written = this.#writes.findLast(
        ({ cwd, input, fromMs }) => fromMs < atMs && resolveRecorded(cwd, stringOf(input.file_path) ?? '') === path,
      );
      const now = textIn(workspaceSide(this.#store, path).side)?.text;
      const versions = [stringOf(written?.input.content), this.#committed.get(path), now].flatMap((text) =>
        text ? comparable(text) : [],
      );
      const bare = lines.join('\n');
      // A last line that is empty was only seen because a newline ended it.
      if (!lines.at(-1)) return lines.length === 0 ? '' : `${bare}\n`;
      const nearest = versions.find((text) => text === bare || text === `${bare}\n`) ?? versions[0] ?? '\n';
      return nearest.endsWith('\n') ? `${bare}\n` : bare;
    };
  }

  close(): Promise<void> {
    return this.#git.close();
  }
}
