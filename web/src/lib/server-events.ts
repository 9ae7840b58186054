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

type News = ServerEvent | 'connected' | 'lost';

/** The server may have been restarted, and then knows none of the plans on screen. */
const mayBeStale = ({ meta, state, queryKey }: Query): boolean =>
  Boolean(meta?.topics.length) || state.status === 'error' || queryKey[0] === createPlan.path;

function hear(news: News): void {
  // A hidden page catches up when it is shown.
  if (document.hidden) return;
  if (news === 'connected') refreshWhere(mayBeStale);
  // The status query finds out why, and the shell shows it.
  else if (news === 'lost') void invalidateTopics(['status']);
  else receive(news);
}

/** `EventSource` cannot send the token. */
async function readEvents(tell: (news: News) => void): Promise<void> {
  const response = await fetch('/api/events', { headers: { ...authorization(), accept: 'text/event-stream' } });
  const reader = response.ok ? response.body?.pipeThrough(new TextDecoderStream()).getReader() : undefined;
  if (reader) tell('connected');
  const parser = createParser({
    onEvent({ data }) {
      const event = ServerEvent.safeParse(JSON.parse(data));
      if (event.success) tell(event.data);
    },
  });
  for (let chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) parser.feed(chunk.value);
}

/** Keeps queries fresh for the life of the page. A browser allows six connections to a host, so one page listens for all. */
export function followServerEvents(): void {
  const pages = new BroadcastChannel('events');
  pages.onmessage = ({ data }) => hear(data);
  document.addEventListener('visibilitychange', () => hear('connected'));
  const tell = (news: News): void => {
    pages.postMessage(news);
    hear(news);
  };
  void navigator.locks.request('events', async () => {
    for (;;) {
      await readEvents(tell).catch(() => undefined);
      tell('lost');
      await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS));
    }
  });
}

/** How far the server has come in applying a plan. */
export function usePlanProgress(planId: string | undefined): Progress | undefined {
  return useQuery<Progress>({ queryKey: progressKey(planId), queryFn: skipToken }).data;
}
