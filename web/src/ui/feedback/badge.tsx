import clsx from 'clsx';
import type { LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';

export const TONES = {
  neutral: 'bg-subtle text-muted',
  accent: 'bg-accent-soft text-accent-ink',
  success: 'bg-added-soft text-added',
  warn: 'bg-warn-soft text-warn',
  danger: 'bg-danger-soft text-danger',
};
export type Tone = keyof typeof TONES;

interface BadgeProps extends ComponentProps<'span'> {
  tone?: Tone;
  icon?: LucideIcon;
}

export function Badge({ tone = 'neutral', icon: Icon, className, children, ...rest }: BadgeProps): ReactNode {
  return (
    <span
      className={clsx(
        'inline-flex h-4.5 shrink-0 items-center gap-1 whitespace-nowrap rounded px-1.5 font-medium font-sans text-2xs',
        TONES[tone],
        className,
      )}
      {...rest}
    >
      {Icon && <Icon className="size-3" />}
      {children}
    </span>
  );
}
