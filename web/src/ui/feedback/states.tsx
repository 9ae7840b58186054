import { CircleAlert, LoaderCircle, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { describeError } from '../../lib/describe-error.ts';
import { Button } from '../controls/button.tsx';
import { Notice } from './notice.tsx';

interface EmptyStateProps {
  icon: LucideIcon;
  title: string;
  action?: ReactNode;
  children?: ReactNode;
}

export function EmptyState({ icon: Icon, title, action, children }: EmptyStateProps): ReactNode {
  return (
    <div className="flex flex-1 flex-col items-center justify-center px-6 py-10 text-center">
      <span className="mb-3 rounded-lg border bg-canvas p-2.5 text-muted">
        <Icon className="size-5" strokeWidth={1.5} />
      </span>
      <p className="max-w-md font-medium">{title}</p>
      {children && <div className="wrap-anywhere mt-1 max-w-md text-balance text-muted">{children}</div>}
      {action && <div className="mt-4 flex flex-wrap justify-center gap-2">{action}</div>}
    </div>
  );
}

export function LoadingState({ label }: { label?: string }): ReactNode {
  const { t } = useTranslation();
  return (
    <div role="status" className="flex flex-1 animate-appear-late items-center justify-center gap-2 p-10 text-muted">
      <LoaderCircle className="animate-spin" />
      {label ?? t('loading')}
    </div>
  );
}

/** Fills the place of something that could not be loaded. */
export function ErrorState({ error, onRetry }: { error: unknown; onRetry?(): void }): ReactNode {
  const { t } = useTranslation();
  const { summary, detail } = describeError(error);
  return (
    <div role="alert" className="flex flex-1">
      <EmptyState
        icon={CircleAlert}
        title={summary}
        action={onRetry && <Button onClick={onRetry}>{t('retry')}</Button>}
      >
        {detail}
      </EmptyState>
    </div>
  );
}

/** Goes beside the action that failed. Renders nothing without an error. */
export function ErrorNotice({ error }: { error: unknown }): ReactNode {
  if (!error) return null;
  const { summary, detail } = describeError(error);
  return (
    <Notice tone="danger" title={summary}>
      {detail}
    </Notice>
  );
}

interface LoadedProps<Data> {
  query: { data: Data | undefined; error: unknown; refetch(): unknown };
  children(data: Data): ReactNode;
}

/** A query's data, or its loading or error state. Data that is on screen stays when a later fetch fails. */
export function Loaded<Data>({ query, children }: LoadedProps<Data>): ReactNode {
  if (query.data !== undefined) return children(query.data);
  return query.error ? <ErrorState error={query.error} onRetry={() => query.refetch()} /> : <LoadingState />;
}
