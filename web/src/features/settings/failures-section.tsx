import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { statusQuery } from '../../lib/common-queries.ts';
import { Time } from '../../ui/facts/time.tsx';
import { Card, CardRow, Section } from '../../ui/layout/page.tsx';

/** Shows only once something has failed that nobody was waiting for. */
export function FailuresSection(): ReactNode {
  const { t } = useTranslation('settings');
  const failures = useQuery(statusQuery).data?.failures ?? [];
  if (failures.length === 0) return null;
  return (
    <Section id="failures" title={t('failures.title')} description={t('failures.description')}>
      <Card>
        {failures.map(({ atMs, during, message }) => (
          <CardRow
            key={during + message}
            title={<code>{during}</code>}
            hint={
              <span lang="en" className="wrap-anywhere line-clamp-3">
                {message}
              </span>
            }
          >
            <Time atMs={atMs} className="text-muted text-xs" />
          </CardRow>
        ))}
      </Card>
    </Section>
  );
}
