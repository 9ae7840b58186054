import { readdirSync, statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { visitLines } from '../server/stores/support/log-lines.ts';

export interface TranscriptFile {
  file: string;
  sessionId: string;
  sizeBytes: number;
  modifiedAtMs: number;
}

/** The Claude Code transcripts of a home folder, the largest first. */
export function transcriptsOf(home: string): TranscriptFile[] {
  const projects = join(home, '.claude', 'projects');
  return readdirSync(projects, { recursive: true, encoding: 'utf8' })
    .filter((path) => path.endsWith('.jsonl'))
    .map((path) => {
      const file = join(projects, path);
      const { size, mtimeMs } = statSync(file);
      return { file, sessionId: basename(path, '.jsonl'), sizeBytes: size, modifiedAtMs: mtimeMs };
    })
    .sort((a, b) => b.sizeBytes - a.sizeBytes);
}

function timeParsing(transcripts: TranscriptFile[]): number {
  const began = performance.now();
  const line = (chunk: Buffer, start: number, end: number) => JSON.parse(chunk.toString('utf8', start, end));
  for (const { file } of transcripts) visitLines(file, 0, { line, tooLong: () => {} });
  return performance.now() - began;
}

/** P: how long one thread takes to read and `JSON.parse` every line. The first of the two runs fills the page cache. */
export function floorMsOf(transcripts: TranscriptFile[]): number {
  return Math.min(timeParsing(transcripts), timeParsing(transcripts));
}
