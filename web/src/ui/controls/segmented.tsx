import type { LucideIcon } from 'lucide-react';
import { ToggleGroup } from 'radix-ui';
import type { ReactNode } from 'react';

interface SegmentedProps<Value extends string> {
  label: string;
  value: Value;
  options: { value: Value; label: string; icon?: LucideIcon }[];
  onChange(value: Value): void;
}

export function Segmented<Value extends string>({ label, value, options, onChange }: SegmentedProps<Value>): ReactNode {
  return (
    <ToggleGroup.Root
      type="single"
      aria-label={label}
      value={value}
      onValueChange={(chosen) => chosen && onChange(chosen as Value)}
      className="inline-flex h-7 max-w-full shrink-0 overflow-x-auto gap-0.5 rounded-md bg-subtle p-0.5"
    >
      {options.map(({ value, label, icon: Icon }) => (
        <ToggleGroup.Item
          key={value}
          value={value}
          className="inline-flex items-center gap-1.5 whitespace-nowrap rounded px-2.5 font-medium text-muted text-xs hover:text-ink aria-checked:bg-surface aria-checked:text-ink aria-checked:ring aria-checked:ring-line-strong"
        >
          {Icon && <Icon />}
          {label}
        </ToggleGroup.Item>
      ))}
    </ToggleGroup.Root>
  );
}
