import type { ChangedBy } from '../../../shared/model.ts';
import { CLOCK_SLACK_MS } from '../support/sides.ts';
import { reaches } from './parts.ts';
import { type Event, isWrite } from './trail.ts';
import type { Surroundings } from './turn-log.ts';
import type { Sources, Trail, Walk } from './walk.ts';
import { statOf } from './workspace.ts';

/** `nobody` where the turn did nothing that could have changed the file. */
export type Author = ChangedBy | 'agent' | 'nobody';

/** Whether a command that an earlier turn left running names the file. */
function isLeftToBackground({ around, deedsOf }: Sources, { turn, path }: Trail): boolean {
  const deeds = around(turn).earlier.flatMap(deedsOf);
  return deeds.some(
    (deed) => deed.type === 'command' && deed.outcome === 'running' && deed.parts.some((part) => reaches(part, path)),
  );
}

/** A command that may not have run, or may have found nothing to do, did nothing to a file that is older than it. */
function isSpared({ store }: Sources, { path, turn, copies }: Trail, writes: Event[]): boolean {
  const isDoubtful = (event: Event) =>
    (event.type === 'touch' && event.part?.does !== 'set-mode') ||
    (event.type !== 'arrive' && 'isSure' in event && !event.isSure);
  const stat = copies.atNextPrompt === undefined && writes.every(isDoubtful) ? statOf(store, path) : undefined;
  return stat !== undefined && !stat.isDirectory() && stat.mtimeMs < turn.startedAtMs - CLOCK_SLACK_MS;
}

/**
 * A file is the turn's when one of its calls names the file or a folder above it, or when it is seen to change while
 * one of them runs. A difference that only the next prompt saw may be the user's own.
 */
export function authorOf(sources: Sources, surroundings: Surroundings, walk: Walk, trail: Trail): Author {
  const { events, path, copies } = trail;
  const edits = events.flatMap(({ deed }) => (deed.type === 'edit' ? deed : []));
  if (edits.length > 0) {
    // An agent's own rewind covers a subagent's edit only in a file that it had a copy of by then.
    const isCopied = copies.atPrompt !== undefined || (copies.atFirstChange !== undefined && !edits[0]?.bySubagent);
    return !isCopied && edits.some(({ bySubagent }) => bySubagent) ? 'subagent' : 'agent';
  }
  const steps = events.filter(({ type }) => type !== 'text');
  const writes = steps.filter(isWrite);
  if (steps.length === 0 || (writes.length > 0 && isSpared(sources, trail, writes))) return 'nobody';
  const patches = writes.flatMap(({ deed }) => (deed.type === 'patch' ? deed : []));
  if (patches.length > 0) return patches.some(({ bySubagent }) => bySubagent) ? 'subagent' : 'agent';
  if (writes.some(({ part }) => part && part.does !== 'anything')) return 'shell';
  const isOnlyMentioned = (event: Event) =>
    event.type === 'touch' && event.odds === 'likely' && event.part !== undefined;
  if (writes.every(isOnlyMentioned) && walk.inWorkspace(trail).length === 0)
    return copies.changedAfterwards ? 'nobody' : 'unknown';
  // It changed while a command ran, which others can do too.
  const isForeign = steps.some(({ fromMs, toMs }) => surroundings.isEditedElsewhere(path, fromMs, toMs));
  return isForeign || isLeftToBackground(sources, trail) ? 'unknown' : 'shell';
}
