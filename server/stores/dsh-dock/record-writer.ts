import { RewindowError } from '../../../shared/errors.ts';
import { turnNumberOf } from '../dsh/home.ts';
import type { RecordChange, RecordWriter, Rewrite } from '../parts.ts';
import { readText } from '../support/disk.ts';
import { type Fields, fieldsOf, listOf, parseJson } from '../support/json-fields.ts';
import { interruptedRestore, journalProblem } from './journal.ts';
import { recordFile } from './layout.ts';
import { readRecord } from './records.ts';

const storedStatus = (status: string) => (status === 'active' ? 'sealed' : status);

/** The record with every field that it has, known to us or not. */
function readWhole(file: string): Fields {
  const text = readText(file);
  const whole = text.state === 'ok' ? fieldsOf(parseJson(text.value)) : {};
  if (!Array.isArray(whole.files)) throw new RewindowError('conflict', `${file} changed while it was being read.`);
  return whole;
}

const rewrite = (path: string, record: Fields): Rewrite => ({
  type: 'rewrite',
  path,
  text: JSON.stringify(record, null, 2),
});

export function markCleaned(file: string, nowMs: number): Rewrite {
  const record = readWhole(file);
  const files = listOf(record.files).map((entry) => ({
    ...fieldsOf(entry),
    contentRemoved: true,
    afterStored: false,
  }));
  return rewrite(file, { ...record, files, contentRemoved: true, contentRemovedAt: nowMs });
}

function changed(record: Fields, { turnId, standing, pinned }: RecordChange): Fields {
  if (record.status === 'open') throw new RewindowError('conflict', `The plugin is still recording turn ${turnId}.`);
  const next = { ...record };
  if (pinned !== undefined && pinned !== Boolean(record.pinned)) {
    if (pinned && record.contentRemoved) {
      throw new RewindowError('conflict', `The plugin does not pin turn ${turnId}, whose content it has cleaned.`);
    }
    next.pinned = pinned;
  }
  if (standing) {
    const undone = standing.status === 'undone';
    next.status = storedStatus(standing.status);
    next.undoneFrom = undone ? storedStatus(standing.undoneFrom ?? 'active') : undefined;
    if (undone || record.status === 'undone') next.revertBatch = standing.revertBatch ?? '';
    if (standing.revertTarget) next.revertTarget = turnNumberOf(standing.revertTarget);
  }
  return next;
}

export const dockRecords: RecordWriter = {
  interruptedRestore: async ({ root }) => interruptedRestore(root),

  async plan({ root }, changes, nowMs) {
    const interrupted = interruptedRestore(root);
    if (interrupted) throw new RewindowError('conflict', journalProblem(interrupted).detail);
    const records = new Map<string, Fields>();
    for (const change of changes) {
      const file = recordFile(root, change.sessionId, turnNumberOf(change.turnId));
      const read = readRecord(file);
      // A turn that changed no file has no record.
      if (read.state === 'missing') continue;
      if (read.state === 'failed') throw new RewindowError('conflict', `Cannot read ${file}: ${read.problem.detail}`);
      const record = records.get(file) ?? readWhole(file);
      const next = changed(record, change);
      if (JSON.stringify(next) !== JSON.stringify(record)) records.set(file, { ...next, actionTime: nowMs });
    }
    return Array.from(records, ([file, record]) => rewrite(file, record));
  },
};
