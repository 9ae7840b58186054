import clsx from 'clsx';
import { X } from 'lucide-react';
import { Dialog as Radix } from 'radix-ui';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { focusFirstField } from '../../lib/focus.ts';
import { InDialog } from '../../lib/shortcuts.ts';
import { buttonClass } from '../controls/button.tsx';

const SIZES = { sm: 'max-w-md', md: 'max-w-2xl', lg: 'h-[84vh] max-w-6xl' };

interface FrameProps {
  /** `lg` has a fixed height, for a diff. */
  size?: keyof typeof SIZES;
  onClose(): void;
  children: ReactNode;
}

/** Where the focus goes back to. A menu item is gone by then, so its menu's button stands in. */
function findOpener(): Element | null {
  const menuButtonId = document.activeElement?.closest('[role=menu]')?.getAttribute('aria-labelledby');
  return menuButtonId ? document.getElementById(menuButtonId) : document.activeElement;
}

/** A bare modal, open for as long as it is mounted. It needs a Radix `Dialog.Title` inside. */
export function DialogFrame({ size = 'md', onClose, children }: FrameProps): ReactNode {
  const [opener] = useState(findOpener);
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Radix.Portal>
        <Radix.Overlay className="fixed inset-0 z-50 flex items-start justify-center bg-scrim px-2 pt-[8vh] sm:px-4 motion-safe:animate-appear">
          <Radix.Content
            aria-describedby={undefined}
            className={clsx('overlay relative flex max-h-[84vh] w-full flex-col overflow-hidden', SIZES[size])}
            onOpenAutoFocus={focusFirstField}
            onCloseAutoFocus={() => opener instanceof HTMLElement && opener.focus()}
          >
            <InDialog value={true}>{children}</InDialog>
          </Radix.Content>
        </Radix.Overlay>
      </Radix.Portal>
    </Radix.Root>
  );
}

interface DialogProps extends FrameProps {
  title: string;
  description?: ReactNode;
  /** Buttons, the main one last. */
  footer?: ReactNode;
  /** The body has no padding and does not scroll, for content that fills it. */
  flush?: boolean;
}

/** Open for as long as it is mounted: `{open && <Dialog … />}`. */
export function Dialog({ title, description, footer, flush, children, ...frame }: DialogProps): ReactNode {
  const { t } = useTranslation();
  return (
    <DialogFrame {...frame}>
      <div className={clsx('shrink-0 py-4 pr-12 pl-5', flush && 'border-b')}>
        <Radix.Title className="wrap-anywhere line-clamp-2 font-semibold text-base">{title}</Radix.Title>
        {description && <div className="wrap-anywhere mt-1 text-muted">{description}</div>}
      </div>
      <div className={clsx('min-h-0 flex-1', flush ? 'flex flex-col' : 'space-y-3 overflow-y-auto px-5 pt-0.5 pb-5')}>
        {children}
      </div>
      {footer && (
        <div className="flex shrink-0 flex-wrap items-center justify-end gap-2 border-t px-5 py-3">{footer}</div>
      )}
      <div className="absolute top-3 right-3 flex">
        <Radix.Close aria-label={t('close')} className={buttonClass({ variant: 'ghost' })}>
          <X className="-mx-1" />
        </Radix.Close>
      </div>
    </DialogFrame>
  );
}
