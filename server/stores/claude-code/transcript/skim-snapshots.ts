import { parseJson } from '../../support/json-fields.ts';
import { type Entry, entryOf, type Snapshot } from './checkpoints.ts';
import { SCALAR, STRING, WHOLE_ROW_BYTES } from './skim.ts';

const OPENING = Buffer.from('{"type":"file-history-s');
const HEAD =
  /\{"type":"file-history-snapshot","messageId":"[\w-]+","snapshot":\{"messageId":("[\w-]+"),"trackedFileBackups":\{/y;
const ENTRY = new RegExp(String.raw`(${STRING}):\{(?:"\w+":${SCALAR},?)*\}`, 'y');
const BEFORE_TIME = '},"timestamp":"';
const TAIL = /\},"timestamp":"([\w:.+-]+)"(?:,"hasUntrackedChanges":true)?\},"isSnapshotUpdate":(?:false|true)\}$/y;

/** Each snapshot lists every tracked file again. This parses only the entries that the one before did not have. */
export class SnapshotSkimmer {
  #known: { spelled: string; entry: Entry }[] = [];
  /** The last row, up to its time. */
  #lastRow: Buffer | undefined;
  #lastLength = 0;

  /** `repeated` for the last row over again but for its time, of which some versions write a million. */
  skim(chunk: Buffer, start: number, end: number): Snapshot | 'repeated' | undefined {
    for (let index = OPENING.length - 1; index >= 0; index--) {
      if (chunk[start + index] !== OPENING[index]) return undefined;
    }
    const last = end - start === this.#lastLength ? this.#lastRow : undefined;
    if (last?.compare(chunk, start, start + last.length) === 0) return 'repeated';
    return end - start > WHOLE_ROW_BYTES ? undefined : this.#read(chunk, start, end);
  }

  /** What is kept is copied out, since a slice of a row would keep the whole row alive. */
  #read(chunk: Buffer, start: number, end: number): Snapshot | undefined {
    const text = chunk.toString('latin1', start, end);
    HEAD.lastIndex = 0;
    const quotedId = HEAD.exec(text)?.[1];
    if (!quotedId) return undefined;
    const entries: Entry[] = [];
    let at = HEAD.lastIndex;
    while (text[at] !== '}') {
      if (entries.length > 0 && text[at++] !== ',') return undefined;
      let known = this.#known[entries.length];
      if (!known || text.slice(at, at + known.spelled.length) !== known.spelled) {
        ENTRY.lastIndex = at;
        const colon = start + at + (ENTRY.exec(text)?.[1]?.length ?? 0);
        if (ENTRY.lastIndex === 0) return undefined;
        const [from, to] = [start + at, start + ENTRY.lastIndex];
        // Parsed as an object, every new path would cost a hidden class.
        const pair = parseJson(`[${chunk.toString('utf8', from, colon)},${chunk.toString('utf8', colon + 1, to)}]`);
        if (!Array.isArray(pair)) return undefined;
        known = { spelled: chunk.toString('latin1', from, to), entry: entryOf(pair[0], pair[1]) };
        this.#known[entries.length] = known;
      }
      entries.push(known.entry);
      at += known.spelled.length;
    }
    TAIL.lastIndex = at;
    const timestamp = TAIL.exec(text)?.[1];
    if (!timestamp) return undefined;
    // Only a flood is worth a copy, and its rows are all of one length.
    const isAlike = end - start === this.#lastLength;
    this.#lastRow = isAlike ? Buffer.from(chunk.subarray(start, start + at + BEFORE_TIME.length)) : undefined;
    this.#lastLength = end - start;
    return { id: JSON.parse(quotedId), timestamp, entries };
  }
}
