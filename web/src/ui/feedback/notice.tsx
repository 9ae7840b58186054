import clsx from 'clsx';
import { CircleAlert, CircleCheck, Info, type LucideIcon, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { TONES, type Tone } from './badge.tsx';

const ICONS = { neutral: Info, accent: Info, success: CircleCheck, warn: TriangleAlert, danger: CircleAlert };

interface NoticeProps {
  tone?: Tone;
  icon?: LucideIcon;
  title?: ReactNode;
  action?: ReactNode;
  /** Edge to edge with a line below, for the top of a pane. */
  banner?: boolean;
  className?: string;
  children?: ReactNode;
}

export function Notice({ tone = 'neutral', icon, title, action, banner, className, children }: NoticeProps): ReactNode {
  const Icon = icon ?? ICONS[tone];
  return (
    <div
      role={tone === 'danger' ? 'alert' : undefined}
      className={clsx(
        'flex shrink-0 items-start gap-2 py-2 text-xs/5',
        TONES[tone],
        banner ? 'border-b px-4' : 'rounded-md px-3',
        className,
      )}
    >
      <Icon className="mt-0.75" />
      <div className="wrap-anywhere min-w-0 flex-1">
        {title && <div className="font-medium">{title}</div>}
        {children}
      </div>
      {action && <div className="-my-0.5 flex shrink-0 gap-2">{action}</div>}
    </div>
  );
}
