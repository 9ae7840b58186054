import type { Plan, Skipped, Step } from './api/plans.ts';

/** A plan has a step for each path. People think in sessions. */
export interface StepGroup extends Pick<Step, 'sessionId' | 'title' | 'note'> {
  key: string;
  sizeBytes: number;
  paths: string[];
}

/** Largest first. */
export function groupSteps({ steps }: Pick<Plan, 'steps'>): StepGroup[] {
  const groups = new Map<string, StepGroup>();
  for (const { type, sessionId, title, note, path, sizeBytes = 0 } of steps) {
    if (type === 'copy') continue;
    const key = sessionId ?? note?.en ?? title ?? '';
    const group = groups.get(key) ?? { key, sessionId, title, note, sizeBytes: 0, paths: [] };
    groups.set(key, group);
    group.sizeBytes += sizeBytes;
    if (path !== undefined) group.paths.push(path);
  }
  // Marking a record as cleaned makes it a little longer.
  for (const group of groups.values()) group.sizeBytes = Math.max(0, group.sizeBytes);
  return [...groups.values()].sort((a, b) => b.sizeBytes - a.sizeBytes);
}

/** One entry for each session and reason, however many of its turns or files that covers. */
export function groupSkipped({ skipped }: Pick<Plan, 'skipped'>): (Skipped & { key: string })[] {
  const keyed = skipped.map((item) => ({
    ...item,
    key: `${item.reason} ${item.sessionId ?? item.path ?? item.note?.en}`,
  }));
  return [...new Map(keyed.map((item) => [item.key, item])).values()];
}

/** The sources whose own rewind loses something, because a step takes from a session that they still have. */
export function losingSources({ steps, cleanup }: Plan): string[] {
  const touched = new Set(steps.map((step) => step.sessionId));
  return [...new Set(cleanup?.liveSessions?.filter(({ id }) => touched.has(id)).map(({ source }) => source))];
}
