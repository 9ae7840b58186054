import { z } from 'zod';
import { LocalText } from '../model.ts';
import type { Endpoint } from './endpoint.ts';

const Pattern = z
  .string()
  .regex(/^[^!#\n\r\0][^\n\r\0]{0,199}$/, 'A pattern is one line, and starts with neither ! nor #.');

export const ProtectRequest = z.strictObject({
  kind: z.enum(['protect', 'unprotect']),
  folders: z.array(z.string().min(1).max(4096)).max(1000).optional(),
  /** Every git project in which an agent works. To unprotect, every workspace. */
  all: z.boolean().optional(),
  /** Ignored files and secrets to record all the same, as in `.gitignore`. Left out to keep the present patterns. */
  include: z.array(Pattern).max(100).optional(),
});
export type ProtectRequest = z.infer<typeof ProtectRequest>;

/** The first few, and how many there are. */
const Some = z.object({ paths: z.array(z.string()), count: z.number() });

export const FolderPreview = z.object({
  path: z.string(),
  include: z.array(z.string()),
  fileCount: z.number(),
  sizeBytes: z.number(),
  leftOut: z.object({ ignored: Some, sensitive: Some, 'too-large': Some, unreadable: Some }),
});
export type FolderPreview = z.infer<typeof FolderPreview>;

export const ProtectPreview = z.object({
  /** When protecting, each with what its first snapshot will hold. */
  folders: z.array(FolderPreview),
  /** The agents that will run the hook, or that stop running it. */
  agents: z.array(
    z.object({
      label: z.string(),
      file: z.string(),
      /** What the user must still do in the agent before it runs the hook. */
      consent: LocalText.optional(),
    }),
  ),
});
export type ProtectPreview = z.infer<typeof ProtectPreview>;

export const ProtectionProblem = z.object({
  code: z.enum([
    'failed', // the last attempt to record the workspace
    'missed', // a turn has run there since, and no hook with it
    'no-hook', // an agent's settings lack it
  ]),
  /** The workspace, or the settings file. */
  path: z.string(),
  /** The cause in English, or the agent's name. */
  detail: z.string(),
  /** For `missed`: what the user must do in that agent before it runs the hook. */
  consent: LocalText.optional(),
});
export type ProtectionProblem = z.infer<typeof ProtectionProblem>;

export const Protection = z.object({
  all: z.boolean(),
  offerDismissed: z.boolean(),
  problems: z.array(ProtectionProblem),
});
export type Protection = z.infer<typeof Protection>;

export const getProtection = {
  method: 'GET',
  path: '/protection',
  summary: 'Whether every git project is protected, and what keeps turns from being recorded',
  response: Protection,
} satisfies Endpoint;

export const putProtection = {
  ...getProtection,
  method: 'PUT',
  summary: 'Dismisses the offer to protect workspaces. Protecting is a plan',
  body: Protection.pick({ offerDismissed: true }),
} satisfies Endpoint;
