import { z } from 'zod';

export const EffectKind = z.enum(['database', 'dependencies', 'git', 'network', 'process', 'files', 'other']);
export type EffectKind = z.infer<typeof EffectKind>;

/** Something a turn did that no file restore takes back. */
export const Effect = z.object({ kind: EffectKind, command: z.string() });
export type Effect = z.infer<typeof Effect>;
