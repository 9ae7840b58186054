import { Monitor, Moon, Sun } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { languagePreference } from '../../lib/language.ts';
import { usePreference } from '../../lib/preference.ts';
import { themePreference } from '../../lib/theme.ts';
import { Segmented } from '../../ui/controls/segmented.tsx';
import { Card, CardRow, Section } from '../../ui/layout/page.tsx';

export function AppearanceSection(): ReactNode {
  const { t } = useTranslation('settings');
  return (
    <Section id="appearance" title={t('appearance.title')}>
      <Card>
        <CardRow title={t('appearance.language')}>
          <Segmented
            label={t('appearance.language')}
            value={usePreference(languagePreference)}
            onChange={languagePreference.set}
            options={[
              { value: 'system', label: t('appearance.system') },
              // Each in its own language, so that it can be found from the other.
              { value: 'en', label: 'English' },
              { value: 'zh', label: '简体中文' },
            ]}
          />
        </CardRow>
        <CardRow title={t('appearance.theme')}>
          <Segmented
            label={t('appearance.theme')}
            value={usePreference(themePreference)}
            onChange={themePreference.set}
            options={[
              { value: 'system', label: t('appearance.system'), icon: Monitor },
              { value: 'light', label: t('appearance.light'), icon: Sun },
              { value: 'dark', label: t('appearance.dark'), icon: Moon },
            ]}
          />
        </CardRow>
      </Card>
    </Section>
  );
}
