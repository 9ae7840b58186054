import type { Checkpoint } from '../../../../shared/model.ts';
import { checkpointQuery } from '../../lib/common-queries.ts';
import { queryClient } from '../../lib/query.ts';
import { fileToShow } from '../../ui/diff/change-facts.ts';
import { prefetchChange } from '../../ui/diff/text-diff.tsx';

/** Fetches a turn and the diff that it opens on. A failure shows once the turn is opened. */
export function prefetchTurn(turn: Checkpoint | undefined): void {
  if (!turn) return;
  const query = checkpointQuery(turn.id, turn.sessionId);
  void queryClient
    .prefetchQuery(query)
    .then(() => prefetchChange(fileToShow(queryClient.getQueryData(query.queryKey)?.files ?? [])));
}
