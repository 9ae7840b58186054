import type { Problem } from '../../../shared/model.ts';
import type { Place } from './layout.ts';
import type { Entry, Snapshot } from './snapshots.ts';
import { type Step, type Transcript, type Turn, transcripts } from './transcript.ts';

export interface SessionTurn extends Turn {
  abandoned: boolean;
  /** The snapshot that shows the files as this turn left them. */
  next?: Snapshot;
  /** Those that its tools edited, and those that the next snapshot has otherwise after its commands. */
  paths: string[];
}

export interface Session {
  log: Transcript;
  turns: SessionTurn[];
  problems: Problem[];
}

/** The entry that was there when the snapshot was taken. */
export function entryAtPrompt(snapshot: Snapshot | undefined, path: string): Entry | undefined {
  const entry = snapshot?.entries.get(path);
  return snapshot && entry && entry.atMs <= snapshot.atMs ? entry : undefined;
}

/** A command with no result is still running, or was killed with the agent. */
function stepsOf({ steps, calls, endedAtMs: toMs }: Turn): Step[] {
  const unfinished = [...calls.values()].filter(({ name }) => name === 'run_shell_command');
  return [...steps, ...unfinished.map(({ name, atMs }): Step => ({ type: 'tool', name, fromMs: atMs, toMs }))];
}

export function readSession(transcript: string, { subagentLogs }: Place): Session {
  const { sink: log, problems } = transcripts.read(transcript);
  const subagents = subagentLogs.map((file) => transcripts.read(file));
  const delegated = subagents.flatMap(({ sink }) => sink.turns);
  const byId = new Map(log.turns.map((turn) => [turn.id, turn]));
  const standing = new Set<Turn>();
  for (let turn = log.tip; turn && !standing.has(turn); turn = byId.get(turn.parentId ?? '')) standing.add(turn);
  const snapshots = [...log.snapshots.byTime.values()].sort((a, b) => a.atMs - b.atMs);

  const turns = log.turns.map((turn, at): SessionTurn => {
    const following = log.turns[at + 1];
    const untilMs = turn.rewoundAtMs ?? following?.startedAtMs ?? Infinity;
    const theirs = delegated.filter(({ startedAtMs }) => startedAtMs >= turn.startedAtMs && startedAtMs < untilMs);
    const steps = [...stepsOf(turn), ...theirs.flatMap(stepsOf).map((step) => ({ ...step, bySubagent: true }))];
    if (theirs.length < turn.delegations.length)
      steps.push({ type: 'lost', fromMs: turn.startedAtMs, toMs: turn.endedAtMs });
    steps.sort((a, b) => a.toMs - b.toMs);
    const endedAtMs = Math.max(turn.endedAtMs, steps.at(-1)?.toMs ?? 0);
    // A rewind may have put files back, so only a snapshot from before it will do.
    const next = turn.rewoundAtMs
      ? snapshots.find(({ atMs }) => atMs > endedAtMs && atMs < untilMs)
      : following?.snapshot;
    const differing = [...(steps.some(({ type }) => type !== 'edit') ? (turn.snapshot?.entries ?? []) : [])].filter(
      ([path, { name, atMs }]) => {
        const later = entryAtPrompt(next, path);
        return later
          ? later.name !== name || (name !== null && later.atMs !== atMs)
          : atMs > (turn.snapshot?.atMs ?? 0);
      },
    );
    const edited = steps.flatMap((step) => (step.type === 'edit' ? step.path : []));
    const paths = [...new Set([...edited, ...differing.map(([path]) => path)])].sort();
    return { ...turn, steps, endedAtMs, abandoned: !standing.has(turn), next, paths };
  });
  const detail = 'Its snapshots are in a format that is newer than this Rewindow knows.';
  const novel: Problem[] = log.snapshots.isNovel ? [{ code: 'unknown-format', file: transcript, detail }] : [];
  return { log, turns, problems: [...problems, ...subagents.flatMap((each) => each.problems), ...novel] };
}
