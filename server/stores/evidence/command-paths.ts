import type { Gap } from '../../../shared/model.ts';
import { resolveRecorded } from '../../domain/recorded-path.ts';
import { endsOf, isAtOrBelow, isInProject, type Part, partsOf, reaches } from './parts.ts';

/**
 * The files that a turn's commands name, by their words alone. This is the rule for whose change it is in a store that
 * compares snapshots: a difference that none of them writes may be the user's. Paths start at the workspace.
 */
export class CommandPaths {
  readonly #workspace: string;
  readonly #parts: Part[];

  constructor(workspace: string, calls: { command?: string; folder?: string }[]) {
    this.#workspace = workspace;
    this.#parts = calls.flatMap(({ command = '', folder = '.' }) =>
      partsOf(command, { workspace, folder: resolveRecorded(workspace, folder) }),
    );
  }

  get removesAny(): boolean {
    return this.#parts.some(({ does }) => does === 'remove' || does === 'move');
  }

  /** A command that does more than read names it, or a folder above it. */
  mayWrite(path: string): boolean {
    const isMentioned = (part: Part, file: string) =>
      part.does === 'anything' && part.mentions.some((mention) => isAtOrBelow(mention, file));
    return this.#any(path, isMentioned) || this.writes(path);
  }

  /** A command that is known to write to its arguments does. */
  writes(path: string): boolean {
    return this.#any(path, reaches);
  }

  removes(path: string): boolean {
    return this.#any(
      path,
      (part, file) =>
        (part.does === 'remove' && reaches(part, file)) || (part.does === 'move' && isAtOrBelow(part.from, file)),
    );
  }

  /** For a store that records no command's work, and lists only these absolute paths. */
  gapsBeside(listed: string[]): Gap[] {
    return this.#parts.flatMap((part): Gap[] => {
      const { command } = part;
      if (part.does === 'anything') return [{ reason: 'unknown-command', command }];
      const isMissed = (path: string) => isInProject(this.#workspace, path) && !listed.includes(path);
      return part.does !== 'maybe' && endsOf(part).some(isMissed) ? [{ reason: 'writing-command', command }] : [];
    });
  }

  #any(path: string, holds: (part: Part, file: string) => boolean): boolean {
    const file = resolveRecorded(this.#workspace, path);
    return path !== '' && this.#parts.some((part) => holds(part, file));
  }
}
