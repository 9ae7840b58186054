import { applyEdits, findNodeAtLocation, type JSONPath, modify, parseTree } from 'jsonc-parser';
import { quote } from 'shell-quote';
import { RewindowError } from '../../shared/errors.ts';
import { LIMITS } from '../../shared/limits.ts';
import type { HookPart } from '../stores/parts.ts';
import { fieldsOf, isFields } from '../stores/support/json-fields.ts';
import type { SettingsFile } from '../stores/support/settings-file.ts';
import { hookFile } from './layout.ts';

/** The agent's own limit, for a hook that hangs in the system. */
const AGENTS_PATIENCE_MS = LIMITS.hookMs + 5000;

export interface Installation {
  dir: string;
  source: string;
  part: HookPart;
}

/** Whatever has been moved or removed, it prints nothing and succeeds: an agent may block a prompt whose hook fails. */
export function hookCommand(
  { dir, source, part }: Installation,
  node = process.execPath,
  platform = process.platform,
): string {
  const spelled = (path: string): string => (platform === 'win32' ? path.replaceAll('\\', '/') : path);
  const [program, script] = [spelled(node), spelled(hookFile(dir))];
  if (platform === 'win32' && part.windowsShell === 'powershell') {
    const call = (name: string): string =>
      `& ${[name, script, source].map((word) => `'${word.replace(/['‘’]/g, '$&$&')}'`).join(' ')} *> $null`;
    return `try { ${call(program)} } catch { try { ${call('node')} } catch {} }; exit 0`;
  }
  const call = (name: string): string => `${quote([name, script, source])} >/dev/null 2>&1`;
  return `${call(program)} || ${call('node')} || true`;
}

const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);

/** Where in the settings our commands stand. They name our script, whichever Node they name. */
function placesOf(settings: unknown, installation: Installation): { event: string; path: JSONPath; command: string }[] {
  const [, script = ''] = /NODE'? (.*?) (?:>\/dev|\*>)/.exec(hookCommand(installation, 'NODE')) ?? [];
  return Object.entries(fieldsOf(fieldsOf(settings).hooks)).flatMap(([event, groups]) =>
    listOf(groups).flatMap((group, groupAt) =>
      listOf(fieldsOf(group).hooks).flatMap((hook, at) => {
        const command = String(fieldsOf(hook).command);
        return command.includes(script) ? [{ event, path: ['hooks', event, groupAt, 'hooks', at], command }] : [];
      }),
    ),
  );
}

export function isInstalled({ settings }: SettingsFile, installation: Installation): boolean {
  const events = new Set(placesOf(settings, installation).map(({ event }) => event));
  return Object.keys(installation.part.protocol.events).every((event) => events.has(event));
}

/** A byte order mark counts as white space here, so that offsets hold. */
const parsable = (text: string): string => text.replace(/^\uFEFF/, ' ');
const nodeAt = (text: string, path: JSONPath) => {
  const root = parseTree(parsable(text), [], { allowTrailingComma: true });
  return root && findNodeAtLocation(root, path);
};

/** Appends to an object or a list, and touches no other character, so that `without` gives the same bytes back. */
function appended(text: string, path: JSONPath, key: string | undefined, value: unknown): string {
  const parent = nodeAt(text, path);
  if (!parent) return appended(text, path.slice(0, -1), String(path.at(-1)), key ? { [key]: value } : [value]);
  const [unit, newline] = [/^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ', text.includes('\r\n') ? '\r\n' : '\n'];
  const lineAt = (depth: number): string => newline + unit.repeat(depth);
  const line = lineAt(path.length + 1);
  const entry = `${line}${key ? `"${key}": ` : ''}${JSON.stringify(value, null, unit).replaceAll('\n', line)}`;
  const last = parent.children?.at(-1);
  const offset = last ? last.offset + last.length : parent.offset + 1;
  const closing = parent.length === 2 ? lineAt(path.length) : '';
  return applyEdits(text, [{ offset, length: 0, content: last ? `,${entry}` : entry + closing }]);
}

/** What is left empty goes too. */
function without(text: string, path: JSONPath): string {
  const above = path.slice(0, path.length === 5 ? 3 : -1);
  const isLast = path.length > 1 && nodeAt(text, path.slice(0, -1))?.children?.length === 1;
  if (isLast) return without(text, above);
  const node = nodeAt(text, path);
  const entry = node?.parent?.type === 'property' ? node.parent : node;
  const siblings = entry?.parent?.children ?? [];
  const previous = entry && siblings[siblings.indexOf(entry) - 1];
  const rest =
    entry && siblings.length === 1 ? text.slice(0, entry.offset) + text.slice(entry.offset + entry.length) : '';
  if (/^\s*\{\s*\}\s*$/.test(rest)) return rest.replace(/\{\s*\}/, '{}');
  if (!entry || !previous) return applyEdits(text, modify(parsable(text), path, undefined, {}));
  const offset = previous.offset + previous.length;
  return applyEdits(text, [{ offset, length: entry.offset + entry.length - offset, content: '' }]);
}

export function withoutHooks({ text, settings }: SettingsFile, installation: Installation): string {
  return placesOf(settings, installation).reduceRight((edited, { path }) => without(edited, path), text);
}

export function withHooks(file: SettingsFile, installation: Installation): string {
  const { part } = installation;
  const [command, events] = [hookCommand(installation), Object.keys(part.protocol.events)];
  if (
    isInstalled(file, installation) &&
    placesOf(file.settings, installation).every((place) => place.command === command)
  )
    return file.text;
  const { hooks = {} } = file.settings;
  if (!isFields(hooks) || events.some((event) => !Array.isArray(hooks[event] ?? [])))
    throw new RewindowError(
      'bad_request',
      `Cannot use ${file.file}. Its "hooks" are not in the form that the agent reads.`,
    );
  const more = process.platform === 'win32' ? part.windowsFields : undefined;
  const group = { hooks: [{ type: 'command', command, timeout: AGENTS_PATIENCE_MS / part.timeoutUnitMs, ...more }] };
  const bare = withoutHooks(file, installation);
  return events.reduce(
    (text, event) => appended(text, ['hooks', event], undefined, group),
    nodeAt(bare, []) ? bare : `${bare}{}\n`,
  );
}
