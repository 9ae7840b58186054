import { applyEdits, modify, type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import { RewindowError } from '../../../shared/errors.ts';
import type { Problem } from '../../../shared/model.ts';
import type { Rewrite } from '../parts.ts';
import { readBytes } from './disk.ts';
import { StampedCache } from './file-stamps.ts';
import { type Fields, fieldsOf, isFields } from './json-fields.ts';

const BOM = '\uFEFF';

/** An agent's JSON settings. A file that is missing or has a problem has none. */
export interface SettingsFile {
  file: string;
  /** With its byte order mark. */
  text: string;
  settings: Fields;
  problem?: Problem;
}

function readSettingsFile(file: string): SettingsFile {
  const bytes = readBytes(file);
  if (bytes.state !== 'ok') {
    return { file, text: '', settings: {}, problem: bytes.state === 'failed' ? bytes.problem : undefined };
  }
  const text = bytes.value.toString();
  const refuse = (detail: string): SettingsFile => ({
    file,
    text,
    settings: {},
    problem: { code: 'bad-record', file, detail },
  });
  if (!Buffer.from(text).equals(bytes.value)) return refuse('It is not saved as UTF-8.');
  const errors: ParseError[] = [];
  const options = { allowTrailingComma: true, allowEmptyContent: true };
  const settings: unknown = parse(text.replace(/^\uFEFF/, ' '), errors, options) ?? {};
  const [error] = errors;
  if (error) {
    const line = text.slice(0, error.offset).split('\n').length;
    return refuse(`It is not valid JSON: ${printParseErrorCode(error.error)} on line ${line}.`);
  }
  return isFields(settings) ? { file, text, settings } : refuse('It does not hold a JSON object.');
}

const cache = new StampedCache<SettingsFile & { state: 'ok' }>(5000);

/** For listings, which ask every few seconds. */
export const cachedSettingsFile = (file: string): SettingsFile =>
  cache.get(file, () => ({ ...readSettingsFile(file), state: 'ok' }));

export function readOrRefuse(file: string): SettingsFile {
  const read = readSettingsFile(file);
  if (!read.problem) return read;
  throw new RewindowError('bad_request', `Cannot use ${file}. ${read.problem.detail}`);
}

/** A key with dots names a nested setting. */
export function settingAt(settings: unknown, key: string): unknown {
  return key.split('.').reduce((value, name) => fieldsOf(value)[name], settings);
}

/** Keeps every other key, comments, indentation and line endings. Empty when nothing would change. */
export function planSettings({ file, text, settings }: SettingsFile, values: Fields): Rewrite[] {
  const changes = Object.entries(values).filter(([key, value]) => settingAt(settings, key) !== value);
  if (changes.length === 0) return [];
  const bom = text.startsWith(BOM) ? BOM : '';
  let body = text.slice(bom.length).trim() === '' ? '{}\n' : text.slice(bom.length);
  const indent = /^[ \t]+(?=")/m.exec(body)?.[0] ?? '  ';
  const formattingOptions = { insertSpaces: indent[0] === ' ', tabSize: indent.length };
  for (const [key, value] of changes) {
    try {
      body = applyEdits(body, modify(body, key.split('.'), value, { formattingOptions }));
    } catch (cause) {
      throw new RewindowError('bad_request', `${file} has something other than an object on the way to ${key}.`, {
        cause,
      });
    }
    if (settingAt(parse(body), key) !== value)
      throw new RewindowError('bad_request', `${file} sets ${key} more than once.`);
  }
  return [{ type: 'rewrite', path: file, text: bom + body }];
}
