import clsx from 'clsx';
import { type ComponentProps, type ReactNode, useId } from 'react';
import { usePageTitle } from '../../lib/use-page-title.ts';

const WIDTHS = { narrow: 'max-w-3xl', wide: 'max-w-6xl' };

interface PageProps {
  title: string;
  description?: ReactNode;
  actions?: ReactNode;
  /** `narrow` and `wide` are a centred column that scrolls. `fill` is a bare flex column, for panes and virtual lists. */
  layout?: keyof typeof WIDTHS | 'fill';
  children?: ReactNode;
}

export function Page({ title, description, actions, layout = 'wide', children }: PageProps): ReactNode {
  usePageTitle(title);
  return (
    <div className="flex min-h-0 min-w-0 flex-1 flex-col">
      <header className="flex h-12 shrink-0 items-center gap-3 border-b px-5">
        <h1 className="shrink-0 font-semibold text-base">{title}</h1>
        <div className="min-w-0 flex-1 truncate text-muted max-sm:invisible">{description}</div>
        {actions && <div className="flex shrink-0 items-center gap-2">{actions}</div>}
      </header>
      {layout === 'fill' ? (
        <div className="flex min-h-0 flex-1 flex-col">{children}</div>
      ) : (
        <div className="relative min-h-0 flex-1 overflow-y-auto">
          <div className={clsx('mx-auto space-y-9 px-3 sm:px-6 pt-7 pb-16', WIDTHS[layout])}>{children}</div>
        </div>
      )}
    </div>
  );
}

interface SectionProps {
  title: string;
  description?: ReactNode;
  actions?: ReactNode;
  /** For a link to `#id`. */
  id?: string;
  children: ReactNode;
}

export function Section({ title, description, actions, id, children }: SectionProps): ReactNode {
  const titleId = useId();
  return (
    <section id={id} aria-labelledby={titleId} className="scroll-mt-6 space-y-3">
      <div className="flex justify-between gap-x-6 gap-y-2 max-sm:flex-col sm:items-end">
        <div className="min-w-0">
          <h2 id={titleId} className="font-semibold text-base">
            {title}
          </h2>
          {description && <p className="mt-0.5 text-muted">{description}</p>}
        </div>
        {actions && <div className="flex shrink-0 items-center gap-2">{actions}</div>}
      </div>
      {children}
    </section>
  );
}

/** A bordered box with a line between its children. */
export function Card({ className, ...rest }: ComponentProps<'div'>): ReactNode {
  return <div className={clsx('divide-y overflow-hidden rounded-lg border bg-surface', className)} {...rest} />;
}

/** A row of a `Card`: words on the left, controls on the right. */
export function CardRow({
  title,
  hint,
  children,
}: {
  title: ReactNode;
  hint?: ReactNode;
  children?: ReactNode;
}): ReactNode {
  return (
    <div className="flex items-center justify-between gap-x-6 gap-y-2 px-4 py-3 max-sm:flex-wrap">
      <div className="wrap-anywhere min-w-0">
        <div className="font-medium">{title}</div>
        {hint && <div className="mt-0.5 text-muted text-xs">{hint}</div>}
      </div>
      <div className="flex shrink-0 items-center gap-2">{children}</div>
    </div>
  );
}
