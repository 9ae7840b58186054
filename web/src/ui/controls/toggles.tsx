import clsx from 'clsx';
import type { ReactNode } from 'react';

interface ToggleProps {
  label: ReactNode;
  /** Keeps the label for screen readers only. */
  hideLabel?: boolean;
  hint?: ReactNode;
  checked: boolean;
  disabled?: boolean;
  onChange(checked: boolean): void;
}

function Toggle(props: ToggleProps & { role?: 'switch'; className: string }): ReactNode {
  const { label, hideLabel, hint, onChange, className, ...input } = props;
  return (
    <label className="relative flex w-fit cursor-pointer items-start gap-2 has-disabled:cursor-default has-disabled:text-muted">
      <input
        type="checkbox"
        className={clsx('shrink-0 cursor-[inherit] focus-visible:outline-offset-1', className)}
        onChange={(event) => onChange(event.target.checked)}
        {...input}
      />
      <span className={hideLabel ? 'sr-only' : 'min-w-0'}>
        {label}
        {hint && <span className="block text-muted text-xs">{hint}</span>}
      </span>
    </label>
  );
}

export function Checkbox(props: ToggleProps): ReactNode {
  return <Toggle {...props} className="my-0.75 size-3.5 accent-accent" />;
}

export function Switch(props: ToggleProps): ReactNode {
  return (
    <Toggle
      {...props}
      role="switch"
      className="my-0.5 h-4 w-7 appearance-none rounded-full bg-faint p-0.5 before:block before:size-3 before:rounded-full before:bg-on-accent before:transition-transform checked:bg-accent checked:before:translate-x-3 disabled:opacity-45"
    />
  );
}
