import '../lib/zod-without-eval.ts';
import './theme.css';
import { QueryClientProvider } from '@tanstack/react-query';
import { RouterProvider } from '@tanstack/react-router';
import { Tooltip } from 'radix-ui';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { followSavedAppearance } from '../lib/appearance.ts';
import { startTranslating } from '../lib/i18n.ts';
import { queryClient } from '../lib/query.ts';
import { followServerEvents } from '../lib/server-events.ts';
import { handleShortcut } from '../lib/shortcuts.ts';
import { followTheme } from '../lib/theme.ts';
import { signIn } from '../lib/token.ts';
import { loadToaster } from '../ui/layers/toasts.tsx';
import { router } from './router.tsx';

followTheme((theme) => document.documentElement.setAttribute('data-theme', theme));
// In the capture phase, since Monaco keeps the keys that reach it.
window.addEventListener('keydown', handleShortcut, { capture: true });

void Promise.all([startTranslating(), signIn().then(followSavedAppearance)]).then(() => {
  followServerEvents();
  // Fetched while the server is surely there, so that a toast can later say that it is not.
  for (const type of ['pointerdown', 'keydown'])
    window.addEventListener(type, () => loadToaster().catch(() => undefined), { capture: true, once: true });
  createRoot(document.getElementById('root') as HTMLElement).render(
    <StrictMode>
      <QueryClientProvider client={queryClient}>
        <Tooltip.Provider delayDuration={400} disableHoverableContent>
          <RouterProvider router={router} />
        </Tooltip.Provider>
      </QueryClientProvider>
    </StrictMode>,
  );
});
