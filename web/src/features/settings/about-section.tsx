import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { statusQuery } from '../../lib/common-queries.ts';
import { useShortPath } from '../../lib/use-short-path.ts';
import { CopyButton } from '../../ui/controls/copy-button.tsx';
import { Card, CardRow, Section } from '../../ui/layout/page.tsx';

export function AboutSection(): ReactNode {
  const { t } = useTranslation(['settings', 'common']);
  const shortPath = useShortPath();
  const status = useQuery(statusQuery).data;
  if (!status) return null;
  return (
    <Section id="about" title={t('about.title')}>
      <Card>
        <CardRow title={t('about.dataDir')} hint={t('about.dataDirHint')}>
          <code className="wrap-anywhere max-w-80 text-muted text-xs">{shortPath(status.dataDir)}</code>
          <CopyButton text={status.dataDir} label={t('common:diff.copyPath')} />
        </CardRow>
        <CardRow title={t('about.log')} hint={t('about.logHint')}>
          <code className="wrap-anywhere max-w-80 text-muted text-xs">{shortPath(status.logFile)}</code>
          <CopyButton text={status.logFile} label={t('common:diff.copyPath')} />
        </CardRow>
        <CardRow title={t('about.version')}>
          <span className="text-muted tabular-nums">{status.version}</span>
        </CardRow>
      </Card>
    </Section>
  );
}
