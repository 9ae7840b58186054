import { asBuffer } from '../../domain/content-format.ts';
import { fold, isLossy } from './file-text.ts';
import { acrossHunks, type Hunk, mayBeIncomplete, spannedText } from './hunks.ts';
import { afterSeeing, drifted, type KnownSide, logged, modeOf, type Reading, sideWith, textIn } from './readings.ts';
import type { Edit } from './turn-log.ts';

/** A write whose result can be worked out. A reading that it does not fit was wrong, and is dropped. */
export interface Change {
  forward(before: Reading[]): Reading[];
  backward(after: Reading[]): Reading[];
}

export const MAY_BE_NEW: Reading = { side: { state: 'absent', inferred: 'may-have-existed' } };

/** The readings once a log has shown the file's text. */
export const afterReading = (readings: Reading[], text: string): Reading[] =>
  afterSeeing(
    readings,
    logged(
      text,
      readings.find(({ side }) => side.state === 'present'),
    ),
  );

export function editing(load: () => Edit | undefined): Change {
  return {
    forward(before) {
      const edit = load();
      if (!edit) return [];
      const readings = edit.original === undefined || edit.created ? before : afterReading(before, edit.original);
      if (edit.isWhole) {
        const [{ side, drift } = { side: undefined }] = readings;
        const file = textIn(side);
        const after = edit.apply(file && { ...file, doubt: file.doubt ?? drift?.reason });
        return after ? [{ side: sideWith(after, side) }] : [];
      }
      return readings.flatMap((reading) => {
        const after = edit.apply(textIn(reading.side));
        const isWitness = reading.isWitness || (after?.doubt === 'from-log-text' && isLossy(after.text));
        return after ? { ...reading, side: sideWith(after, reading.side), isWitness } : [];
      });
    },
    backward(after) {
      const edit = load();
      if (edit?.created) return [MAY_BE_NEW];
      if (edit?.original !== undefined) return [logged(edit.original, after[0])];
      return after.flatMap((reading) => {
        const file = textIn(reading.side);
        const text = file && edit?.revert(fold(file.text));
        if (text === undefined) return [];
        const before = logged(text, reading);
        return { ...before, drift: reading.drift, isWitness: reading.isWitness || before.isWitness };
      });
    },
  };
}

export function patching(hunks: Hunk[], mayBeCut = mayBeIncomplete(hunks)): Change {
  const across = (from: 'old' | 'new') => (readings: Reading[]) =>
    readings.flatMap((reading) => {
      const file = textIn(reading.side);
      const text = file && acrossHunks(file.text, hunks, from);
      if (!file || text === undefined) return [];
      const result = { ...reading, side: sideWith({ ...file, text }, reading.side) };
      return mayBeCut ? drifted(result, { reason: 'from-log-text' }) : result;
    });
  return { forward: across('old'), backward: across('new') };
}

/** Nothing but habit says that a target was new, so any reading from before goes first, and none is confirmed. */
export const GUESSED_NEW: Reading = { ...MAY_BE_NEW, drift: { reason: 'may-have-existed', isLikely: true } };

const ABSENT: Reading = { side: { state: 'absent' } };

const written = (text: string | undefined, like?: Reading): Reading[] =>
  text === undefined ? [] : [{ side: { state: 'present', bytes: Buffer.from(text), mode: modeOf(like?.side) } }];

export const adding = (load: () => string | undefined, isNew = false): Change => ({
  forward: ([before]) => written(load(), before),
  backward: () => [isNew ? ABSENT : GUESSED_NEW],
});

export const deleting = (load: () => string | undefined): Change => ({
  forward: () => [ABSENT],
  backward: () => written(load()),
});

/** Hunks that are never cut. */
export function updating(load: () => Hunk[] | undefined): Change {
  const across = (direction: keyof Change, to: 'old' | 'new') => (readings: Reading[]) => {
    const hunks = load();
    if (!hunks) return [];
    const whole = spannedText(hunks, to);
    return whole === undefined ? patching(hunks, false)[direction](readings) : written(whole, readings[0]);
  };
  return { forward: across('forward', 'new'), backward: across('backward', 'old') };
}

/** A removal, or a write of known bytes, which keeps the file's mode. */
export function replacing(side: KnownSide): Change {
  return {
    forward: ([before]) => [{ side: side.state === 'present' ? { ...side, mode: modeOf(before?.side) } : side }],
    backward: () => [],
  };
}

export function appending(tail: Buffer): Change {
  return {
    forward: (before) =>
      before.flatMap(({ side, ...reading }): Reading[] => {
        if (side.state === 'present') {
          return side.link ? [] : [{ ...reading, side: { ...side, bytes: Buffer.concat([side.bytes, tail]) } }];
        }
        const made: Reading = { ...reading, side: { state: 'present', bytes: tail } };
        return [side.inferred ? drifted(made, { reason: 'from-command' }) : made];
      }),
    backward: (after) =>
      after.flatMap(({ side, ...reading }): Reading[] => {
        if (side.state !== 'present' || side.bytes.length < tail.length) return [];
        const end = side.bytes.length - tail.length;
        if (!tail.equals(side.bytes.subarray(end))) return [];
        return [
          { ...reading, side: end === 0 ? MAY_BE_NEW.side : { ...side, bytes: asBuffer(side.bytes).subarray(0, end) } },
        ];
      }),
  };
}
