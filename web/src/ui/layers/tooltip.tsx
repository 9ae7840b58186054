import { Tooltip as Radix } from 'radix-ui';
import type { ReactElement, ReactNode } from 'react';
import { Keys } from '../facts/keys.tsx';

interface TooltipProps {
  content: ReactNode;
  keys?: string;
  side?: 'top' | 'right' | 'bottom';
  children: ReactElement;
}

export function Tooltip({ content, keys, side = 'bottom', children }: TooltipProps): ReactNode {
  return (
    <Radix.Root>
      {/* A menu that closes hands the focus back, which is no reason to show a tooltip to someone using the mouse. */}
      <Radix.Trigger asChild onFocus={(event) => event.target.matches(':focus-visible') || event.preventDefault()}>
        {children}
      </Radix.Trigger>
      <Radix.Portal>
        <Radix.Content
          side={side}
          sideOffset={6}
          collisionPadding={8}
          className="overlay flex max-w-80 items-center gap-2 px-2 py-1 text-xs"
        >
          {content}
          {keys && <Keys keys={keys} />}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}
