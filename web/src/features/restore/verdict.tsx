import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { RestoreFile, RestorePreview } from '../../../../shared/api/restore.ts';
import { GapList } from '../../ui/feedback/gaps-notice.tsx';
import { Notice } from '../../ui/feedback/notice.tsx';
import { ProtectionAdvice } from '../../ui/feedback/protection-link.tsx';

const NAMED_FILES = 5;

function causeOf({ skipReason }: RestoreFile): 'guess' | 'ignored' | 'no-copy' | 'in-the-way' {
  if (skipReason === undefined) return 'guess';
  if (skipReason === 'ignored') return skipReason;
  return skipReason === 'unknown-content' || skipReason === 'unrecorded' ? 'no-copy' : 'in-the-way';
}

/** What the restore comes to, before any detail. */
export function Verdict({ preview, banner }: { preview: RestorePreview; banner: boolean }): ReactNode {
  const { t } = useTranslation('restore');
  const { fileCount: count, sureCount, gaps, isWhole } = preview.verdict;
  if (isWhole) {
    const isSettled = count > 0 && preview.refusals.length === 0 && !preview.files.some(({ blocked }) => blocked);
    return isSettled && <Notice banner={banner} tone="success" title={t('verdict.whole', { count })} />;
  }
  const doubtful = preview.files.filter((file) => file.doubtful);
  const title = sureCount < count ? t('verdict.some', { count, sure: sureCount }) : t('verdict.notAll', { count });
  return (
    <Notice banner={banner} tone="warn" title={title}>
      <dl className="grid grid-cols-[auto_minmax(0,1fr)] gap-x-3">
        {[...new Set(doubtful.map(causeOf))].map((cause) => {
          const names = doubtful.filter((file) => causeOf(file) === cause).map((file) => file.displayPath);
          const more = names.length > NAMED_FILES ? [t('verdict.more', { count: names.length - NAMED_FILES })] : [];
          return (
            <div key={cause} className="contents">
              <dt>{t(`verdict.causes.${cause}`)}</dt>
              <dd className="text-ink">{[...names.slice(0, NAMED_FILES), ...more].join(', ')}</dd>
            </div>
          );
        })}
        {gaps.length > 0 && (
          <div className="contents">
            <dt>{t('verdict.causes.gaps')}</dt>
            <dd>
              <GapList gaps={gaps} />
            </dd>
          </div>
        )}
      </dl>
      <ProtectionAdvice path={preview.folder} />
    </Notice>
  );
}
