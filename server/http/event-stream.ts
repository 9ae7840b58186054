import type { FastifyInstance } from 'fastify';
import type { ServerEvent } from '../../shared/api/status.ts';
import type { Events } from '../services/events.ts';

const GATHER_MS = 200;
const MAX_SESSION_IDS = 200;

function joined(earlier: ServerEvent | undefined, event: ServerEvent): ServerEvent {
  if (earlier?.topic !== 'history' || event.topic !== 'history') return event;
  const sessionIds = earlier.sessionIds &&
    event.sessionIds && [...new Set([...earlier.sessionIds, ...event.sessionIds])];
  return sessionIds && sessionIds.length <= MAX_SESSION_IDS ? { topic: 'history', sessionIds } : { topic: 'history' };
}

/** Indexing raises hundreds of events a second, so a page gets at most one of each topic every GATHER_MS. */
export function streamEvents(app: FastifyInstance, events: Events): void {
  app.get(
    '/api/events',
    { sse: 'only', schema: { summary: 'Server-sent events that say what to fetch again' } },
    async (_, reply) => {
      const gathered = new Map<string, ServerEvent>();
      let timer: NodeJS.Timeout | undefined;
      const flush = (): void => {
        timer = undefined;
        // A page that has gone away is dealt with by `onClose`.
        for (const data of gathered.values()) reply.sse.send({ data }).catch(() => {});
        gathered.clear();
      };
      const unsubscribe = events.subscribe((event) => {
        gathered.set(event.topic, joined(gathered.get(event.topic), event));
        timer ??= setTimeout(flush, GATHER_MS);
      });
      reply.sse.keepAlive();
      reply.sse.onClose(() => {
        unsubscribe();
        clearTimeout(timer);
      });
      await reply.sse.send({ data: { topic: 'status' } satisfies ServerEvent });
    },
  );
}
