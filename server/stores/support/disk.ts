import { type Dirent, lstatSync, readdirSync, readFileSync, type Stats, statSync } from 'node:fs';
import type { z } from 'zod';
import type { Problem } from '../../../shared/model.ts';
import { causeOf, isMissing } from '../../domain/system-error.ts';

/** Only a missing file counts as absent. Any other failure is a problem, and proves nothing. */
export type Read<Value> = { state: 'ok'; value: Value } | { state: 'missing' } | { state: 'failed'; problem: Problem };

function attempt<Value>(file: string, code: Problem['code'], read: () => Value): Read<Value> {
  try {
    return { state: 'ok', value: read() };
  } catch (error) {
    return isMissing(error)
      ? { state: 'missing' }
      : { state: 'failed', problem: { code, file, detail: causeOf(error) } };
  }
}

export function listFolder(folder: string): Read<Dirent[]> {
  const listed = attempt(folder, 'cannot-list', () => readdirSync(folder, { withFileTypes: true }));
  if (listed.state !== 'missing') return listed;
  const itself = attempt(folder, 'cannot-list', () => lstatSync(folder));
  if (itself.state !== 'ok') return itself;
  const detail = itself.value.isSymbolicLink() ? 'It is a link to a place that is not there.' : 'It is not a folder.';
  return { state: 'failed', problem: { code: 'cannot-list', file: folder, detail } };
}

export function statFile(file: string): Read<Stats> {
  return attempt(file, 'cannot-read', () => statSync(file));
}

export function readBytes(file: string): Read<Buffer> {
  return attempt(file, 'cannot-read', () => readFileSync(file));
}

export function readText(file: string): Read<string> {
  return attempt(file, 'cannot-read', () => new TextDecoder().decode(readFileSync(file)));
}

export function readJson<Schema extends z.ZodType>(file: string, schema: Schema): Read<z.output<Schema>> {
  const text = readText(file);
  if (text.state !== 'ok') return text;
  const json = attempt(file, 'bad-record', (): unknown => JSON.parse(text.value));
  if (json.state !== 'ok') return json;
  const parsed = schema.safeParse(json.value);
  if (parsed.success) return { state: 'ok', value: parsed.data };
  const detail = parsed.error.issues.map((issue) => `${issue.path.join('.') || 'the file'}: ${issue.message}`)[0] ?? '';
  return { state: 'failed', problem: { code: 'bad-record', file, detail } };
}

/** A name from a store's own data that is safe to join to one of its folders. */
export function isPlainName(name: string): boolean {
  return /^[^/\\:\0]+$/.test(name) && name !== '.' && name !== '..';
}
