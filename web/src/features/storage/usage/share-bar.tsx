import { useNavigate } from '@tanstack/react-router';
import clsx from 'clsx';
import type { ReactNode } from 'react';
import { formatBytes } from '../../../lib/format.ts';
import { type StorageSearch, toStorage } from '../storage-search.ts';

export interface Share {
  label: string;
  sizeBytes: number;
  colour: string;
  opens: StorageSearch;
}

/** For the pointer only. The same figures stand beside it as links. */
export function ShareBar({ shares, className }: { shares: Share[]; className: string }): ReactNode {
  const navigate = useNavigate();
  const totalBytes = shares.reduce((sum, share) => sum + share.sizeBytes, 0);
  return (
    <div
      aria-hidden
      className={clsx('flex gap-0.5 overflow-hidden rounded', totalBytes === 0 && 'bg-subtle', className)}
    >
      {shares
        .filter(({ sizeBytes }) => sizeBytes > 0)
        .map(({ label, sizeBytes, colour, opens }) => (
          <button
            key={label}
            type="button"
            tabIndex={-1}
            title={`${label}: ${formatBytes(sizeBytes)}`}
            className="min-w-1 basis-0 hover:opacity-80"
            style={{ flexGrow: (1000 * sizeBytes) / totalBytes, background: colour }}
            onClick={() => navigate(toStorage(opens))}
          />
        ))}
    </div>
  );
}
