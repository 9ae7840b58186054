import { z } from 'zod';

export const EffectKind = z.enum(['database', 'dependencies', 'git', 'network', 'process', 'files', 'other']);
export type EffectKind = z.infer<typeof EffectKind>;

/** Finer than the kind, and in the order that they are shown: the hardest to take back first. */
export const EffectTopic = z.enum([
  'database',
  'dependencies',
  'git',
  'network',
  'outside-tool',
  'process',
  'environment',
  'files',
  'shell-file',
  'subagent-edit',
  'other',
  'check', // a build, a test or a linter
]);
export type EffectTopic = z.infer<typeof EffectTopic>;

/** Something a turn did that no file restore takes back. */
export const Effect = z.object({
  kind: EffectKind,
  topic: EffectTopic,
  /** The part of the command line that did it; for an outside tool its name, and for a file its path. */
  command: z.string(),
  /** A word or two, such as `pnpm add`. */
  label: z.string(),
  /** A command that the user may want to run after a restore. Rewindow never runs it. */
  nextStep: z.string().optional(),
});
export type Effect = z.infer<typeof Effect>;

/** The effects worth a warning. Checks are folded away, and a restore does take back a subagent's edit. */
export function lastingEffects<Item extends Effect>(effects: readonly Item[]): Item[] {
  return effects.filter(({ topic }) => topic !== 'check' && topic !== 'subagent-edit');
}

export function groupByTopic<Item extends Effect>(effects: readonly Item[]): [EffectTopic, Item[]][] {
  return EffectTopic.options
    .map((topic): [EffectTopic, Item[]] => [topic, effects.filter((effect) => effect.topic === topic)])
    .filter(([, group]) => group.length > 0);
}
