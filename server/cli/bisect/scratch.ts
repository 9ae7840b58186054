import {
  constants,
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { getContent } from '../../../shared/api/history.ts';
import type { Project } from '../../../shared/api/workspace.ts';
import { entryAt, isInside, realPathOf } from '../../files/obstacle.ts';
import { checkOut } from '../../git/checkout.ts';
import type { ApiClient } from '../api-client.ts';

/** What a project needs in order to run, and no state of it holds. */
const INSTALLED = /^(?:node_modules|\.venv|venv|vendor|\.bundle|\.yarn|\.pnp\..+|\.env(?:\..+)?)$/;

function foldersIn(top: string, below = ''): string[] {
  const entries = readdirSync(join(top, below), { withFileTypes: true });
  return [below, ...entries.flatMap((entry) => (entry.isDirectory() ? foldersIn(top, join(below, entry.name)) : []))];
}

/** A private folder in which one state of a project after another is laid out. */
export class Scratch {
  private readonly base = realpathSync.native(mkdtempSync(join(tmpdir(), 'rewindow-bisect-')));
  /** By path from the top: where the copy of an installed folder is now. */
  private readonly copies = new Map<string, string>();

  constructor(private readonly api: ApiClient) {}

  /** Returns the project's top. It is the same each time, since tools remember absolute paths. */
  async layOut({ top, commit, files }: Project): Promise<string> {
    const folder = join(this.base, 'project', basename(top));
    this.setCopiesAside();
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
    if (commit) await checkOut({ folder: top, commit, except: files.map(({ name }) => name) }, folder);
    for (const { name, side } of files) {
      const path = join(folder, name);
      if (side.state !== 'present' || !isInside(folder, realPathOf(dirname(path)))) continue;
      const { bytes } = await this.api.raw(getContent, { params: { id: side.contentId } });
      mkdirSync(dirname(path), { recursive: true });
      if (side.link) symlinkSync(bytes, path);
      else writeFileSync(path, bytes, { flag: 'wx', mode: side.mode ?? 0o666 });
    }
    for (const below of foldersIn(folder)) {
      const names = entryAt(join(top, below))?.isDirectory() ? readdirSync(join(top, below)) : [];
      for (const name of names.filter((each) => INSTALLED.test(each))) this.install(top, join(below, name), folder);
    }
    return folder;
  }

  remove(): void {
    rmSync(this.base, { recursive: true, force: true });
  }

  /** A copy, made once. Through a link the command could write in the workspace, and would load its packages as they are now. */
  private install(top: string, name: string, folder: string): void {
    const [from, to, copy] = [join(top, name), join(folder, name), this.copies.get(name)];
    if (entryAt(to) || !existsSync(from)) return;
    if (copy) renameSync(copy, to);
    else
      cpSync(realpathSync.native(from), to, {
        recursive: true,
        verbatimSymlinks: true,
        preserveTimestamps: true,
        mode: constants.COPYFILE_FICLONE,
        // Without a filter, Node 22 and 24 on Windows fail on a path that is not ASCII.
        filter: () => true,
      });
    this.copies.set(name, to);
  }

  private setCopiesAside(): void {
    for (const [name, copy] of this.copies) {
      const aside = join(mkdtempSync(join(this.base, 'installed-')), basename(name));
      if (!entryAt(copy)) this.copies.delete(name);
      else {
        renameSync(copy, aside);
        this.copies.set(name, aside);
      }
    }
  }
}
