import type { ReactNode } from 'react';
import { ProtectionSettings } from '../../features/protection/protection-settings.tsx';
import { SettingsScreen } from '../../features/settings/settings-screen.tsx';
import { RetentionSettings } from '../../features/storage/retention/retention-settings.tsx';

export function SettingsPage(): ReactNode {
  return (
    <SettingsScreen>
      <ProtectionSettings />
      <RetentionSettings />
    </SettingsScreen>
  );
}
