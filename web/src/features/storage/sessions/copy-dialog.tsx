import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { type CopyQuery, getStoredCopy } from '../../../../../shared/api/storage.ts';
import { queryFor } from '../../../lib/query.ts';
import { FileDiff } from '../../../ui/diff/file-diff.tsx';
import { Loaded } from '../../../ui/feedback/states.tsx';
import { Dialog } from '../../../ui/layers/dialog.tsx';
import { MEASURED } from '../queries.ts';

export function CopyDialog({ copy, onClose }: { copy: CopyQuery; onClose(): void }): ReactNode {
  const { t } = useTranslation('storage');
  const change = useQuery({ ...queryFor(getStoredCopy, { query: copy }, MEASURED), staleTime: 0 });
  return (
    <Dialog size="lg" flush title={t('copy.title')} onClose={onClose}>
      <Loaded query={change}>
        {(data) => <FileDiff change={data} labels={{ before: t('copy.before'), after: t('copy.after') }} />}
      </Loaded>
    </Dialog>
  );
}
