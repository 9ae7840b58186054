import type { ServerEvent } from '../../shared/api/status.ts';

/** Tells open pages what to fetch again. Nothing in the server depends on these. */
export class Events {
  private readonly listeners = new Set<(event: ServerEvent) => void>();

  emit(event: ServerEvent): void {
    for (const listener of this.listeners) listener(event);
  }

  /** Returns the function that ends the subscription. */
  subscribe(listener: (event: ServerEvent) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }
}
