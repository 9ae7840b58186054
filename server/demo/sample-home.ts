import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { looksSensitive } from '../domain/sensitive-path.ts';
import { SnapshotWriter } from '../git/snapshot-writer.ts';
import type { StoreBuilder, TurnScript } from '../stores/builder.ts';
import { registry } from '../stores/registry.ts';
import { writeDated } from '../stores/support/building.ts';
import { blog } from './projects/blog.ts';
import { reports } from './projects/reports.ts';
import { shop } from './projects/shop.ts';
import { units } from './projects/units.ts';
import { protectSample, type SampleHook } from './sample-protection.ts';
import type { SampleChange, SampleProject, SampleSession } from './story.ts';

const HOUR_MS = 3_600_000;
const TURN_MS = 7 * 60_000;

function contentAfter(file: string, change: SampleChange): string | Uint8Array | null {
  if (!Array.isArray(change)) return change;
  return change.reduce(
    (text, [from, to]) => {
      if (!text.includes(from)) throw new Error(`The sample expects ${JSON.stringify(from)} in ${file}.`);
      return text.replace(from, () => to);
    },
    readFileSync(file, 'utf8'),
  );
}

/** A git repository, so that saving turns as a branch can be tried. */
function writeProject(workspace: string, files: SampleProject['files'], atMs: number): void {
  for (const [path, text] of Object.entries(files)) writeDated(join(workspace, path), text, atMs);
  const git = new SnapshotWriter(join(workspace, '.git'), atMs, { ignores: looksSensitive });
  git.setRef(git.commit({ tree: git.snapshot(workspace, atMs), message: 'Start the project', atMs }), atMs);
}

async function writeSession(
  builder: StoreBuilder,
  home: string,
  workspace: string,
  sample: SampleSession,
  atMs: number,
  hook?: SampleHook,
): Promise<void> {
  const session = await builder.startSession(home, { uuid: randomUUID(), title: sample.title, workspace, atMs });
  const turnIds: string[] = [];
  for (const { prompt, commands, changes = {}, byShell = {}, rewindTo } of sample.turns) {
    const rewoundId = rewindTo === undefined ? undefined : turnIds[rewindTo - 1];
    if (rewoundId) await session.rewind?.(rewoundId);
    const writes: TurnScript['writes'] = Object.fromEntries(
      Object.entries(changes).map(([path, change]) => [path, contentAfter(join(workspace, path), change)]),
    );
    const turnAtMs = atMs + (turnIds.length + 1) * TURN_MS;
    await hook?.('start', builder.source, session, turnAtMs);
    turnIds.push(await session.turn({ prompt, commands, writes, atMs: turnAtMs }));
    for (const [path, change] of Object.entries(byShell))
      writeDated(join(workspace, path), contentAfter(join(workspace, path), change), turnAtMs);
    await hook?.('end', builder.source, session, turnAtMs + TURN_MS / 2);
  }
  if (sample.deleted) await session.delete();
}

/** Writes four projects and a month of sessions on them, in every store, dated back from now. */
export async function writeSampleHome(home: string, dataDir: string, nowMs: number): Promise<void> {
  const builders = await Promise.all(registry.map(({ loadBuilder }) => loadBuilder()));
  for (const project of [blog, reports, units, shop]) {
    const workspace = join(home, 'projects', project.folder);
    writeProject(workspace, project.files, nowMs - 1000 * HOUR_MS);
    for (const [path, change] of Object.entries(project.byHand ?? {}))
      writeDated(join(workspace, path), contentAfter(join(workspace, path), change), nowMs - 999 * HOUR_MS);
    const hook = project.isProtected ? await protectSample(home, dataDir, workspace) : undefined;
    for (const sample of project.sessions) {
      const { store } = sample;
      const builder = builders.find(({ source }) => source === store);
      if (!builder) throw new Error(`No builder writes ${store}.`);
      await writeSession(builder, home, workspace, sample, nowMs - sample.hoursAgo * HOUR_MS, hook);
    }
  }
}
