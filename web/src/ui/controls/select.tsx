import clsx from 'clsx';
import { ChevronDown } from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';

interface SelectProps<Value extends string> extends Omit<ComponentProps<'select'>, 'value' | 'onChange'> {
  value: Value;
  options: { value: Value; label: string }[];
  onChange(value: Value): void;
}

/** Needs a `Field` around it, or an `aria-label`. */
export function Select<Value extends string>({ options, onChange, className, ...rest }: SelectProps<Value>): ReactNode {
  return (
    <span className={clsx('relative inline-flex min-w-0 items-center', className)}>
      <select
        className="h-7 w-full appearance-none truncate rounded-md border border-line-strong bg-raised pr-7 pl-2.5 shadow-control hover:bg-subtle disabled:opacity-45"
        onChange={(event) => onChange(event.target.value as Value)}
        {...rest}
      >
        {options.map(({ value, label }) => (
          <option key={value} value={value}>
            {label}
          </option>
        ))}
      </select>
      <ChevronDown className="pointer-events-none absolute right-2 text-muted" />
    </span>
  );
}
