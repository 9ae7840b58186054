import type { ServerEvent } from '../../shared/api/status.ts';

export class Events {
  private readonly listeners = new Set<(event: ServerEvent) => void>();

  /** `reportFailure` takes the errors of background work, which has no caller to throw to. */
  constructor(readonly reportFailure: (error: unknown) => void) {}

  emit(event: ServerEvent): void {
    for (const listener of this.listeners) listener(event);
  }

  /** Returns the function that ends the subscription. */
  subscribe(listener: (event: ServerEvent) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }
}
