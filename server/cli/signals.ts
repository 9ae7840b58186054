import { constants } from 'node:os';

/** Whatever else is cut short is recovered by the next start. */
const SHUTDOWN_MS = 1500;

interface Stoppable {
  close(): Promise<void>;
  isWriting(): boolean;
}

/** Ends the process on a signal, but never in the middle of a restore. A server that was told to stop has not failed. */
export function closeOnSignals({ close, isWriting }: Stoppable, { isServer }: { isServer: boolean }): void {
  let closing = false;
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP'] as const) {
    process.on(signal, () => {
      if (closing) return;
      closing = true;
      const exit = (): never => process.exit(isServer ? 0 : 128 + constants.signals[signal]);
      setInterval(() => isWriting() || setTimeout(exit, 100), SHUTDOWN_MS);
      void close().finally(exit);
    });
  }
}
