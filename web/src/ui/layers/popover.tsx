import clsx from 'clsx';
import { Popover as Radix } from 'radix-ui';
import type { ReactElement, ReactNode } from 'react';
import { focusFirstField } from '../../lib/focus.ts';

interface PopoverProps extends Pick<Radix.PopoverProps, 'open' | 'onOpenChange'> {
  trigger: ReactElement;
  label: string;
  side?: 'bottom' | 'right';
  className?: string;
  children: ReactNode;
}

export function Popover({ trigger, label, side, className = 'w-96 p-3', children, ...state }: PopoverProps): ReactNode {
  return (
    <Radix.Root {...state}>
      <Radix.Trigger asChild>{trigger}</Radix.Trigger>
      <Radix.Portal>
        <Radix.Content
          aria-label={label}
          side={side}
          align="start"
          onOpenAutoFocus={focusFirstField}
          sideOffset={4}
          collisionPadding={8}
          className={clsx('overlay max-h-(--radix-popover-content-available-height) overflow-y-auto', className)}
        >
          {children}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}
