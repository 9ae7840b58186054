import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { StoreSummary } from '../../../../shared/api/status.ts';
import { useShortPath } from '../../lib/use-short-path.ts';
import { AgentBadge } from '../facts/agent-badge.tsx';

/** The places that hold nothing, folded into one line. */
export function MissingStores({ stores }: { stores: StoreSummary[] }): ReactNode {
  const { t } = useTranslation();
  const shortPath = useShortPath();
  if (stores.length === 0) return null;
  return (
    <details className="group text-muted text-xs">
      <summary className="flex w-fit items-center gap-1 rounded hover:text-ink">
        {t('emptyPlaces', { count: new Set(stores.map(({ root }) => root)).size })}
        <ChevronRight className="size-3 group-open:rotate-90" />
      </summary>
      <ul className="mt-2 space-y-1.5">
        {stores.map(({ id, source, root }) => (
          <li key={id} className="grid grid-cols-[13rem_1fr] gap-4">
            <AgentBadge source={source} />
            <code className="wrap-anywhere">{shortPath(root)}</code>
          </li>
        ))}
      </ul>
    </details>
  );
}
