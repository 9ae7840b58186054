import { ArrowRight } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { SettingChange } from '../../../../shared/api/plans.ts';
import { localText } from '../../lib/language.ts';
import { Notice } from '../feedback/notice.tsx';
import { Card, CardRow } from '../layout/page.tsx';

export const keepsLess = (changes: SettingChange[]): boolean =>
  changes.some(({ from, to, deletesWhenOn }) =>
    typeof to === 'number' ? to < Number(from) : to && !from && deletesWhenOn,
  );

export function SettingChanges({ agent, changes }: { agent: string; changes: SettingChange[] }): ReactNode {
  const { t } = useTranslation('storage');
  return (
    <>
      <Card>
        {changes.map(({ key, label, from, to }) => (
          <CardRow key={key} title={localText(label)} hint={<code>{key}</code>}>
            <code className="text-muted">{String(from)}</code>
            <ArrowRight className="text-faint" />
            <code className="font-semibold">{String(to)}</code>
          </CardRow>
        ))}
      </Card>
      {keepsLess(changes) && <Notice tone="warn">{t('agentSettings.keepsLess', { agent })}</Notice>}
    </>
  );
}
