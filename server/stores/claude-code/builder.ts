import { isUtf8 } from 'node:buffer';
import { chmodSync, rmSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { quote } from 'shell-quote';
import type { StoreBuilder } from '../builder.ts';
import { writeDated } from '../support/building.ts';
import { sideOnDisk } from '../support/sides.ts';
import { type FileState, TranscriptWriter } from './transcript-writer.ts';

export function stateOnDisk(file: string): FileState | null {
  const { side } = sideOnDisk(file);
  return side.state === 'present' ? { bytes: side.bytes, mode: side.mode ?? 0o644 } : null;
}

/**
 * Text goes through Write. Deletions and other bytes go through the shell, and the file is tracked first, as Claude
 * Code does for a command that it knows will edit one.
 */
function recordChange(writer: TranscriptWriter, key: string, content: string | Uint8Array | null): void {
  if (content !== null && isUtf8(Buffer.from(content))) {
    writer.write(key, Buffer.from(content).toString());
    return;
  }
  writer.track(key);
  writer.bash(content === null ? quote(['rm', key]) : quote(['cp', '/tmp/generated', key]));
}

export const claudeCodeBuilder: StoreBuilder = {
  source: 'claude-code',

  async startSession(home, { uuid: sessionId, title, workspace }) {
    const read = (key: string) => stateOnDisk(resolve(workspace, key));
    const writer = new TranscriptWriter({ root: join(home, '.claude'), sessionId, cwd: workspace, read });
    const turns: { id: string; parent: string | null; replaced: Map<string, FileState | null> }[] = [];

    return {
      nativeId: sessionId,
      transcript: writer.file,

      async turn({ prompt, atMs, writes = {}, commands = [] }) {
        writer.clockMs = atMs;
        const parent = writer.leaf;
        const id = writer.prompt(prompt);
        const replaced = new Map(Object.keys(writes).map((key) => [key, read(key)]));
        for (const command of commands) writer.bash(command);
        for (const [key, content] of Object.entries(writes)) {
          recordChange(writer, key, content);
          writeDated(resolve(workspace, key), content, writer.lastRowAtMs);
        }
        writer.endTurn();
        writer.row({ type: 'last-prompt', lastPrompt: prompt.slice(0, 200), leafUuid: writer.leaf, sessionId });
        writer.row({ type: 'ai-title', aiTitle: title, sessionId });
        writer.flush(atMs);
        turns.push({ id, parent, replaced });
        return id;
      },

      async delete() {
        rmSync(writer.file, { force: true });
      },

      // A rewind writes no row: the next prompt just hangs from an earlier one.
      async rewind(turnId) {
        const index = turns.findIndex(({ id }) => id === turnId);
        if (index < 0) throw new Error(`${turnId} is not a turn of this session.`);
        for (const { parent, replaced } of turns.slice(index).reverse()) {
          writer.leaf = parent;
          for (const [key, state] of replaced) {
            writeDated(resolve(workspace, key), state?.bytes ?? null, writer.clockMs);
            if (state) chmodSync(resolve(workspace, key), state.mode);
          }
        }
      },
    };
  },
};
