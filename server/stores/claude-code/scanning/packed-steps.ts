import type { ScannedTurn } from '../../store.ts';
import type { ByteRange } from '../../support/byte-range.ts';
import type { Step } from './activity.ts';

/**
 * The index holds every step, so the usual ones leave out what their turn has already:
 * they count time from its start, and give a path or a command by its number there.
 */
export type PackedStep =
  | Step
  | [
      type: 'edit' | 'read' | 'shell',
      afterMs: number,
      ms: number,
      subject: number | string,
      ...ByteRange,
      ...ByteRange,
    ];

type Owner = Pick<ScannedTurn, 'startedAtMs' | 'paths' | 'commands'>;

export function packSteps(steps: Step[], { startedAtMs, paths }: Owner): PackedStep[] {
  const numbers = new Map(paths.map((path, at) => [path, at]));
  let commandNumber = -1;
  return steps.map((step): PackedStep => {
    if (step.type === 'shell') commandNumber++;
    if (!('call' in step) || !step.result || step.log) return step;
    if (step.type === 'shell' && (step.paths || step.failed || step.inBackground)) return step;
    const subject = step.type === 'shell' ? commandNumber : (numbers.get(step.path) ?? step.path);
    const { type, atMs, ms, call, result } = step;
    return [type, atMs - startedAtMs, ms, subject, call[0], call[1], result[0], result[1]];
  });
}

export function unpackStep(packed: PackedStep, { startedAtMs, paths, commands }: Owner): Step {
  if (!Array.isArray(packed)) return packed;
  const [type, afterMs, ms, subject, ...ranges] = packed;
  const [call, result]: [ByteRange, ByteRange] = [
    [ranges[0], ranges[1]],
    [ranges[2], ranges[3]],
  ];
  const rest = { atMs: startedAtMs + afterMs, ms, call, result };
  const text = typeof subject === 'string' ? subject : ((type === 'shell' ? commands : paths)[subject] ?? '');
  return type === 'shell' ? { ...rest, type, command: text } : { ...rest, type, path: text };
}
