import {
  closeSync,
  copyFileSync,
  createReadStream,
  createWriteStream,
  mkdirSync,
  openSync,
  readdirSync,
  readSync,
  renameSync,
  statSync,
} from 'node:fs';
import { dirname, join, relative, resolve } from 'node:path';
import { pipeline } from 'node:stream/promises';
import { isInside } from '../files/obstacle.ts';
import type { HookProtocol } from '../stores/parts.ts';
import { type KeptSession, logRoot } from './layout.ts';

const COMPARED_BYTES = 4096;

function bytesBefore(file: string, end: number): Buffer {
  const [bytes, handle] = [Buffer.alloc(Math.min(end, COMPARED_BYTES)), openSync(file, 'r')];
  try {
    readSync(handle, bytes, 0, bytes.length, end - bytes.length);
    return bytes;
  } finally {
    closeSync(handle);
  }
}

/** Appends what is new. A file that the agent has rewritten is copied again whole. */
async function mirror(from: string, to: string): Promise<void> {
  const [source, copy] = [from, to].map((file) => statSync(file, { throwIfNoEntry: false }));
  if (source?.isDirectory()) for (const name of readdirSync(from)) await mirror(join(from, name), join(to, name));
  if (!source?.isFile()) return;
  if (copy && copy.size <= source.size && bytesBefore(from, copy.size).equals(bytesBefore(to, copy.size))) {
    if (copy.size < source.size)
      await pipeline(createReadStream(from, { start: copy.size }), createWriteStream(to, { flags: 'a' }));
    return;
  }
  mkdirSync(dirname(to), { recursive: true, mode: 0o700 });
  // A conversation that was removed under a live agent starts again in a shorter file.
  if (copy && source.size < copy.size / 2) renameSync(to, `${to}.before-${Date.now()}`);
  const temporary = join(dirname(to), '.copying');
  copyFileSync(from, temporary);
  renameSync(temporary, to);
}

/** Brings our copy of a conversation up to date. */
export async function keepLog(
  sessionFolder: string,
  sessionId: string,
  { root, transcript }: KeptSession,
  { companions }: HookProtocol,
): Promise<void> {
  const others = companions.map((path) => resolve(dirname(transcript), path.replace('{session}', sessionId)));
  for (const file of [...others, transcript].filter((each) => isInside(root, each))) {
    await mirror(file, join(logRoot(sessionFolder), relative(root, file)));
  }
}
