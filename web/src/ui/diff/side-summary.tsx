import { Download, Link2, Lock } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { getContent } from '../../../../shared/api/history.ts';
import type { FileChange } from '../../../../shared/model.ts';
import { send } from '../../lib/api.ts';
import { doubtAbout } from '../../lib/describe-side.ts';
import { formatBytes } from '../../lib/format.ts';
import { splitPath } from '../../lib/paths.ts';
import { saveFile } from '../../lib/save-file.ts';
import { Button, IconButton } from '../controls/button.tsx';
import { CertaintyBadge } from '../facts/certainty-badge.tsx';
import { Badge } from '../feedback/badge.tsx';
import { toastError } from '../layers/toasts.tsx';

export const SIDE_NAMES = ['before', 'after'] as const;
export type SideName = (typeof SIDE_NAMES)[number];

interface SideProps {
  change: FileChange;
  name: SideName;
}

export function DownloadButton({ change, name, showLabel }: SideProps & { showLabel?: boolean }): ReactNode {
  const { t } = useTranslation();
  const side = change[name];
  if (side.state !== 'present') return null;
  const label = t(`diff.download.${name}`);
  const download = () =>
    send(getContent, { params: { id: side.contentId } })
      .then((response) => saveFile(response, splitPath(change.path).name))
      .catch(toastError);
  return showLabel ? (
    <Button icon={Download} onClick={download}>
      {label}
    </Button>
  ) : (
    <IconButton size="sm" icon={Download} label={label} onClick={download} />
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
    <div data-side={name} className="min-w-0 py-1 pr-2 pl-4 text-xs max-sm:pr-0 max-sm:pl-2">
      <div className="flex h-6 items-center gap-2 max-sm:gap-1">
        <span className="truncate font-medium">{label ?? t(`diff.${name}`)}</span>
        <CertaintyBadge side={side} />
        {side.state === 'present' && side.encrypted && <Badge icon={Lock}>{t('diff.encrypted')}</Badge>}
        {side.state === 'present' && side.link && <Badge icon={Link2}>{t('diff.link')}</Badge>}
        <span className="flex-1 truncate text-muted">
          {side.state === 'present' && formatBytes(side.sizeBytes)}
          {side.state === 'absent' && t('diff.absent')}
        </span>
        <span className="flex shrink-0 items-center">
          {actions}
          <DownloadButton change={change} name={name} />
        </span>
      </div>
      {doubt && <p className="pb-1 text-muted">{doubt}</p>}
    </div>
  );
}
