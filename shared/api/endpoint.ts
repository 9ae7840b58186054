import { z } from 'zod';
import { LIMITS } from '../limits.ts';
import { Id } from '../model.ts';

/** One route, as the server, the dashboard and the command line all know it. */
export interface Endpoint {
  method: 'GET' | 'POST' | 'PUT' | 'DELETE';
  /** Below `/api`, with `:name` for each of `params`. */
  path: string;
  summary: string;
  params?: z.ZodObject;
  query?: z.ZodObject;
  body?: z.ZodType;
  /** Left out where the answer is bytes rather than JSON. */
  response?: z.ZodType;
}

type Part<E, Key extends string> = E extends Record<Key, infer Schema extends z.ZodType> ? z.output<Schema> : undefined;

export type ResponseOf<E extends Endpoint> = Part<E, 'response'>;

/** What a handler receives, after validation. */
export interface RequestOf<E extends Endpoint> {
  params: Part<E, 'params'>;
  query: Part<E, 'query'>;
  body: Part<E, 'body'>;
  /** Aborts when the client leaves. */
  signal: AbortSignal;
}

/** What a client passes. */
export interface CallOf<E extends Endpoint> {
  params?: Part<E, 'params'>;
  query?: Partial<Part<E, 'query'>>;
  body?: E extends { body: infer Schema extends z.ZodType } ? z.input<Schema> : undefined;
}

export const IdParams = z.object({ id: Id });

export const PageQuery = z.object({
  cursor: z.string().max(200).optional(),
  limit: z.coerce.number().int().min(1).max(LIMITS.pageSize).default(100),
});
export type PageQuery = z.infer<typeof PageQuery>;

export interface Page<Item> {
  items: Item[];
  nextCursor: string | null;
}

export function pageOf<Item extends z.ZodType>(item: Item) {
  return z.object({ items: z.array(item), nextCursor: z.string().nullable() });
}

export function urlOf<E extends Endpoint>(endpoint: E, call: CallOf<E> = {}): string {
  const params: Record<string, unknown> = call.params ?? {};
  const path = endpoint.path.replace(/:(\w+)/g, (_, name: string) => encodeURIComponent(String(params[name])));
  const query = Object.entries(call.query ?? {})
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name}=${encodeURIComponent(String(value))}`);
  return `/api${path}${query.length > 0 ? `?${query.join('&')}` : ''}`;
}
