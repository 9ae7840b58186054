import { useQuery } from '@tanstack/react-query';
import type { Session } from '../../../shared/model.ts';
import { storesQuery } from './common-queries.ts';
import { useShortPath } from './use-short-path.ts';

/** The folder that a session was read from, where its agent has several. Each may hold a copy of it. */
export function useHomeOf(): (session: Session) => string | undefined {
  const stores = useQuery(storesQuery).data?.items.filter(({ sessionCount }) => sessionCount > 0) ?? [];
  const shortPath = useShortPath();
  return ({ source, storeId }) => {
    const own = stores.filter((store) => store.source === source);
    const root = own.length > 1 ? own.find(({ id }) => id === storeId)?.root : undefined;
    const isAlike = root && own.some((other) => other.root !== root && shortPath(other.root) === shortPath(root));
    return root && (isAlike ? root : shortPath(root));
  };
}
