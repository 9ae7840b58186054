import clsx from 'clsx';
import { Search } from 'lucide-react';
import { type ReactNode, type RefObject, useEffect, useRef } from 'react';
import { LIMITS } from '../../../../shared/limits.ts';
import { useShortcut } from '../../lib/shortcuts.ts';
import { Input } from './input.tsx';

interface SearchFieldProps {
  label: string;
  value: string;
  onChange(value: string): void;
  /** Down moves to the first link in here. */
  results: RefObject<HTMLElement | null>;
  className?: string;
}

/** A search box whose value lives in the URL. */
export function SearchField({ label, value, onChange, results, className }: SearchFieldProps): ReactNode {
  const input = useRef<HTMLInputElement>(null);
  useShortcut({ keys: '/', label, group: 'screen' }, () => input.current?.select());
  // The URL follows a moment behind the typing, and writing it back then would break an input method's composition.
  useEffect(() => {
    if (input.current && input.current !== document.activeElement) input.current.value = value;
  }, [value]);
  return (
    <div className={clsx('relative flex items-center', className)}>
      <Search className="pointer-events-none absolute left-2.5 text-muted" />
      <Input
        ref={input}
        type="search"
        autoFocus
        aria-label={label}
        placeholder={label}
        maxLength={LIMITS.queryChars}
        defaultValue={value}
        className="w-full pl-7.5"
        onChange={(event) => onChange(event.target.value)}
        onKeyDown={(event) => {
          if (event.nativeEvent.isComposing || event.key !== 'ArrowDown') return;
          event.preventDefault();
          results.current?.querySelector('a')?.focus();
        }}
      />
    </div>
  );
}
