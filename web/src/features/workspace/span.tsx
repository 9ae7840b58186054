import { useNavigate, useSearch } from '@tanstack/react-router';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { ReviewQuery } from '../../../../shared/api/workspace.ts';
import { Input } from '../../ui/controls/input.tsx';
import { Segmented } from '../../ui/controls/segmented.tsx';

const from = '/workspace';
const SPANS = ['today', 'commit', 'range'] as const;

const midnight = (daysBack: number): Date => {
  const now = new Date();
  return new Date(now.getFullYear(), now.getMonth(), now.getDate() - daysBack);
};
const weekAgo = (): string => `${midnight(7).toLocaleDateString('sv-SE')}T00:00`;
const timeOf = (typed: string): number => Math.max(0, new Date(typed).getTime() || 0);

export function useSpan(): ReviewQuery {
  const { span, since = weekAgo(), until } = useSearch({ from });
  if (span === 'range') return { since: timeOf(since), until: until === undefined ? undefined : timeOf(until) };
  return { since: span ?? midnight(0).getTime() };
}

export function SpanPicker(): ReactNode {
  const { t } = useTranslation('workspace');
  const search = useSearch({ from });
  const navigate = useNavigate({ from });
  const field = (name: 'since' | 'until', initial?: string) => (
    // biome-ignore lint/a11y/noLabelWithoutControl: Input renders the control
    <label className="flex items-center gap-2 text-muted text-xs">
      {t(name)}
      <Input
        type="datetime-local"
        max="9999-12-31T23:59"
        defaultValue={search[name] ?? initial}
        onChange={(event) =>
          navigate({ search: { ...search, [name]: event.target.value || undefined }, replace: true })
        }
      />
    </label>
  );
  return (
    <>
      <Segmented
        label={t('span')}
        value={search.span ?? 'today'}
        options={SPANS.map((value) => ({ value, label: t(`spans.${value}`) }))}
        onChange={(span) => navigate({ search: { id: search.id, span: span === 'today' ? undefined : span } })}
      />
      {search.span === 'range' && field('since', weekAgo())}
      {search.span === 'range' && field('until')}
    </>
  );
}
