/** A whole new file, a deletion, or replacements in the file as it stands. */
export type SampleChange = string | Uint8Array | null | [from: string, to: string][];

export interface SampleTurn {
  prompt: string;
  changes?: Record<string, SampleChange>;
  commands?: string[];
  /** What those commands change, of which the agent keeps no record. */
  byShell?: Record<string, SampleChange>;
  /** Before this turn, the user rewinds to before the turn with this number. */
  rewindTo?: number;
}

export interface SampleSession {
  title: string;
  store: string;
  hoursAgo: number;
  deleted?: boolean;
  turns: SampleTurn[];
}

export interface SampleProject {
  folder: string;
  isProtected?: boolean;
  files: Record<string, string>;
  /** Oldest first, since each works on what the one before it left. */
  sessions: SampleSession[];
  /** What the user has changed, and not committed, before the first session. */
  byHand?: Record<string, SampleChange>;
}

export const DAYS = 24;
