import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { activeShortcuts } from '../lib/shortcuts.ts';
import { Keys } from '../ui/facts/keys.tsx';
import { Dialog } from '../ui/layers/dialog.tsx';

export function ShortcutsDialog({ onClose }: { onClose(): void }): ReactNode {
  const { t } = useTranslation();
  const groups = (['general', 'navigation', 'screen'] as const)
    .map((group) => ({ group, shortcuts: activeShortcuts().filter((shortcut) => shortcut.group === group) }))
    .filter(({ shortcuts }) => shortcuts.length > 0);
  return (
    <Dialog title={t('shortcuts.title')} onClose={onClose}>
      <div className="columns-2 gap-10">
        {groups.map(({ group, shortcuts }) => (
          <section key={group} className="break-inside-avoid pb-4">
            <h3 className="mb-1 font-medium text-muted text-xs">{t(`shortcuts.${group}`)}</h3>
            <ul>
              {shortcuts.map(({ keys, label }) => (
                <li key={keys} className="flex items-center justify-between gap-4 py-1">
                  {label}
                  <Keys keys={keys} />
                </li>
              ))}
            </ul>
          </section>
        ))}
      </div>
    </Dialog>
  );
}
