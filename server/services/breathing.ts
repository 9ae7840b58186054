import { setImmediate as nextTurn } from 'node:timers/promises';

const STRETCH_MS = 15;

/** Goes through a long list on the main thread, and lets other requests in as it goes. It stops once `signal` aborts. */
export async function* breathing<Item>(items: Iterable<Item>, signal?: AbortSignal): AsyncIterable<Item> {
  let breathedAtMs = performance.now();
  for (const item of items) {
    if (performance.now() - breathedAtMs > STRETCH_MS) {
      await nextTurn();
      breathedAtMs = performance.now();
    }
    signal?.throwIfAborted();
    yield item;
  }
}

export function slicesOf<Item>(items: readonly Item[], size: number): Item[][] {
  return Array.from({ length: Math.ceil(items.length / size) }, (_, slice) =>
    items.slice(slice * size, (slice + 1) * size),
  );
}
