import { basename, dirname, join } from 'node:path';
import { readRange } from '../../support/byte-range.ts';
import { listFolder, statFile } from '../../support/disk.ts';
import { timeOf } from '../../support/json-fields.ts';
import { stepsOf } from '../scanning/activity.ts';
import { Transcript } from '../transcript/transcript.ts';

const HEAD_BYTES = 16_384;

interface Sibling {
  file: string;
  modifiedAtMs: number;
  startedAtMs?: number;
  edits?: { path: string; atMs: number; ms: number }[];
}

function startOf(file: string): number {
  return timeOf(/"timestamp":"([^"]+)"/.exec(readRange(file, [0, HEAD_BYTES]).toString())?.[1]);
}

function editsIn(file: string): NonNullable<Sibling['edits']> {
  const transcript = new Transcript(file);
  transcript.catchUp();
  return stepsOf(transcript.facts, () => true).flatMap((step) => (step.type === 'edit' ? step : []));
}

function siblingsOf(transcript: string): Sibling[] {
  const listed = listFolder(dirname(transcript));
  return (listed.state === 'ok' ? listed.value : []).flatMap(({ name }) => {
    const file = join(dirname(transcript), name);
    const stat = /^[0-9a-f-]+\.jsonl$/.test(name) && name !== basename(transcript) ? statFile(file) : undefined;
    return stat?.state === 'ok' ? { file, modifiedAtMs: stat.value.mtimeMs } : [];
  });
}

/** Whether another session of the project edited a file in a span of time. Only sessions that were open then are read. */
export function editsElsewhere(transcript: string): (path: string, fromMs: number, toMs: number) => boolean {
  let siblings: Sibling[] | undefined;
  return (path, fromMs, toMs) => {
    siblings ??= siblingsOf(transcript);
    return siblings.some((sibling) => {
      if (sibling.modifiedAtMs < fromMs) return false;
      try {
        sibling.startedAtMs ??= startOf(sibling.file);
        if (sibling.startedAtMs > toMs) return false;
        sibling.edits ??= editsIn(sibling.file);
      } catch {
        // That session's own scan reports a transcript that cannot be read.
        return false;
      }
      return sibling.edits.some((edit) => edit.path === path && edit.atMs <= toMs && edit.atMs + edit.ms >= fromMs);
    });
  };
}
