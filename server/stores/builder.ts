/**
 * Writes a store as its agent would. Tests, the demo and the benchmark all build their data through this.
 * Every call also sets file times to the moment that it stands for.
 */
export interface StoreBuilder {
  source: string;
  startSession(home: string, script: SessionScript): Promise<SessionBuilder>;
}

export interface SessionScript {
  /** A UUID, from which the builder makes a native id in the agent's own shape. */
  uuid: string;
  title: string;
  /** An existing folder. */
  workspace: string;
  atMs: number;
}

export interface SessionBuilder {
  nativeId: string;
  /** The conversation's file, as the agent names it to a hook. */
  transcript?: string;
  /** Records one finished turn, makes its changes in the workspace, and returns its native id. */
  turn(script: TurnScript): Promise<string>;
  /** Deletes the conversation as a user would, and leaves behind what the agent leaves. */
  delete(): Promise<void>;
  /** Takes the conversation and the files back to before a turn. Present where the agent has such a rewind. */
  rewind?(turnId: string): Promise<void>;
}

export interface TurnScript {
  prompt: string;
  atMs: number;
  /** New contents by path, relative to the workspace with `/`. Null deletes the file, through the shell. */
  writes?: Record<string, string | Uint8Array | null>;
  /** Shell commands, which run before the writes and change no file. */
  commands?: string[];
  /** Changes the workspace as no tool of the agent's does. Only OpenCode's builder calls it. */
  meanwhile?(): void;
}
