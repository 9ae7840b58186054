import { useQuery } from '@tanstack/react-query';
import { Link } from '@tanstack/react-router';
import { X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { formatBytes } from '../../../lib/format.ts';
import { buttonClass, IconButton } from '../../../ui/controls/button.tsx';
import { Notice } from '../../../ui/feedback/notice.tsx';
import { summaryQuery } from '../queries.ts';
import { toStorage } from '../storage-search.ts';

export function SizeWarning(): ReactNode {
  const { t } = useTranslation();
  const { totalBytes = 0, warnAboveBytes } = useQuery(summaryQuery).data ?? {};
  const [dismissedAt, setDismissedAt] = useState<number>();
  if (!warnAboveBytes || totalBytes <= warnAboveBytes || dismissedAt === warnAboveBytes) return null;
  const actions = (
    <>
      <Link {...toStorage()} className={`${buttonClass({ size: 'sm' })} text-ink`}>
        {t('sizeWarning.action')}
      </Link>
      <IconButton size="sm" icon={X} label={t('close')} onClick={() => setDismissedAt(warnAboveBytes)} />
    </>
  );
  return (
    <Notice banner tone="warn" action={actions}>
      {t('sizeWarning.text', { size: formatBytes(totalBytes), limit: formatBytes(warnAboveBytes) })}
    </Notice>
  );
}
