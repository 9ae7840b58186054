import '../lib/zod-without-eval.ts';
import './theme.css';
import { QueryClientProvider } from '@tanstack/react-query';
import { RouterProvider } from '@tanstack/react-router';
import { Tooltip } from 'radix-ui';
import { lazy, StrictMode, Suspense } from 'react';
import { createRoot } from 'react-dom/client';
import { startTranslating } from '../lib/i18n.ts';
import { queryClient } from '../lib/query.ts';
import { followServerEvents } from '../lib/server-events.ts';
import { handleShortcut } from '../lib/shortcuts.ts';
import { followTheme } from '../lib/theme.ts';
import { router } from './router.tsx';

const Toasts = lazy(async () => ({ default: (await import('./toaster.tsx')).Toasts }));

followTheme((theme) => document.documentElement.setAttribute('data-theme', theme));
followServerEvents();
// In the capture phase, since Monaco keeps the keys that reach it.
window.addEventListener('keydown', handleShortcut, { capture: true });

void startTranslating().then(() =>
  createRoot(document.getElementById('root') as HTMLElement).render(
    <StrictMode>
      <QueryClientProvider client={queryClient}>
        <Tooltip.Provider delayDuration={400} disableHoverableContent>
          <RouterProvider router={router} />
          <Suspense>
            <Toasts />
          </Suspense>
        </Tooltip.Provider>
      </QueryClientProvider>
    </StrictMode>,
  ),
);
