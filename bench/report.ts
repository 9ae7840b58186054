type Unit = 'ms' | 's' | 'MiB' | 'kB' | '%' | 'times' | '';

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

export const percentile = (values: number[], share: number): number =>
  values.toSorted((a, b) => a - b)[Math.ceil(values.length * share) - 1] ?? Number.NaN;

function shown(value: number, unit: Unit | 'P'): string {
  const digits = value < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 };
  return `${value.toLocaleString('en', digits)} ${unit}`.trim();
}

/** Prints each figure beside its target as soon as it is known, in Markdown. */
export class Report {
  missedCount = 0;

  heading(title: string): void {
    console.log(`\n### ${title}\n`);
    this.#row('Measure', 'Result', 'Target', '');
    this.#row('---', '---', '---', '---');
  }

  figure(measure: string, value: number, unit: Unit, limit?: number): void {
    const target = limit === undefined ? '' : `at most ${shown(limit, unit)}`;
    this.#judge(measure, shown(value, unit), target, value, limit);
  }

  /** A time, with its target as a share of P. */
  time(measure: string, ms: number, floorMs: number, limit: number): void {
    const result = `${shown(ms / 1000, 's')} = ${shown(ms / floorMs, 'P')}`;
    this.#judge(measure, result, `at most ${shown(limit, 'P')}`, ms / floorMs, limit);
  }

  #judge(measure: string, result: string, target: string, value: number, limit?: number): void {
    const isMissed = limit !== undefined && value > limit;
    if (isMissed) this.missedCount++;
    if (Number.isNaN(value)) this.#row(measure, 'not measured', target, '');
    else this.#row(measure, result, target, isMissed ? 'MISSED' : target && 'met');
  }

  #row(measure: string, result: string, target: string, verdict: string): void {
    console.log(`| ${measure.padEnd(54)} | ${result.padEnd(22)} | ${target.padEnd(17)} | ${verdict.padEnd(6)} |`);
  }
}
