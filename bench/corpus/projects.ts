import { join } from 'node:path';
import type { TurnScript } from '../../server/stores/builder.ts';
import { registry } from '../../server/stores/registry.ts';
import { writeDated } from '../../server/stores/support/building.ts';
import { commitEverything } from '../../server/testing/git-user.ts';
import { Dice, several } from './dice.ts';

// Each function here fills an empty home folder with one project.

const MINUTE_MS = 60_000;

export const workspaceIn = (home: string): string => join(home, 'project');

type Writes = NonNullable<TurnScript['writes']>;

/** Returns a function that records one more session. */
async function project(home: string, files: Writes, source = 'claude-code') {
  const builder = await registry.find(({ adapter }) => adapter.info.source === source)?.loadBuilder();
  if (!builder) throw new Error(`No builder writes ${source}.`);
  const [workspace, dice] = [workspaceIn(home), new Dice(source)];
  let atMs = Date.UTC(2024, 0, 1);
  for (const [name, content] of Object.entries(files)) writeDated(join(workspace, name), content, atMs);
  return async (turnCount: number, writesOf: (turn: number) => Writes): Promise<void> => {
    const session = await builder.startSession(home, { uuid: dice.uuid(), title: 'Work', workspace, atMs });
    for (let turn = 0; turn < turnCount; turn++) {
      atMs += MINUTE_MS;
      await session.turn({ prompt: `Step ${turn}`, atMs, writes: writesOf(turn) });
    }
  };
}

const linesOf = (count: number, name: string): string[] =>
  several(count, (line) => `export const ${name}_${line} = ${line};\n`);
const manyFiles = (count: number, text: (file: number) => string): Writes =>
  Object.fromEntries(several(count, (file) => [`src/${file}.ts`, text(file)]));
const edited = (file: number, step: number): string => `// step ${step}\n${linesOf(60, `f${file}`).join('')}`;

/** `long.ts` has 2,000 lines, and each turn changes three of them. */
export async function writeVersions(home: string, versionCount: number): Promise<void> {
  const lines = linesOf(2000, 'value');
  const record = await project(home, { 'long.ts': lines.join('') });
  await record(versionCount, (turn) => {
    for (const step of [7, 131, 977]) lines[(turn * step) % lines.length] = `// ${step} in turn ${turn}\n`;
    return { 'long.ts': lines.join('') };
  });
}

/** A repository in which sessions of 20 turns have each changed two files a turn. */
export async function writeDay(home: string, turnCount: number): Promise<void> {
  const record = await project(
    home,
    manyFiles(2 * turnCount, (file) => edited(file, -1)),
  );
  commitEverything(workspaceIn(home));
  for (let first = 0; first < turnCount; first += 20) {
    await record(20, (turn) =>
      Object.fromEntries(
        [first + turn, (first + turn) >> 1].map((file) => [`src/${file}.ts`, edited(file, first + turn)]),
      ),
    );
  }
}

/** Three turns that each change every file. */
export async function writeWide(home: string, fileCount: number): Promise<void> {
  const record = await project(
    home,
    manyFiles(fileCount, (file) => edited(file, -1)),
  );
  await record(3, (turn) => manyFiles(fileCount, (file) => edited(file, turn)));
}

export async function writeHuge(home: string, sizeBytes: number): Promise<void> {
  const record = await project(home, { 'data.csv': Buffer.alloc(sizeBytes, '1,2,3\n') }, 'dsh-snapshots');
  await record(1, () => ({ 'data.csv': '4,5,6\n' }));
}

/** Every session changes `src/0.ts`. */
export async function writeBusy(home: string, sessionCount: number): Promise<void> {
  const record = await project(home, { 'src/0.ts': edited(0, -1) });
  for (let session = 0; session < sessionCount; session++) await record(1, () => ({ 'src/0.ts': edited(0, session) }));
}

/** One session that goes round twelve files. */
export async function writeLong(home: string, turnCount: number): Promise<void> {
  const record = await project(
    home,
    manyFiles(12, (file) => edited(file, -1)),
  );
  await record(turnCount, (turn) => ({ [`src/${turn % 12}.ts`]: edited(turn % 12, turn) }));
}
