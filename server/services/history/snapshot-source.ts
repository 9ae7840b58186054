import { onlyReads } from '../../domain/effects/classify.ts';
import { mergeReadings, type Reading } from '../../domain/readings.ts';
import { relativeInside } from '../../domain/recorded-path.ts';
import { type Circumstances, readingOfSighting } from '../../domain/sighting.ts';
import type { Turn } from '../../domain/turn.ts';
import type { WorkerPool } from '../../workers/pool.ts';
import type { SideSource } from './sources.ts';
import type { Turns } from './turns.ts';

const ranCommands = ({ commands, outsideTools = [] }: Turn): boolean =>
  outsideTools.length > 0 || !commands.every(onlyReads);

function othersBeside(turns: Turns, turn: Turn): Circumstances['others'] {
  const { workspace, localPath } = turn.session;
  const isNear = (other: string | null): boolean =>
    other !== null &&
    workspace !== null &&
    (relativeInside(workspace, other) ?? relativeInside(other, workspace)) !== null;
  const others = turns.during(turn).filter(({ session, span, identity }) => {
    const isHere = span ? span.workspaceId === turn.span?.workspaceId : isNear(session.workspace);
    return isHere && identity !== turn.identity && session.subagentOfId !== turn.sessionId;
  });
  const named = new Set(others.flatMap(({ namedPaths }) => namedPaths));
  return {
    named: (path) => named.has(localPath(path)),
    ranCommands: others.some(ranCommands),
  };
}

/** The snapshots that hooks took in a protected workspace. */
export function snapshotSource(dir: string, turns: Turns, pool: WorkerPool): SideSource {
  const tasks = () => pool.tasks('protection');
  return {
    async read(_session, asked, { weaker }) {
      const recorded = asked.flatMap((turn, at) => {
        const { files, gaps } = mergeReadings(weaker[at] ?? []);
        const logged = new Map(files.map((file) => [file.path, file]));
        return turn.span && turn.isSnapshotted ? { turn, span: turn.span, logged, gaps } : [];
      });
      const jobs = recorded.map(({ span, logged }) => ({ span, listed: [...logged.keys()] }));
      const sightings = jobs.length > 0 ? await tasks().readSpans(dir, jobs) : [];
      const readings = new Map<Turn, Reading>();
      for (const [at, { turn, ...known }] of recorded.entries()) {
        const sighting = sightings[at] ?? { failure: '' };
        if ('failure' in sighting)
          readings.set(turn, {
            files: [],
            problems: [{ code: 'damaged-content', file: dir, detail: sighting.failure }],
          });
        else
          readings.set(
            turn,
            readingOfSighting(sighting, {
              ...turn,
              ...known,
              ranCommands: ranCommands(turn),
              others: othersBeside(turns, turn),
            }),
          );
      }
      return asked.map((turn) => [readings.get(turn) ?? []].flat());
    },
    async fetch({ store }, asked, wanted) {
      const scans = asked.filter((turn) => turn.isSnapshotted).map((turn) => turn.scan);
      return store && scans.length > 0 ? tasks().fetchFromSpans(dir, store, scans, wanted) : new Map();
    },
  };
}
