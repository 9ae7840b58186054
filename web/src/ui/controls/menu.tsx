import clsx from 'clsx';
import { Check, type LucideIcon } from 'lucide-react';
import { DropdownMenu as Radix } from 'radix-ui';
import type { ReactElement, ReactNode } from 'react';

const ITEM =
  'flex cursor-pointer select-none items-start gap-2 rounded-md px-2 py-1.5 outline-none data-disabled:cursor-default data-highlighted:bg-selected data-disabled:opacity-50';

interface MenuProps {
  /** A `Button` or an `IconButton`. */
  trigger: ReactElement;
  align?: 'start' | 'end';
  children: ReactNode;
}

export function Menu({ trigger, align = 'end', children }: MenuProps): ReactNode {
  return (
    <Radix.Root modal={false}>
      <Radix.Trigger asChild>{trigger}</Radix.Trigger>
      <Radix.Portal>
        <Radix.Content
          align={align}
          sideOffset={4}
          collisionPadding={8}
          className="overlay max-h-(--radix-dropdown-menu-content-available-height) min-w-48 max-w-88 overflow-y-auto p-1"
        >
          {children}
        </Radix.Content>
      </Radix.Portal>
    </Radix.Root>
  );
}

interface MenuItemProps {
  icon?: LucideIcon;
  /** A second, quieter line. */
  hint?: ReactNode;
  danger?: boolean;
  disabled?: boolean;
  onSelect(): void;
  children: ReactNode;
}

export function MenuItem({ icon: Icon, hint, danger, children, ...rest }: MenuItemProps): ReactNode {
  return (
    <Radix.Item className={clsx(ITEM, danger && 'text-danger')} {...rest}>
      {Icon && <Icon className={clsx('mt-0.75', !danger && 'text-muted')} />}
      <span className="min-w-0">
        <span className="block truncate">{children}</span>
        {hint && <span className="block text-muted text-xs">{hint}</span>}
      </span>
    </Radix.Item>
  );
}

export function MenuLabel({ children }: { children: ReactNode }): ReactNode {
  return <Radix.Label className="px-2 py-1 font-medium text-muted text-xs">{children}</Radix.Label>;
}

export function MenuSeparator(): ReactNode {
  return <Radix.Separator className="-mx-1 my-1 border-t" />;
}

interface MenuChoicesProps<Value extends string> {
  label: string;
  value: Value;
  options: { value: Value; label: string; detail?: string }[];
  onChange(value: Value): void;
}

/** One choice out of several, under a heading. */
export function MenuChoices<Value extends string>({
  label,
  value,
  options,
  onChange,
}: MenuChoicesProps<Value>): ReactNode {
  return (
    <Radix.RadioGroup value={value} aria-label={label}>
      <MenuLabel>{label}</MenuLabel>
      {options.map((option) => (
        <Radix.RadioItem
          key={option.value}
          value={option.value}
          onSelect={() => onChange(option.value)}
          className={ITEM}
        >
          <span className="flex-1">{option.label}</span>
          {option.detail && <span className="text-muted tabular-nums">{option.detail}</span>}
          <Check className={clsx('mt-0.75 text-accent-ink', option.value !== value && 'invisible')} />
        </Radix.RadioItem>
      ))}
    </Radix.RadioGroup>
  );
}
