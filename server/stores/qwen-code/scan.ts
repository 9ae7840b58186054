import type { MidTurn, Scan, ScannedTurn, SessionEntry } from '../store.ts';
import { lastWriteMs } from '../support/file-stamps.ts';
import { isRecent } from '../support/recent.ts';
import { digestOf, Survey } from '../support/survey.ts';
import type { Place } from './layout.ts';
import { readSession } from './session.ts';
import { transcripts } from './transcript.ts';

export function scanSession({ place, modifiedAtMs }: SessionEntry<Place>): Scan<null, string> {
  if (!place.transcript) {
    const session = { title: '', workspace: null, createdAtMs: modifiedAtMs, updatedAtMs: modifiedAtMs };
    return { session, turns: [], problems: [], cursor: null };
  }
  const { log, turns, problems } = readSession(place.transcript, place);
  const stored = new Set(new Survey().entries(place.backups).map(({ name }) => name));
  const scanned = turns.map((turn): ScannedTurn<string> => {
    const { id, parentId, prompt, startedAtMs, endedAtMs, paths, steps, marks, abandoned, inherited } = turn;
    const outsideTools = steps.flatMap((step) =>
      step.type === 'tool' && step.name.startsWith('mcp__') ? step.name : [],
    );
    const entries = paths.flatMap((path) => [turn.snapshot, turn.next].map((each) => each?.entries.get(path)));
    const copies = entries.map((it) => it && [it.name, stored.has(it.name ?? ''), log.snapshots.isOverwritten(it)]);
    return {
      ...{ nativeId: id, parentId, prompt, startedAtMs, endedAtMs, paths, lineage: id },
      commands: steps.flatMap((step) => (step.type === 'command' ? step.command : [])),
      ...(outsideTools.length > 0 && { outsideTools }),
      ...(marks.length > 0 && { marks: [...marks] }),
      ...(abandoned && { abandoned }),
      ...(inherited && { inherited }),
      ...(steps.some((step) => step.type === 'command' && step.outcome === 'running') && { leavesRunning: true }),
      // The reader goes to the log, so this only has to change with the answer.
      locator: digestOf([steps, copies, turn.next?.atMs, turn.rewoundAtMs]),
    };
  });
  const { title, workspace = null, forkedFrom } = log;
  const createdAtMs = log.createdAtMs || modifiedAtMs;
  const updatedAtMs = Math.max(createdAtMs, turns.at(-1)?.endedAtMs ?? 0);
  const session = { title, workspace, createdAtMs, updatedAtMs, ...(forkedFrom && { forkedFrom }) };
  return { session: turns.length > 0 || title ? session : null, turns: scanned, problems, cursor: null };
}

export function midTurnOf({ place: { transcript, subagentLogs } }: SessionEntry<Place>, nowMs: number): MidTurn | null {
  // While a subagent works, the transcript that waits for it is not written to.
  if (!transcript || !isRecent(lastWriteMs([transcript, ...subagentLogs]), nowMs)) return null;
  const { sink, problems } = transcripts.read(transcript);
  // Not knowing must not clear the way for a restore.
  return sink.isMidTurn || problems.some(({ code }) => code === 'cannot-read') ? { by: 'log', file: transcript } : null;
}
