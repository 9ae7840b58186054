import { z } from 'zod';
import { LIMITS } from '../limits.ts';
import { Id } from '../model.ts';
import { type Endpoint, PageQuery, pageOf } from './endpoint.ts';

export const Words = z.string().max(LIMITS.queryChars, `A search can be at most ${LIMITS.queryChars} characters long.`);

export const MarkedText = z.object({
  text: z.string(),
  /** Where the words were found, in order, as UTF-16 offsets into `text`. */
  marks: z.array(z.object({ start: z.number(), end: z.number() })),
});
export type MarkedText = z.infer<typeof MarkedText>;

export const Excerpt = MarkedText.extend({
  /** For a changed line: its file, from the workspace. A covered file gives no text. */
  file: z.string().optional(),
  field: z.enum(['title', 'prompt', 'path', 'command', 'pin', 'added', 'removed']),
});
export type Excerpt = z.infer<typeof Excerpt>;

export const SearchHit = z.object({
  sessionId: Id,
  /** Left out where a session's title matched. */
  checkpointId: Id.optional(),
  /** The changed file that matches best. */
  path: z.string().optional(),
  number: z.number().optional(),
  inherited: z.boolean().optional(),
  atMs: z.number(),
  session: z.object({ title: z.string(), source: z.string(), workspace: z.string().nullable() }),
  /** The title or the prompt, whether or not it matched. */
  heading: Excerpt,
  /** Whatever else matched. */
  excerpts: z.array(Excerpt),
});
export type SearchHit = z.infer<typeof SearchHit>;

export const SearchQuery = PageQuery.extend({
  /** Every word must occur somewhere in a hit. Nothing but white space has a special meaning. */
  q: Words,
  // Each hit is checked and marked, and nobody reads a hundred of them while typing.
  limit: PageQuery.shape.limit.unwrap().default(50),
  /** `changes` finds the turns that added or removed `q` as a whole. Case counts once it has a capital. */
  in: z.enum(['history', 'changes']).default('history'),
  /** For `changes`: answers with what it has after about this long. The cursor goes on from there. */
  withinMs: z.coerce.number().int().min(0).optional(),
  kind: z.enum(['session', 'checkpoint']).optional(),
  source: z.string().max(64).optional(),
  workspaceId: Id.optional(),
  sinceMs: z.coerce.number().int().optional(),
  /** The first moment that is left out. */
  untilMs: z.coerce.number().int().optional(),
});
export type SearchQuery = z.infer<typeof SearchQuery>;

export const search = {
  method: 'GET',
  path: '/search',
  summary: 'Sessions by title, and checkpoints by prompt, path, command, pin or changed text, newest first',
  query: SearchQuery,
  /** `uncomparedCount`: the changes that could not be searched, since a side is unknown or too large. */
  response: pageOf(SearchHit).extend({ uncomparedCount: z.number().optional() }),
} satisfies Endpoint;
