import { ListFilter, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { SessionState } from '../../../../shared/model.ts';
import { useSourcesInUse } from '../../lib/common-queries.ts';
import { Button, IconButton } from '../../ui/controls/button.tsx';
import { Menu, MenuChoices, MenuSeparator } from '../../ui/controls/menu.tsx';

export const STATE_FILTERS = ['running', ...SessionState.options] as const;

export interface SessionFilters {
  order: 'date' | 'workspace';
  source?: string;
  state?: (typeof STATE_FILTERS)[number];
}

const ANY = '';

/** The list's heading, its menu of filters, and a button for each filter that is on. */
export function SessionFilterBar({
  filters,
  onChange,
}: {
  filters: SessionFilters;
  onChange(change: Partial<SessionFilters>): void;
}): ReactNode {
  const { t } = useTranslation(['history', 'common']);
  const any = { value: ANY, label: t('filters.all') } as const;
  const sources = useSourcesInUse().map(({ source, label }) => ({ value: source, label }));
  const states = STATE_FILTERS.map((value) => ({
    value,
    label: t(`common:sessionStates.${value}`),
  }));
  const applied = [
    { key: 'source', label: sources.find(({ value }) => value === filters.source)?.label ?? filters.source },
    { key: 'state', label: states.find(({ value }) => value === filters.state)?.label },
  ].filter(({ label }) => label);
  return (
    <div className="shrink-0 pr-2 pl-4">
      <div className="flex h-9 items-center justify-between">
        <h2 className="font-semibold text-xs">{t('sessions.title')}</h2>
        <Menu align="start" trigger={<IconButton size="sm" icon={ListFilter} label={t('sessions.filter')} />}>
          <MenuChoices
            label={t('sessions.groupBy')}
            value={filters.order}
            options={(['date', 'workspace'] as const).map((value) => ({ value, label: t(`sessions.by.${value}`) }))}
            onChange={(order) => onChange({ order })}
          />
          <MenuSeparator />
          <MenuChoices
            label={t('sessions.agent')}
            value={filters.source ?? ANY}
            options={[any, ...sources]}
            onChange={(source) => onChange({ source: source || undefined })}
          />
          <MenuSeparator />
          <MenuChoices
            label={t('sessions.state')}
            value={filters.state ?? ANY}
            options={[any, ...states]}
            onChange={(state) => onChange({ state: state || undefined })}
          />
        </Menu>
      </div>
      <div className="flex flex-wrap gap-1 pb-2 empty:hidden">
        {applied.map(({ key, label }) => (
          <Button
            key={key}
            size="sm"
            aria-label={t('sessions.clearFilter', { label })}
            onClick={() => onChange({ [key]: undefined })}
          >
            {label}
            <X className="size-3 text-muted" />
          </Button>
        ))}
      </div>
    </div>
  );
}
