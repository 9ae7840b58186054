import { useRouter, useSearch } from '@tanstack/react-router';
import { MessagesSquare } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { preference, usePreference } from '../../lib/preference.ts';
import { Popover } from '../../ui/layers/popover.tsx';
import { SidebarButton } from '../../ui/layout/sidebar-button.tsx';
import { SessionFilterBar, type SessionFilters } from './session-filters.tsx';
import { SessionList, useSessionList } from './session-list.tsx';

const orderPreference = preference('session-order', ['date', 'workspace']);

/** The list of sessions. Where the sidebar is a rail of icons, it opens from a button. */
export function SidebarSessions(): ReactNode {
  const { t } = useTranslation('history');
  const router = useRouter();
  const [open, setOpen] = useState(false);
  const order = usePreference(orderPreference);
  const source = useSearch({ from: '__root__', select: ({ listSource }) => listSource });
  const state = useSearch({ from: '__root__', select: ({ listState }) => listState });
  const filters: SessionFilters = { order, source, state };
  const list = useSessionList(filters);
  useEffect(() => router.subscribe('onBeforeNavigate', ({ pathChanged }) => pathChanged && setOpen(false)), [router]);

  function change(changed: Partial<SessionFilters>): void {
    const { order, source: listSource, state: listState } = { ...filters, ...changed };
    orderPreference.set(order);
    void router.navigate({ to: '.', search: (search) => ({ ...search, listSource, listState }), replace: true });
  }
  const content = (
    <>
      <SessionFilterBar filters={filters} onChange={change} />
      <SessionList filters={filters} {...list} />
    </>
  );
  return (
    <>
      <div className="flex min-h-0 flex-1 flex-col border-t max-wide:hidden">{content}</div>
      <div className="wide:hidden border-t p-2">
        <Popover
          open={open}
          onOpenChange={setOpen}
          side="right"
          label={t('sessions.title')}
          trigger={<SidebarButton icon={MessagesSquare} label={t('sessions.title')} />}
          className="flex h-160 w-76 flex-col"
        >
          {content}
        </Popover>
      </div>
    </>
  );
}
