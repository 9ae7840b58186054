import { z } from 'zod';
import type { Endpoint } from './endpoint.ts';

export const Finding = z.object({
  area: z.enum(['stores', 'index', 'state', 'vault', 'operations', 'protection']),
  level: z.enum(['ok', 'warning', 'error']),
  message: z.string(),
  /** What to do about it. */
  advice: z.string().optional(),
});
export type Finding = z.infer<typeof Finding>;

export const runCheckup = {
  method: 'POST',
  path: '/checkup',
  summary: 'Checks the stores, both databases, every vault object and unfinished operations',
  response: z.object({ findings: z.array(Finding) }),
} satisfies Endpoint;

export const adoptVault = {
  method: 'POST',
  path: '/checkup/adopt-vault',
  summary: 'Accepts a state.db that did not fill the vault; emptying the trash then deletes what it does not hold',
  response: z.object({}),
} satisfies Endpoint;
