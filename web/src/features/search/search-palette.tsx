import { Search } from 'lucide-react';
import { lazy, type ReactNode, Suspense, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { useShortcut } from '../../lib/shortcuts.ts';
import { SidebarButton } from '../../ui/sidebar-button.tsx';

const PaletteDialog = lazy(async () => ({ default: (await import('./palette-dialog.tsx')).PaletteDialog }));

export function SearchPalette(): ReactNode {
  const { t } = useTranslation();
  const [open, setOpen] = useState(false);
  useShortcut({ keys: 'mod+k', label: t('nav.search'), group: 'general' }, () => setOpen(!open));
  return (
    <>
      <SidebarButton icon={Search} label={t('nav.search')} keys="mod+k" onClick={() => setOpen(true)} />
      <Suspense>{open && <PaletteDialog onClose={() => setOpen(false)} />}</Suspense>
    </>
  );
}
