import fc from 'fast-check';
import { expect, test } from 'vitest';
import { isGoing, type RetentionLimits } from '../../shared/api/retention.ts';
import { DAY_MS } from '../../shared/expiry.ts';
import { fewestEnough, limitsOf, oldestFirst, type SessionFacts, verdictsOf } from './retention.ts';

const NOW_MS = 1000 * DAY_MS;
const NO_LIMITS = { keepLatest: null, maxAgeDays: null, maxBytes: null };

const turnAt = (daysAgo: number, more = {}) => ({
  id: `${daysAgo} days ago`,
  startedAtMs: NOW_MS - daysAgo * DAY_MS,
  pinned: false,
  open: false,
  ...more,
});
const SESSION = {
  workspace: '/shop',
  turns: [turnAt(40, { pinned: true }), turnAt(31), turnAt(30), turnAt(2), turnAt(1, { open: true })],
};
const judge = (session: SessionFacts, limits: Partial<RetentionLimits>, overSize: string[] = []) =>
  verdictsOf(session, { ...NO_LIMITS, ...limits }, { nowMs: NOW_MS, overSize: new Set(overSize) });

test.each([
  [{}, ['pinned', 'no-limit', 'no-limit', 'no-limit', 'open']],
  [{ keepLatest: 2 }, ['pinned', 'past-latest', 'past-latest', 'within-limits', 'open']],
  [{ maxAgeDays: 30 }, ['pinned', 'too-old', 'within-limits', 'within-limits', 'open']],
  [{ keepLatest: 3, maxAgeDays: 0.5 }, ['pinned', 'past-latest', 'too-old', 'too-old', 'open']],
])('%j gives each turn its reason', (limits, verdicts) => {
  expect(judge(SESSION, limits)).toEqual(verdicts);
});

test('a held session loses nothing, and a turn of unknown age is not old', () => {
  expect(judge({ ...SESSION, shield: 'running' }, { keepLatest: 1 })).toEqual([
    'pinned',
    'running',
    'running',
    'running',
    'open',
  ]);
  expect(judge({ workspace: null, turns: [turnAt(1, { startedAtMs: 0 })] }, { maxAgeDays: 1 })).toEqual([
    'within-limits',
  ]);
});

test('an override replaces all three limits, for its workspace alone', () => {
  const override = { ...NO_LIMITS, workspace: '/shop' };
  const policy = { keepLatest: 10, maxAgeDays: 7, maxBytes: 5, auto: false, overrides: [override] };
  expect(limitsOf(policy, '/shop')).toBe(override);
  for (const other of ['/shop/web', null]) expect(limitsOf(policy, other)).toBe(policy);
});

test('the search finds the fewest that are enough from any guess, and asks little after a good one', () =>
  fc.assert(
    fc.asyncProperty(fc.nat(5000), fc.integer({ min: 1, max: 5100 }), fc.nat(5100), async (length, needed, guess) => {
      let asked = 0;
      const found = await fewestEnough(length, guess, async (count) => {
        asked++;
        return count >= needed;
      });
      expect(found).toBe(Math.min(length, needed));
      expect(asked).toBeLessThanOrEqual(2 * Math.log2(Math.abs(guess - needed) + 2) + 3);
    }),
  ));

const rarely = fc.nat(7).map((value) => value === 0);
const turns = fc.array(
  fc.record({ daysAgo: fc.nat(60), pinned: rarely, open: rarely, blobs: fc.array(fc.nat(30), { maxLength: 3 }) }),
);
const stores = fc.array(fc.record({ turns, held: rarely }), { maxLength: 5 }).map((sessions) =>
  sessions.map(({ turns, held }, number) => ({
    workspace: null,
    shield: held ? ('running' as const) : undefined,
    turns: turns.map(({ daysAgo, ...rest }, position) => ({
      ...turnAt(daysAgo),
      ...rest,
      id: `${number}:${position}`,
    })),
  })),
);
type Sessions = typeof stores extends fc.Arbitrary<infer Value> ? Value : never;

const limit = (max: number) => fc.option(fc.integer({ min: 1, max }), { freq: 3 });
const anyLimits = fc.record({ keepLatest: limit(8), maxAgeDays: limit(60), maxBytes: limit(30) });

/** The turns that go from a store in which each blob is one byte and stays while any turn names it. */
async function going(sessions: Sessions, limits: RetentionLimits): Promise<string[]> {
  const all = sessions.flatMap((session) => session.turns);
  const queue = oldestFirst(sessions).map(({ id }) => id);
  const fits = (count: number) =>
    new Set(all.flatMap(({ id, blobs }) => (queue.slice(0, count).includes(id) ? [] : blobs))).size <=
    (limits.maxBytes ?? Infinity);
  const count = fits(0) ? 0 : await fewestEnough(queue.length, 3, async (tried) => fits(tried));
  const verdicts = sessions.flatMap((session) => judge(session, limits, queue.slice(0, count)));
  return all.filter((_, position) => isGoing(verdicts[position] ?? 'no-limit')).map(({ id }) => id);
}

test('no policy takes a pinned, open or running turn, whatever the order of sessions', () =>
  fc.assert(
    fc.asyncProperty(stores, anyLimits, async (sessions, limits) => {
      const gone = await going(sessions, limits);
      const spared = sessions.flatMap(({ turns, shield }) =>
        turns.filter(({ pinned, open }) => pinned || open || shield),
      );
      expect(spared.filter(({ id }) => gone.includes(id))).toEqual([]);
      expect((await going(sessions.toReversed(), limits)).sort()).toEqual(gone.sort());
    }),
  ));

test('a looser policy never removes more', () =>
  fc.assert(
    fc.asyncProperty(stores, anyLimits, anyLimits, async (sessions, strict, slack) => {
      const loosen = (name: keyof RetentionLimits) => strict[name] && slack[name] && strict[name] + slack[name] - 1;
      const loose = {
        keepLatest: loosen('keepLatest'),
        maxAgeDays: loosen('maxAgeDays'),
        maxBytes: loosen('maxBytes'),
      };
      expect(await going(sessions, strict)).toEqual(expect.arrayContaining(await going(sessions, loose)));
    }),
    { numRuns: 300 },
  ));
