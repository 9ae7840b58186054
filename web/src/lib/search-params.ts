import type { z } from 'zod';
import { Id } from '../../../shared/model.ts';

/** A search parameter that may be missing. One that was mistyped counts as missing. */
export function optionalParam<Schema extends z.ZodType>(schema: Schema) {
  return schema.optional().catch(undefined);
}

export const idParam = optionalParam(Id);

// The router's default reads values as JSON, which turns an id of digits into a number.
export function parseSearch(search: string): Record<string, string> {
  return Object.fromEntries(new URLSearchParams(search));
}

export function stringifySearch(search: Record<string, unknown>): string {
  const given = Object.entries(search).filter(([, value]) => value !== undefined);
  return given.length > 0 ? `?${new URLSearchParams(given.map(([name, value]) => [name, String(value)]))}` : '';
}
