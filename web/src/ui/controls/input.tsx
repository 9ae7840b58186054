import clsx from 'clsx';
import type { ComponentProps, ReactNode } from 'react';

const CONTROL =
  'min-w-0 rounded-md border border-line-strong bg-surface px-2.5 placeholder:text-faint disabled:opacity-45 aria-invalid:border-danger';

export function Input({ className, ...rest }: ComponentProps<'input'>): ReactNode {
  return <input autoComplete="off" spellCheck={false} className={clsx(CONTROL, 'h-7', className)} {...rest} />;
}

export function Textarea({ className, ...rest }: ComponentProps<'textarea'>): ReactNode {
  return <textarea rows={3} className={clsx(CONTROL, 'py-1.5', className)} {...rest} />;
}

interface FieldProps {
  label: string;
  hint?: ReactNode;
  error?: string;
  className?: string;
  /** One `Input`, `Textarea` or `Select`. */
  children: ReactNode;
}

export function Field({ label, hint, error, className, children }: FieldProps): ReactNode {
  return (
    <div className={clsx('min-w-0 space-y-1', className)}>
      {/* biome-ignore lint/a11y/noLabelWithoutControl: the control is the child */}
      <label className="flex flex-col gap-1">
        <span className="font-medium text-xs">{label}</span>
        {children}
      </label>
      {hint && <p className="text-muted text-xs">{hint}</p>}
      {error && (
        <p role="alert" className="text-danger text-xs">
          {error}
        </p>
      )}
    </div>
  );
}
