import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { Toaster, toast } from 'sonner';
import { describeError } from '../lib/describe-error.ts';
import { buttonClass } from './button.tsx';

/** For an action with no room beside it to show a failure. Other toasts use sonner's `toast` directly. */
export function toastError(error: unknown): void {
  const { summary, detail } = describeError(error);
  toast.error(summary, { description: detail, duration: 10_000 });
}

export function Toasts(): ReactNode {
  const { t } = useTranslation();
  return (
    <Toaster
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
        },
      }}
    />
  );
}
