import type { Dirent, Stats } from 'node:fs';
import { basename, join, sep } from 'node:path';
import type { Problem } from '../../../../shared/model.ts';
import type { Store } from '../../store.ts';
import { listFolder, statFile } from '../../support/disk.ts';
import { SESSION_ID, SESSION_ID_LENGTH } from '../layout.ts';
import { type Neighbour, neighboursOf } from './neighbours.ts';

/** What follows the id in a transcript's name. The longer forms are copies that Claude Code, or the user, set aside. */
const TRANSCRIPT_SUFFIX = /^(?:\.orphaned-.*)?\.jsonl(?:~|\.(?:superseded-|bak|backup|old|orig|gz|zst).*)?$/;
/** What a later version might keep a conversation in: a file named by the id, or a log or database in its folder. */
const FOREIGN_SUFFIX = /^(?:\.v\d+)?\.\w+(?:\.(?:gz|zst|br))?$/;
const FOREIGN_NAME = /^(?!agent-).*\.(?:jsonl|ndjson|db|sqlite3?)(?:\.(?:gz|zst|br))?$/;
/** `projects/<folder>` is at depth 1. Tools that move projects leave transcripts above and below it. */
const PROJECT_DEPTH = 1;
const MOST_DEPTH = 5;

export interface Found {
  /** The one to read comes first. */
  transcripts: { path: string; stat: Stats; isSetAside: boolean; isForeign?: boolean }[];
  backups?: Stats;
  sideFolders: string[];
}

const sessionFolders = (entries: Dirent[] = []) =>
  entries.filter((entry) => SESSION_ID.test(entry.name) && !entry.isFile()).map(({ name }) => name);

/** Walks one config folder once, and notes whatever keeps the picture from being complete. */
export class FolderSurvey {
  readonly sessions = new Map<string, Found>();
  readonly problems: Problem[] = [];
  readonly projectTimes = new Map<string, number>();
  readonly root: string;
  readonly hasData: boolean;
  readonly #foreign = new Map<string, string>();

  constructor(root: string) {
    this.root = root;
    // Backups first: a session that starts in between then shows as a transcript without backups, not the reverse.
    const backups = this.#list('file-history');
    for (const id of sessionFolders(backups)) this.#of(id).backups = this.stat(`file-history/${id}`);
    for (const folder of ['session-env', 'tasks']) {
      for (const id of sessionFolders(this.#list(folder))) this.#of(id).sideFolders.push(`${folder}/${id}`);
    }
    const projects = this.#list('projects');
    this.hasData = Boolean(projects ?? backups);
    if (projects) this.#addFolder('projects', 0, projects);
    else this.problems.push({ code: 'cannot-list', file: join(root, 'projects'), detail: 'The folder is missing.' });
    for (const [sessionId, path] of this.#foreign) {
      const { transcripts } = this.#of(sessionId);
      const stat = transcripts.length === 0 && this.stat(path);
      if (stat) transcripts.push({ path, stat, isSetAside: true, isForeign: true });
    }
    for (const { transcripts } of this.sessions.values()) {
      transcripts.sort((a, b) => Number(a.isSetAside) - Number(b.isSetAside) || b.stat.size - a.stat.size);
    }
  }

  stat(path: string): Stats | undefined {
    const stat = statFile(this.root + sep + path);
    if (stat.state === 'failed') this.problems.push(stat.problem);
    return stat.state === 'ok' ? stat.value : undefined;
  }

  #list(folder: string): Dirent[] | undefined {
    const listed = listFolder(join(this.root, folder));
    if (listed.state === 'failed') this.problems.push(listed.problem);
    return listed.state === 'missing' ? undefined : listed.state === 'ok' ? listed.value : [];
  }

  #of(sessionId: string): Found {
    const found = this.sessions.get(sessionId) ?? { transcripts: [], sideFolders: [] };
    this.sessions.set(sessionId, found);
    return found;
  }

  /** Returns whether there is a transcript in or below it. */
  #addFolder(folder: string, depth: number, entries = this.#list(folder) ?? []): boolean {
    let newestMs = 0;
    const below: Dirent[] = [];
    for (const entry of entries) {
      const [sessionId, suffix] = [entry.name.slice(0, SESSION_ID_LENGTH), entry.name.slice(SESSION_ID_LENGTH)];
      const path = `${folder}/${entry.name}`;
      if (!SESSION_ID.test(sessionId) || !TRANSCRIPT_SUFFIX.test(suffix)) {
        if (entry.isDirectory() || (depth === 0 && entry.isSymbolicLink())) below.push(entry);
        else if (SESSION_ID.test(sessionId) && FOREIGN_SUFFIX.test(suffix)) this.#foreign.set(sessionId, path);
        else if (SESSION_ID.test(basename(folder)) && FOREIGN_NAME.test(entry.name))
          this.#foreign.set(basename(folder), path);
        continue;
      }
      const stat = this.stat(path);
      const isSetAside = suffix !== '.jsonl' || depth !== PROJECT_DEPTH;
      if (stat) this.#of(sessionId).transcripts.push({ path, stat, isSetAside });
      else if (entry.isSymbolicLink()) {
        const detail = 'It is a link to a place that is not there.';
        this.problems.push({ code: 'cannot-read', file: join(this.root, path), detail });
      }
      newestMs = Math.max(newestMs, stat?.mtimeMs ?? 0);
    }
    if (depth === PROJECT_DEPTH) this.projectTimes.set(join(this.root, folder), newestMs);
    const found = below.map(({ name }) => this.#addSubfolder(`${folder}/${name}`, name, depth + 1));
    return newestMs > 0 || found.includes(true);
  }

  #addSubfolder(path: string, name: string, depth: number): boolean {
    const owner = depth > PROJECT_DEPTH && SESSION_ID.test(name) ? this.#of(name) : undefined;
    // The folder of a live session is never cleaned, so it need not be searched.
    const isSearched = depth <= MOST_DEPTH && (owner ? owner.transcripts.length === 0 : name !== 'memory');
    const holdsTranscript = isSearched && this.#addFolder(path, depth);
    if (!holdsTranscript) owner?.sideFolders.push(path);
    return holdsTranscript;
  }
}

export interface Surveys {
  own: FolderSurvey;
  neighbours: (Neighbour & { survey: FolderSurvey })[];
}

export function surveysOf(store: Store): Surveys {
  const own = new FolderSurvey(store.root);
  const neighbours = own.hasData ? neighboursOf(store) : [];
  return { own, neighbours: neighbours.map((it) => ({ ...it, survey: new FolderSurvey(it.root) })) };
}
