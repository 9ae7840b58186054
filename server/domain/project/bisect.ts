export type Verdict = 'good' | 'bad' | 'skip';

/** The last point that passed, if one did, and the first that failed after it. Those between were skipped. */
export interface Boundary<Point> {
  good?: Point;
  skipped: Point[];
  bad: Point;
}

/** How many more points are tried where none of the usual ones passes. */
const MOST_EXTRA_TRIES = 16;

/**
 * `points` are oldest first, and the last is known to fail. The search goes back in doubling steps to one that passes,
 * since very old ones may fail for reasons of their own, and then halves. `test` has to remember its answers.
 */
export async function findBoundary<Point>(
  points: Point[],
  test: (point: Point) => Promise<Verdict>,
): Promise<Boundary<Point>> {
  const verdicts = new Map<number, Verdict>([[points.length - 1, 'bad']]);
  const verdictAt = async (position: number): Promise<Verdict> => {
    verdicts.set(position, verdicts.get(position) ?? (await test(points[position] as Point)));
    return verdicts.get(position) as Verdict;
  };
  const positions = [...points.keys()];
  const backwards = positions.toReversed();
  const doubling = backwards.filter((position, back) => position === 0 || (back & (back - 1)) === 0);
  const extra = backwards.filter((position) => !doubling.includes(position)).slice(0, MOST_EXTRA_TRIES);

  let good = -1;
  for (const position of [...doubling, ...extra]) {
    if ((await verdictAt(position)) !== 'good') continue;
    good = position;
    break;
  }
  for (;;) {
    const bad = positions.find((position) => position > good && verdicts.get(position) === 'bad') as number;
    const untried = good < 0 ? [] : positions.slice(good + 1, bad).filter((position) => !verdicts.has(position));
    const middle = untried[untried.length >> 1];
    if (middle === undefined)
      return { good: points[good], skipped: points.slice(good + 1, bad), bad: points[bad] as Point };
    if ((await verdictAt(middle)) === 'good') good = middle;
  }
}
