import clsx from 'clsx';
import { LoaderCircle, type LucideIcon } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { Tooltip } from '../layers/tooltip.tsx';

const VARIANTS = {
  primary: 'bg-accent text-on-accent shadow-control hover:bg-accent/90',
  secondary: 'border border-line-strong bg-raised shadow-control hover:bg-subtle aria-pressed:bg-selected',
  ghost:
    'text-muted hover:bg-selected hover:text-ink aria-expanded:bg-selected aria-pressed:bg-selected aria-pressed:text-ink',
  danger: 'border border-danger/40 bg-danger-soft text-danger hover:border-danger',
};

const BASE =
  'relative inline-flex shrink-0 items-center justify-center gap-1.5 whitespace-nowrap rounded-md font-medium focus-visible:outline-offset-1 disabled:pointer-events-none disabled:opacity-45';

interface Look {
  variant?: keyof typeof VARIANTS;
  size?: 'sm' | 'md';
}

/** Makes a link look like a button. */
export function buttonClass({ variant = 'secondary', size = 'md' }: Look = {}): string {
  return clsx(BASE, VARIANTS[variant], size === 'sm' ? 'h-6 px-2 text-xs' : 'h-7 px-2.5 text-sm');
}

interface ButtonProps extends ComponentProps<'button'>, Look {
  icon?: LucideIcon;
  /** Shows a spinner and ignores clicks, but keeps the focus. */
  busy?: boolean;
}

function ButtonIcon({ icon: Icon, busy }: Pick<ButtonProps, 'icon' | 'busy'>): ReactNode {
  return busy ? <LoaderCircle className="animate-spin" /> : Icon && <Icon />;
}

export function Button({ variant, size, icon, busy, className, children, onClick, ...rest }: ButtonProps): ReactNode {
  return (
    <button
      type="button"
      aria-busy={busy}
      className={clsx(buttonClass({ variant, size }), className)}
      onClick={busy ? (event) => event.preventDefault() : onClick}
      {...rest}
    >
      <ButtonIcon icon={icon} busy={busy} />
      {children}
    </button>
  );
}

interface IconButtonProps extends Omit<ButtonProps, 'children'> {
  icon: LucideIcon;
  label: string;
  /** Shown in the tooltip. */
  keys?: string;
}

export function IconButton(props: IconButtonProps): ReactNode {
  const { variant = 'ghost', size, icon, busy, label, keys, className, onClick, ...rest } = props;
  return (
    <Tooltip content={label} keys={keys}>
      <button
        type="button"
        aria-label={label}
        className={clsx(BASE, VARIANTS[variant], size === 'sm' ? 'size-6' : 'size-7', className)}
        onClick={busy ? undefined : onClick}
        {...rest}
      >
        <ButtonIcon icon={icon} busy={busy} />
      </button>
    </Tooltip>
  );
}
