import { queryOptions, useQuery } from '@tanstack/react-query';
import { Search } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { queryClient } from '../../lib/query.ts';
import { useShortcut } from '../../lib/shortcuts.ts';
import { SidebarButton } from '../../ui/layout/sidebar-button.tsx';

// React.lazy would open the palette 300 ms late, and what is typed meanwhile would run the screen's shortcuts.
const dialogQuery = queryOptions({
  queryKey: ['palette'],
  queryFn: () => import('./palette-dialog.tsx'),
  structuralSharing: false,
});

function prefetchOnModifier({ ctrlKey, metaKey }: KeyboardEvent): void {
  if (ctrlKey || metaKey) void queryClient.prefetchQuery(dialogQuery);
}

export function SearchPalette(): ReactNode {
  const { t } = useTranslation();
  const [open, setOpen] = useState(false);
  const PaletteDialog = useQuery({ ...dialogQuery, enabled: open }).data?.PaletteDialog;
  useShortcut({ keys: 'mod+k', label: t('nav.search'), group: 'general' }, () => setOpen(!open));
  useEffect(() => {
    addEventListener('keydown', prefetchOnModifier, true);
    return () => removeEventListener('keydown', prefetchOnModifier, true);
  }, []);
  return (
    <>
      <SidebarButton icon={Search} label={t('nav.search')} keys="mod+k" onClick={() => setOpen(true)} />
      {open && PaletteDialog && <PaletteDialog onClose={() => setOpen(false)} />}
    </>
  );
}
