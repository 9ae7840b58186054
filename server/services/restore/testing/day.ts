import { randomUUID } from 'node:crypto';
import { existsSync, readFileSync, statSync, utimesSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { TranscriptWriter } from '../../../stores/claude-code/transcript-writer.ts';
import { writeDated } from '../../../stores/support/building.ts';
import { commitEverything } from '../../../testing/git-user.ts';
import { testHome } from '../../../testing/running-app.ts';

type Files = Record<string, string | null>;

/** A git project and a Claude Code session, called Work, whose shell really changes files and records none of it. */
export function workingDay(files: Record<string, string>) {
  const place = testHome(files);
  commitEverything(place.workspace);
  const pathOf = (name: string) => join(place.workspace, name);
  const read = (name: string) =>
    existsSync(pathOf(name)) ? { bytes: readFileSync(pathOf(name)), mode: statSync(pathOf(name)).mode & 0o777 } : null;
  const sessionId = randomUUID();
  const writer = new TranscriptWriter({ root: join(place.home, '.claude'), sessionId, cwd: place.workspace, read });
  writer.row({ type: 'custom-title', customTitle: 'Work', sessionId });

  function put(changes: Files, atMs: number) {
    for (const [name, text] of Object.entries(changes)) {
      writeDated(pathOf(name), text, atMs);
      if (text === null) utimesSync(dirname(pathOf(name)), atMs / 1000, atMs / 1000);
    }
  }
  const tools = {
    write(name: string, text: string) {
      writer.write(name, text);
      put({ [name]: text }, writer.clockMs - 7);
    },
    shell(command: string, changes: Files = {}) {
      writer.bash(command);
      put(changes, writer.clockMs - 7);
    },
  };
  return {
    ...place,
    writer,
    byHand: (changes: Files) => put(changes, place.tick() + 1),
    turn(work: (using: typeof tools) => void) {
      writer.clockMs = place.tick();
      writer.prompt(`Turn at ${writer.clockMs}`);
      work(tools);
      writer.endTurn();
      writer.flush();
    },
  };
}
