import { Download, Lock } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { urlOf } from '../../../../shared/api/endpoint.ts';
import { getContent } from '../../../../shared/api/history.ts';
import type { FileChange, PresentSide } from '../../../../shared/model.ts';
import { doubtAbout } from '../../lib/describe-side.ts';
import { formatBytes } from '../../lib/format.ts';
import { splitPath } from '../../lib/paths.ts';
import { Badge } from '../badge.tsx';
import { buttonClass } from '../button.tsx';
import { CertaintyBadge } from '../certainty-badge.tsx';
import { Tooltip } from '../tooltip.tsx';

export const SIDE_NAMES = ['before', 'after'] as const;
export type SideName = (typeof SIDE_NAMES)[number];

export const contentUrl = (side: PresentSide): string => urlOf(getContent, { params: { id: side.contentId } });

interface SideProps {
  change: FileChange;
  name: SideName;
}

export function DownloadLink({ change, name, showLabel }: SideProps & { showLabel?: boolean }): ReactNode {
  const { t } = useTranslation();
  const side = change[name];
  if (side.state !== 'present') return null;
  const label = t(`diff.download.${name}`);
  const target = { href: contentUrl(side), download: splitPath(change.path).name };
  return showLabel ? (
    <a {...target} className={buttonClass()}>
      <Download />
      {label}
    </a>
  ) : (
    <Tooltip content={label}>
      <a {...target} className={buttonClass({ variant: 'ghost', size: 'sm' })}>
        <Download className="-mx-0.75" />
        <span className="sr-only">{label}</span>
      </a>
    </Tooltip>
  );
}

/** What one side is, how sure we are of it, and why. */
export function SideSummary({
  change,
  name,
  label,
  actions,
}: SideProps & { label?: string; actions?: ReactNode }): ReactNode {
  const { t } = useTranslation();
  const side = change[name];
  const doubt = doubtAbout(side);
  return (
    <div data-side={name} className="min-w-0 py-1 pr-2 pl-4 text-xs">
      <div className="flex h-6 items-center gap-2">
        <span className="truncate font-medium">{label ?? t(`diff.${name}`)}</span>
        <CertaintyBadge side={side} />
        {side.state === 'present' && side.encrypted && <Badge icon={Lock}>{t('diff.encrypted')}</Badge>}
        <span className="flex-1 truncate text-muted">
          {side.state === 'present' && formatBytes(side.sizeBytes)}
          {side.state === 'absent' && t('diff.absent')}
        </span>
        <span className="flex shrink-0 items-center">
          {actions}
          <DownloadLink change={change} name={name} />
        </span>
      </div>
      {doubt && <p className="pb-1 text-muted">{doubt}</p>}
    </div>
  );
}
