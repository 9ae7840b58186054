export const RUNNING_MS = 10 * 60_000;

/** Whether a write shows that an agent may be at work. A time far in the future comes from a wrong clock. */
export const isRecent = (atMs: number | undefined, nowMs: number): boolean =>
  atMs !== undefined && Math.abs(nowMs - atMs) < RUNNING_MS;
