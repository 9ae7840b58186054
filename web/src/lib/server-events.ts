import { type Query, skipToken, useQuery } from '@tanstack/react-query';
import { createParser } from 'eventsource-parser';
import { createPlan } from '../../../shared/api/plans.ts';
import { type Progress, ServerEvent } from '../../../shared/api/status.ts';
import { invalidateTopics, queryClient } from './query.ts';
import { authorization } from './token.ts';

const RECONNECT_MS = 1500;
const GATHER_MS = 120;
/** While events keep coming, as they do during indexing, a query is fetched no more often than this. */
const REST_MS = 900;

const awaitingRefresh = new Set<Query>();

/** Lets a running fetch end first, so that a burst of events neither starves a query nor leaves it behind. */
async function refresh(query: Query): Promise<void> {
  if (awaitingRefresh.has(query)) return;
  awaitingRefresh.add(query);
  await Promise.allSettled([query.promise]);
  const waitMs = Math.max(GATHER_MS, Math.min(REST_MS, query.state.dataUpdatedAt + REST_MS - Date.now()));
  await new Promise((resolve) => setTimeout(resolve, waitMs));
  awaitingRefresh.delete(query);
  await queryClient.invalidateQueries({ queryKey: query.queryKey, exact: true });
}

function refreshWhere(predicate: (query: Query) => boolean): void {
  for (const query of queryClient.getQueryCache().findAll({ predicate })) void refresh(query);
}

const progressKey = (planId: string | undefined) => ['progress', planId];

function receive(event: ServerEvent): void {
  if (event.topic === 'progress') {
    queryClient.setQueryData(progressKey(event.planId), event.progress);
    return;
  }
  const sessionIds = event.topic === 'history' ? event.sessionIds : undefined;
  refreshWhere(({ meta }) => {
    if (!meta?.topics.includes(event.topic)) return false;
    return !sessionIds || !meta.sessionId || sessionIds.includes(meta.sessionId);
  });
}

/** Ends only by throwing. `EventSource` cannot send the token. */
async function readEvents(signal: AbortSignal): Promise<never> {
  const response = await fetch('/api/events', { headers: { ...authorization(), accept: 'text/event-stream' }, signal });
  const reader = response.ok ? response.body?.pipeThrough(new TextDecoderStream()).getReader() : undefined;
  // The server may have been restarted, and then knows none of the plans on screen.
  const isStale = ({ meta, state, queryKey }: Query) =>
    Boolean(meta?.topics.length) || state.status === 'error' || queryKey[0] === createPlan.path;
  if (reader) refreshWhere(isStale);
  const parser = createParser({
    onEvent({ data }) {
      const event = ServerEvent.safeParse(JSON.parse(data));
      if (event.success) receive(event.data);
    },
  });
  for (let chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) parser.feed(chunk.value);
  throw new Error('The stream of events has ended.');
}

/** Keeps queries fresh for the life of the page. */
export function followServerEvents(): void {
  let stream = new AbortController();

  function connect(): void {
    stream.abort();
    // A browser allows six connections to a host, so hidden tabs give theirs up.
    if (document.hidden) return;
    stream = new AbortController();
    const { signal } = stream;
    readEvents(signal).catch(() => {
      if (signal.aborted) return;
      // The status query finds out why, and the shell shows it.
      void invalidateTopics(['status']);
      setTimeout(connect, RECONNECT_MS);
    });
  }

  document.addEventListener('visibilitychange', connect);
  connect();
}

/** How far the server has come in applying a plan. */
export function usePlanProgress(planId: string | undefined): Progress | undefined {
  return useQuery<Progress>({ queryKey: progressKey(planId), queryFn: skipToken }).data;
}
