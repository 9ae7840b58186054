import { posix, win32 } from 'node:path';
import type { Machine } from '../store.ts';

export const AGENT = 'DeepSeek Harness';

/** Where each checkpoint plugin keeps its data, below the DSH home. */
export const PLUGIN_DATA = {
  dock: 'edit-checkpoints',
  snapshots: 'snapshot-manager',
  rewindTable: 'storages/checkpoints.json',
  rewindCopies: 'dsh-checkpoint-rewind',
} as const;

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

export function turnId(sessionId: string, turn: number): string {
  return `${sessionId}:${turn}`;
}

export function turnNumberOf(nativeId: string): number {
  return Number(nativeId.slice(nativeId.lastIndexOf(':') + 1));
}
