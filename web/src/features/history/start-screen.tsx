import { useQuery } from '@tanstack/react-query';
import { Navigate } from '@tanstack/react-router';
import { type ReactNode, useEffect, useState } from 'react';
import type { Status } from '../../../../shared/api/status.ts';
import { statusQuery } from '../../lib/common-queries.ts';
import { toCheckpoint } from '../../lib/links.ts';
import { Loaded } from '../../ui/feedback/states.tsx';
import { Indexing, NothingYet } from './nothing-yet.tsx';
import { newestChangeQuery } from './queries.ts';

/** A first index that takes longer than this opens on the newest change read so far. */
const PATIENCE_MS = 1500;

function ToNewestChange(): ReactNode {
  const query = useQuery({ ...newestChangeQuery, gcTime: 0 });
  return (
    <Loaded query={query}>
      {({ items: [newest] }) =>
        newest ? <Navigate {...toCheckpoint(newest)} replace /> : <Navigate to="/history" replace />
      }
    </Loaded>
  );
}

function Start({ status }: { status: Status }): ReactNode {
  const [waited, setWaited] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => setWaited(true), PATIENCE_MS);
    return () => clearTimeout(timer);
  }, []);
  if (status.sessionCount === 0) return <NothingYet status={status} />;
  return status.indexing && !waited ? <Indexing status={status} /> : <ToNewestChange />;
}

export function StartScreen(): ReactNode {
  return <Loaded query={useQuery(statusQuery)}>{(status) => <Start status={status} />}</Loaded>;
}
