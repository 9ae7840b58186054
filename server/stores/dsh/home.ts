import { dirname, join, posix, resolve, win32 } from 'node:path';
import { mapPath, rulesOf } from '../../domain/recorded-path.ts';
import type { Machine, Store } from '../store.ts';

export const AGENT = 'DeepSeek Harness';

/** Where each checkpoint plugin keeps its data, below the DSH home. */
export const PLUGIN_DATA = {
  dock: 'edit-checkpoints',
  snapshots: 'snapshot-manager',
  rewindTable: 'storages/checkpoints.json',
  rewindCopies: 'dsh-checkpoint-rewind',
} as const;

export const NEWER_PLUGIN = 'It is not of version 1 or 2, so a newer release of the plugin may have written it.';

/** The value of a root's option that names a file or folder. A relative one starts at the DSH home. */
export function optionPath({ root, options }: Store, key: string): string | undefined {
  const typed = options[key]?.trim().replace(/^(["'])(.*)\1$/, '$2');
  return typed
    ? resolve(
        root,
        typed.replace(/^~(?=$|[\\/])/, () => dirname(root)),
      )
    : undefined;
}

/** A folder that a plugin's own settings name, on this machine. */
export function configuredFolder({ root, pathMap }: Store, recorded: string): string {
  return rulesOf(recorded).isAbsolute(recorded) ? resolve(mapPath(pathMap, recorded)) : resolve(root, recorded);
}

export function locateHome({ home, variables, platform }: Machine): string[] {
  const paths = platform === 'win32' ? win32 : posix;
  const configured = variables.DSH_HOME?.trim();
  if (!configured) return [paths.join(home, '.dsh')];
  return [/^~(?:$|[\\/])/.test(configured) ? paths.join(home, configured.slice(1)) : paths.resolve(configured)];
}

/** How DSH spells a session id as a folder name. */
export function escapeName(text: string): string {
  return text.replace(/[^\w.-]/g, (unit) => `~${unit.charCodeAt(0).toString(16).toUpperCase().padStart(4, '0')}`);
}

export function unescapeName(name: string): string {
  return name.replace(/~([0-9A-F]{4})/g, (_, hex: string) => String.fromCharCode(Number.parseInt(hex, 16)));
}

export function sessionFolder(root: string, cwd: string, sessionId: string): string {
  const project = escapeName(cwd.replace(/[/\\:]+/g, '-').replace(/^-+/, '') || 'root').slice(0, 251);
  return join(root, 'sessions', `--${project}--`, escapeName(sessionId));
}

export function turnId(sessionId: string, turn: number): string {
  return `${sessionId}:${turn}`;
}

export function turnNumberOf(nativeId: string): number {
  return Number(nativeId.slice(nativeId.lastIndexOf(':') + 1));
}
