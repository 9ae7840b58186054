import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { registry } from '../../server/stores/registry.ts';
import { writeDated } from '../../server/stores/support/building.ts';
import { Dice, several } from './dice.ts';
import { Filler } from './filler.ts';
import { fileOf, type Project, WorkingSession } from './working-session.ts';

// Each function here fills an empty home folder. The same arguments give the same sessions.

const START_MS = Date.UTC(2024, 0, 1);
const MINUTE_MS = 60_000;
const SESSIONS_PER_PROJECT = 25;
const LARGE_SESSION_EVERY = 333;
const LARGE_SESSION_BYTES = [97e6, 70e6, 56e6];
const FLOOD_ROWS = 981_000;
const TURNS_PER_BUILT_SESSION = 20;

/** Runs sessions one after another, so that backups, tool results and the workspaces all agree. */
class Workshop {
  readonly filler = new Filler(new Dice('rewindow'));
  readonly #home: string;
  readonly #projects: Project[];
  #clockMs = START_MS;

  constructor(home: string, sessionCount: number) {
    const { filler } = this;
    this.#home = home;
    this.#projects = several(Math.ceil(sessionCount / SESSIONS_PER_PROJECT), (index) => ({
      folder: join(home, 'projects', `${filler.words(2, '-')}-${index}`),
      files: new Map(several(40, () => [filler.fileName(), fileOf(filler.sourceFile())])),
    }));
  }

  session(work: (session: WorkingSession) => void, isLarge = false): WorkingSession {
    const session = new WorkingSession(this.#home, this.filler.dice.favourite(this.#projects), this.filler, isLarge);
    session.clockMs = this.#clockMs;
    work(session);
    session.flush();
    this.#clockMs = session.clockMs + 10 * MINUTE_MS;
    return session;
  }

  ordinarySession(): WorkingSession {
    const turnCount = this.filler.dice.size(12, 0.9, 200);
    return this.session((session) => several(turnCount, () => session.turn()));
  }

  deletedSession(): void {
    const turnCount = this.filler.dice.size(12, 0.9, 200);
    const { file } = this.session((session) => {
      several(turnCount, () => session.turn());
      // Without a backup it would leave nothing behind.
      session.editFile();
    });
    rmSync(file);
  }

  saveWorkspaces(): void {
    for (const { folder, files } of this.#projects) {
      for (const [key, { bytes }] of files) writeDated(join(folder, key), bytes, this.#clockMs);
    }
  }
}

/** About a megabyte a session. Every tenth is deleted, and one in 333 is 56 to 97 MB. */
export function writeCorpus(home: string, sessionCount: number): void {
  const workshop = new Workshop(home, sessionCount);
  let largeCount = 0;
  for (let number = 1; number <= sessionCount; number++) {
    if (number % 10 === 0) workshop.deletedSession();
    else if (number % LARGE_SESSION_EVERY !== 0) workshop.ordinarySession();
    else {
      const sizeBytes = LARGE_SESSION_BYTES[largeCount++ % LARGE_SESSION_BYTES.length] ?? 0;
      workshop.session((session) => {
        while (session.writtenBytes < sizeBytes) session.turn();
      }, true);
    }
  }
  workshop.saveWorkspaces();
}

/** One session whose first snapshot is written about a million times. */
export function writeFlood(home: string): void {
  const workshop = new Workshop(home, 1);
  workshop.session((session) => {
    const promptId = session.uuid();
    for (let count = 1; count <= FLOOD_ROWS; count++, session.clockMs++) {
      session.snapshot(promptId);
      if (count % 50_000 === 0) session.flush();
    }
    session.turn(promptId);
    several(29, () => session.turn());
  });
  workshop.saveWorkspaces();
}

export function writeDeletedSessions(home: string, sessionCount: number): void {
  const workshop = new Workshop(home, sessionCount);
  several(sessionCount, () => workshop.deletedSession());
}

async function builtSessions(home: string, source: string) {
  const builder = await registry.find(({ adapter }) => adapter.info.source === source)?.loadBuilder();
  if (!builder) throw new Error(`No builder writes ${source}.`);
  const filler = new Filler(new Dice(source));
  let atMs = START_MS;

  /** Each turn adds a line, which starts with `// changed <file number>`, to the next few files. */
  return async (projectName: string, turnCount: number, { filesPerTurn = 2, lineCount = 60 } = {}) => {
    const workspace = join(home, 'projects', projectName);
    const texts = several(12, () => filler.code(lineCount));
    for (const [number, lines] of texts.entries()) writeDated(join(workspace, `${number}.ts`), lines.join(''), atMs);
    const session = await builder.startSession(home, { uuid: filler.dice.uuid(), title: projectName, workspace, atMs });
    for (let turn = 0; turn < turnCount; turn++) {
      const writes = several(filesPerTurn, (index) => {
        const number = (turn * filesPerTurn + index) % texts.length;
        return [`${number}.ts`, [`// changed ${number} in ${turn}\n`, ...(texts[number] ?? [])].join('')];
      });
      atMs += MINUTE_MS;
      await session.turn({ prompt: filler.prose(2), atMs, commands: ['npm test'], writes: Object.fromEntries(writes) });
    }
  };
}

/** A store of any source, with this many turns that each change two files. */
export async function writeStore(home: string, source: string, turnCount: number): Promise<void> {
  const addSession = await builtSessions(home, source);
  for (let index = 0; index * TURNS_PER_BUILT_SESSION < turnCount; index++) {
    await addSession(
      `project-${index % 20}`,
      Math.min(TURNS_PER_BUILT_SESSION, turnCount - index * TURNS_PER_BUILT_SESSION),
    );
  }
}

/** A session called `long` of 2,000 turns, and one called `wide` whose one turn changes twelve files. */
export async function writeBrowserHome(home: string): Promise<void> {
  const addSession = await builtSessions(home, 'claude-code');
  await addSession('long', 2000, { filesPerTurn: 1 });
  await addSession('wide', 1, { filesPerTurn: 12, lineCount: 300 });
}
