import { hash } from 'node:crypto';

// Ids come from the agent's own names, so they survive a restart and a rebuilt index.
// Pins are stored under them: never change how one is made.
const idFrom = (...parts: string[]): string => hash('sha256', parts.join('\0'), 'hex').slice(0, 20);

export const storeIdOf = (store: { source: string; root: string; knownAs?: string }): string =>
  idFrom('store', store.source, store.knownAs ?? store.root);

export const sessionIdOf = (storeId: string, nativeId: string): string => idFrom('session', storeId, nativeId);

export const checkpointIdOf = (sessionId: string, nativeId: string): string => idFrom('turn', sessionId, nativeId);

export const workspaceIdOf = (path: string): string => idFrom('workspace', path);

/** Shared by the sessions that several sources recorded of one conversation. */
export const conversationIdOf = (root: string, nativeId: string): string => idFrom('conversation', root, nativeId);

export const contentIdOf = (bytes: Uint8Array): string => hash('sha256', bytes, 'hex');

/** The first 48 bits of a hex hash, which SQLite stores and compares far more cheaply than the text. */
export const shortHash = (hex: string): number => Number.parseInt(hex.slice(0, 12), 16) || 0;

export const digestOf = (text: string): number => shortHash(hash('sha1', text, 'hex'));
