import type { FocusEvent, ReactNode } from 'react';
import { flushSync } from 'react-dom';
import { createRoot } from 'react-dom/client';
import { useTranslation } from 'react-i18next';
import { Toaster } from 'sonner';
import { buttonClass } from '../controls/button.tsx';

export { toast } from 'sonner';

/**
 * When the focus leaves a toast, sonner sends it back to where it came from. That suits the keyboard,
 * but after a click it would take the focus from whatever is clicked next, and so close a menu.
 */
function hideClickFocus(event: FocusEvent): void {
  if (!event.target.matches(':focus-visible')) event.stopPropagation();
}

function Toasts(): ReactNode {
  const { t } = useTranslation();
  return (
    <div onFocusCapture={hideClickFocus}>
      <Toaster
        // In the corner, a toast's Undo would lie beside a dialog's main button.
        position="bottom-center"
        containerAriaLabel={t('notifications')}
        toastOptions={{
          unstyled: true,
          classNames: {
            toast: 'overlay pointer-events-auto flex w-full items-center gap-2.5 px-3.5 py-3 font-sans text-sm',
            content: 'wrap-anywhere min-w-0 flex-1',
            title: 'font-medium',
            description: 'text-muted text-xs',
            success: '*:data-icon:text-added',
            error: '*:data-icon:text-danger',
            actionButton: buttonClass({ size: 'sm' }),
            cancelButton: buttonClass({ size: 'sm' }),
          },
        }}
      />
    </div>
  );
}

// Mounted as this module loads, since sonner drops a toast that comes before its list is there.
const host = document.body.appendChild(document.createElement('div'));
flushSync(() => createRoot(host).render(<Toasts />));
