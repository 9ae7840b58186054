import { useNavigate } from '@tanstack/react-router';
import { ListFilter } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { Checkpoint } from '../../../../shared/model.ts';
import { formatNumber } from '../../lib/format.ts';
import { Button } from '../../ui/controls/button.tsx';
import { Menu, MenuChoices } from '../../ui/controls/menu.tsx';
import { matchesFilter, STATUS_FILTERS, type StatusFilter } from './status-filter.ts';

export function TimelineFilter({ turns, filter }: { turns: Checkpoint[]; filter?: StatusFilter }): ReactNode {
  const { t } = useTranslation(['history', 'common']);
  const navigate = useNavigate({ from: '/sessions/$sessionId' });
  const countOf = (status?: StatusFilter) => turns.filter((turn) => matchesFilter(turn, status)).length;
  const options = [undefined, ...STATUS_FILTERS].map((status) => ({
    value: status ?? ('all' as const),
    label: t(`filters.${status ?? 'all'}`),
    detail: formatNumber(countOf(status)),
  }));
  const trigger = (
    <Button variant={filter ? 'secondary' : 'ghost'} size="sm" icon={ListFilter} title={t('filters.byStatus')}>
      {filter
        ? `${t(`filters.${filter}`)} · ${formatNumber(countOf(filter))}`
        : t('common:count.turns', { count: turns.length })}
    </Button>
  );
  return (
    <Menu align="start" trigger={trigger}>
      <MenuChoices
        label={t('filters.byStatus')}
        value={filter ?? 'all'}
        options={options}
        onChange={(value) =>
          navigate({ search: (search) => ({ ...search, status: value === 'all' ? undefined : value }) })
        }
      />
    </Menu>
  );
}
