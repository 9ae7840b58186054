import type { ReactNode } from 'react';
import { KeepRulesSettings } from '../../features/pins/keep-rules-settings.tsx';
import { SettingsScreen } from '../../features/settings/settings-screen.tsx';
import { RetentionSettings } from '../../features/storage/retention-settings.tsx';

export function SettingsPage(): ReactNode {
  return (
    <SettingsScreen>
      <KeepRulesSettings />
      <RetentionSettings />
    </SettingsScreen>
  );
}
