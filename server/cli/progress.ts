import { getStatus, type Status } from '../../shared/api/status.ts';
import type { ApiClient } from './api-client.ts';
import { showProgress } from './terminal.ts';

const TICK_MS = 500;

function wordsFor({ indexing, progress, applying }: Status): string {
  if (applying) return `Applying ${applying.done} of ${applying.total}`;
  if (!indexing) return 'Working';
  return progress ? `Reading sessions: ${progress.done} of ${progress.total}` : 'Reading sessions';
}

/** Says on a terminal how the work is getting on, once it has taken a moment. */
export async function withProgress<Result>(api: ApiClient, work: Promise<Result>): Promise<Result> {
  if (!process.stderr.isTTY) return work;
  const beganMs = performance.now();
  let isDone = false;
  const tick = async (): Promise<void> => {
    const status = await api.call(getStatus).catch(() => undefined);
    if (status && !isDone) showProgress(`${wordsFor(status)}… ${Math.round((performance.now() - beganMs) / 1000)} s`);
  };
  const timer = setInterval(tick, TICK_MS);
  try {
    return await work;
  } finally {
    isDone = true;
    clearInterval(timer);
    showProgress('');
  }
}
