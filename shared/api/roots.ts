import { z } from 'zod';
import type { Endpoint } from './endpoint.ts';

const TypedPath = z.string().trim().min(1).max(4096);

export const PathMapping = z.object({ from: TypedPath, to: TypedPath });
export type PathMapping = z.infer<typeof PathMapping>;

/** A further place to read: a whole home folder, or with `source` that agent's own folder. */
export const ExtraRoot = z.object({
  path: TypedPath,
  source: z.string().max(64).nullable(),
  /** From paths as the store recorded them to paths on this machine. */
  pathMap: z.array(PathMapping).max(50),
  options: z.record(z.string().max(64), TypedPath),
});
export type ExtraRoot = z.infer<typeof ExtraRoot>;

const Roots = z.object({ roots: z.array(ExtraRoot).max(100) });

export const getRoots = {
  method: 'GET',
  path: '/roots',
  summary: 'The further places that are read',
  response: Roots,
} satisfies Endpoint;

export const putRoots = {
  method: 'PUT',
  path: '/roots',
  summary: 'Replaces the further places, and answers once they are indexed',
  body: Roots,
  response: Roots,
} satisfies Endpoint;
