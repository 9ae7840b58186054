import { join } from 'node:path';
import { applyEdits, modify, type ParseError, parse, printParseErrorCode } from 'jsonc-parser';
import { RewindowError } from '../../../shared/errors.ts';
import type { Problem } from '../../../shared/model.ts';
import type { SettingsEditor } from '../store.ts';
import { readBytes } from '../support/disk.ts';
import { isFields } from './json-fields.ts';

const KEY = 'cleanupPeriodDays';
const DEFAULT_DAYS = 30;
const MAX_DAYS = 99_999;
const BOM = '\uFEFF';

interface SettingsFile {
  file: string;
  /** With its byte order mark. */
  text: string;
  value?: unknown;
  problem?: Problem;
}

function readSettings(root: string): SettingsFile {
  const file = join(root, 'settings.json');
  const bytes = readBytes(file);
  if (bytes.state !== 'ok') return { file, text: '', problem: bytes.state === 'failed' ? bytes.problem : undefined };
  const text = bytes.value.toString();
  const refuse = (detail: string): SettingsFile => ({ file, text, problem: { code: 'bad-record', file, detail } });
  if (!Buffer.from(text).equals(bytes.value)) return refuse('It is not saved as UTF-8.');
  const errors: ParseError[] = [];
  const options = { allowTrailingComma: true, allowEmptyContent: true };
  const settings: unknown = parse(text.replace(/^\uFEFF/, ' '), errors, options) ?? {};
  const [error] = errors;
  if (error) {
    const line = text.slice(0, error.offset).split('\n').length;
    return refuse(`It is not valid JSON: ${printParseErrorCode(error.error)} on line ${line}.`);
  }
  return isFields(settings) ? { file, text, value: settings[KEY] } : refuse('It does not hold a JSON object.');
}

function readOrRefuse(root: string): SettingsFile {
  const settings = readSettings(root);
  if (!settings.problem) return settings;
  throw new RewindowError('bad_request', `Cannot use ${settings.file}. ${settings.problem.detail}`);
}

const isDays = (value: unknown): value is number => Number.isInteger(value) && Number(value) >= 1;

/** How long Claude Code keeps a session that is not written to. */
export function retentionOf(root: string): { days: number; problem?: Problem } {
  const { file, value, problem } = readSettings(root);
  if (isDays(value)) return { days: value };
  if (value === undefined) return { days: DEFAULT_DAYS, problem };
  const detail = `${KEY} is ${JSON.stringify(value)}, but must be a whole number from 1. With 0, old versions delete every session.`;
  return { days: DEFAULT_DAYS, problem: { code: 'bad-record', file, detail } };
}

export const settingsEditor: SettingsEditor = {
  async read(store) {
    const { file, value } = readOrRefuse(store.root);
    return [
      {
        key: KEY,
        label: { en: 'Days that an unused session is kept', zh: '未使用的会话保留天数' },
        file,
        value: typeof value === 'number' ? value : DEFAULT_DAYS,
        isDefault: typeof value !== 'number',
        min: 1,
        max: MAX_DAYS,
        restartNote: {
          en: 'Restart Claude Code: a session that is already open may still clean up by the old value.',
          zh: '请重启 Claude Code：已经打开的会话仍可能按旧的天数清理。',
        },
      },
    ];
  },

  async plan(store, { [KEY]: days, ...others }) {
    const [unknownKey] = Object.keys(others);
    if (unknownKey) throw new RewindowError('bad_request', `Claude Code has no retention setting ${unknownKey}.`);
    if (days === undefined) return [];
    if (!isDays(days) || days > MAX_DAYS) {
      const message = `${KEY} must be a whole number from 1 to ${MAX_DAYS}. With 0, old versions delete every session.`;
      throw new RewindowError('bad_request', message);
    }
    const { file, text, value } = readOrRefuse(store.root);
    if (value === days) return [];
    const bom = text.startsWith(BOM) ? BOM : '';
    const body = text.slice(bom.length).trim() === '' ? '{}\n' : text.slice(bom.length);
    const indent = /^[ \t]+(?=")/m.exec(body)?.[0] ?? '  ';
    const formattingOptions = { insertSpaces: indent[0] === ' ', tabSize: indent.length };
    const edited = applyEdits(body, modify(body, [KEY], days, { formattingOptions }));
    if (parse(edited)[KEY] !== days) throw new RewindowError('bad_request', `${file} sets ${KEY} more than once.`);
    return [{ type: 'rewrite', path: file, text: bom + edited }];
  },
};
