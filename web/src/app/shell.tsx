import { useQuery } from '@tanstack/react-query';
import { Outlet, useBlocker } from '@tanstack/react-router';
import { KeyRound, Unplug } from 'lucide-react';
import { type ReactNode, useRef } from 'react';
import { useTranslation } from 'react-i18next';
import { ProtectionBanner } from '../features/protection/protection-banner.tsx';
import { SizeWarning } from '../features/storage/usage/size-warning.tsx';
import { errorCodeOf } from '../lib/api.ts';
import { statusQuery } from '../lib/common-queries.ts';
import { CommandLine } from '../ui/controls/copy-button.tsx';
import { Notice } from '../ui/feedback/notice.tsx';
import { EmptyState } from '../ui/feedback/states.tsx';
import { Sidebar } from './sidebar.tsx';

export function Shell(): ReactNode {
  const { t } = useTranslation();
  const main = useRef<HTMLElement>(null);
  // A query without data forgets its error on each retry, which would make the page flicker.
  const { error, isSuccess } = useQuery(statusQuery);
  const failure = useRef<string>(undefined);
  if (error || isSuccess) failure.current = error ? errorCodeOf(error) : undefined;
  // Another screen's script cannot load now, and the router would answer that by reloading into the browser's error page.
  useBlocker({
    disabled: failure.current !== 'unreachable',
    enableBeforeUnload: false,
    shouldBlockFn: ({ current, next }) => current.routeId !== next.routeId,
  });

  if (failure.current === 'unauthorized') {
    return (
      <main className="flex h-dvh">
        <EmptyState icon={KeyRound} title={t('shell.locked')} action={<CommandLine command="rewindow" />}>
          {t('shell.lockedHint')}
        </EmptyState>
      </main>
    );
  }
  return (
    <div className="relative flex h-dvh overflow-hidden">
      <button
        type="button"
        onClick={() => main.current?.focus()}
        className="overlay absolute -top-20 left-2 px-3 py-2 focus:top-2"
      >
        {t('shell.skip')}
      </button>
      <Sidebar />
      <main ref={main} tabIndex={-1} className="flex min-w-0 flex-1 flex-col outline-none">
        {failure.current === 'unreachable' && (
          <Notice banner tone="danger" icon={Unplug}>
            {t('shell.offline')}
          </Notice>
        )}
        <SizeWarning />
        <ProtectionBanner />
        <Outlet />
      </main>
    </div>
  );
}
