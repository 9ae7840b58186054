import type { Passage } from '../parts.ts';
import { type Fields, fieldsOf } from '../support/json-fields.ts';
import { loadZstd } from '../support/zstd.ts';
import { turnId } from './home.ts';
import { visitRows } from './log-rows.ts';

/** Cuts a log after each `turn/end`. A compaction between two turns so goes with the later one. */
export async function passagesOf(sessionId: string, log: string): Promise<Passage[]> {
  await loadZstd();
  const passages: Passage[] = [];
  let rows: Fields[] = [];
  let isWhole = true;
  visitRows(
    log,
    { offset: 0, lines: 0 },
    {
      wants: () => isWhole,
      row(type, row) {
        rows.push(row);
        if (type !== 'turn/end') return;
        passages.push({
          turnId: turnId(sessionId, Number(fieldsOf(row.data).turn)),
          follows: passages.at(-1)?.turnId ?? null,
          rows: rows.map((each) => `${JSON.stringify(each)}\n`).join(''),
        });
        rows = [];
      },
      // DSH does not open a log with an event missing.
      problem() {
        isWhole = false;
      },
    },
  );
  return passages;
}
