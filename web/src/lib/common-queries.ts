import { queryOptions, useQuery } from '@tanstack/react-query';
import {
  getCheckpoint,
  getContent,
  getSession,
  listSessionCheckpoints,
  listWorkspaces,
} from '../../../shared/api/history.ts';
import { getStatus, listStores } from '../../../shared/api/status.ts';
import type { SourceInfo } from '../../../shared/model.ts';
import { send } from './api.ts';
import { allItemsFor, type Freshness, queryFor } from './query.ts';

/** For anything that shows sessions or checkpoints. */
export const HISTORY: Freshness = { topics: ['history', 'operations'] };

export const statusQuery = queryFor(getStatus, {}, { topics: ['status', 'history'] });

export const storesQuery = queryFor(listStores, {}, { topics: ['status', 'history', 'settings'] });

export const workspacesQuery = allItemsFor(listWorkspaces, {}, HISTORY);

export const sessionQuery = (id: string) => queryFor(getSession, { params: { id } }, { ...HISTORY, sessionId: id });

export const sessionCheckpointsQuery = (id: string) =>
  allItemsFor(listSessionCheckpoints, { params: { id } }, { ...HISTORY, sessionId: id });

/** With `sessionId`, changes to other sessions do not fetch it again. */
export const checkpointQuery = (id: string, sessionId?: string) =>
  queryFor(getCheckpoint, { params: { id } }, { ...HISTORY, sessionId });

/** Bytes are named by their hash, so they never go stale. */
export const contentQuery = (id: string) =>
  queryOptions({
    queryKey: [getContent.path, id],
    queryFn: async () => (await send(getContent, { params: { id } })).arrayBuffer(),
    gcTime: 60_000,
  });

export function useSources(): SourceInfo[] {
  return useQuery({ ...storesQuery, select: (stores) => stores.sources }).data ?? [];
}

/** The sources that have sessions here, for filters. */
export function useSourcesInUse(): SourceInfo[] {
  const { items = [], sources = [] } = useQuery(storesQuery).data ?? {};
  return sources.filter(({ source }) => items.some((store) => store.source === source && store.sessionCount > 0));
}

export function useSource(source: string): SourceInfo | undefined {
  return useSources().find((info) => info.source === source);
}
