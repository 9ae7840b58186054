import type { LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { Keys } from '../facts/keys.tsx';

export const SIDEBAR_ROW =
  'flex h-7.5 w-full shrink-0 items-center gap-2 rounded-md px-2 font-medium text-muted hover:bg-subtle hover:text-ink aria-[current=page]:bg-selected aria-[current=page]:text-ink';

interface SidebarLabelProps {
  icon: LucideIcon;
  label: string;
  keys?: string;
}

/** In a narrow window only the icon shows. */
export function SidebarLabel({ icon: Icon, label, keys }: SidebarLabelProps): ReactNode {
  return (
    <>
      <Icon className="size-4" strokeWidth={1.75} />
      <span className="flex-1 truncate text-left max-wide:sr-only">{label}</span>
      {keys && (
        <span aria-hidden className="flex max-wide:hidden">
          <Keys keys={keys} />
        </span>
      )}
    </>
  );
}

export function SidebarButton({ icon, label, keys, ...rest }: SidebarLabelProps & ComponentProps<'button'>): ReactNode {
  return (
    <button type="button" title={label} className={SIDEBAR_ROW} {...rest}>
      <SidebarLabel icon={icon} label={label} keys={keys} />
    </button>
  );
}
