import { Link } from '@tanstack/react-router';
import type { ComponentProps, ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { SearchHit } from '../../../../shared/api/search.ts';
import { VirtualList } from '../../ui/layout/virtual-list.tsx';
import { Hit, keyOfHit, linkToHit } from './hit.tsx';

export const COLUMN = 'mx-auto w-full max-w-4xl';

export function HitList({
  hits,
  pages,
}: {
  hits: SearchHit[];
  pages: ComponentProps<typeof VirtualList>['pages'];
}): ReactNode {
  const { t } = useTranslation('find');
  return (
    <VirtualList
      label={t('search.results')}
      items={hits}
      keyOf={keyOfHit}
      rowHeight={64}
      pages={pages}
      arrowKeys
      className="min-h-0 flex-1 px-5 py-2"
    >
      {(hit) => (
        <Link
          {...linkToHit(hit)}
          className={`${COLUMN} flex gap-2.5 rounded-md px-2.5 py-2.5 -outline-offset-2 hover:bg-subtle`}
        >
          <Hit hit={hit} />
        </Link>
      )}
    </VirtualList>
  );
}
