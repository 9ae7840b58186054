import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { getInterruptedRestore } from '../../../../shared/api/restore.ts';
import type { Session } from '../../../../shared/model.ts';
import { localText } from '../../lib/language.ts';
import { splitPath } from '../../lib/paths.ts';
import { queryFor } from '../../lib/query.ts';
import { Notice } from '../../ui/feedback/notice.tsx';

const NAMED_FILES = 5;

/** Shown on the session that the agent was restoring. The store's other sessions learn of it in their previews. */
export function InterruptedRestoreNotice({ session: { id } }: { session: Session }): ReactNode {
  const { t } = useTranslation('restore');
  const query = useQuery(queryFor(getInterruptedRestore, { params: { id } }, { topics: ['status'] }));
  const interrupted = query.data?.interrupted;
  if (!interrupted?.turnNumbers.length) return null;
  const { turnNumbers, paths, howToResolve } = interrupted;
  const names = paths.slice(0, NAMED_FILES).map((path) => splitPath(path).name);
  const turns = turnNumbers.map((number) => `#${number}`).join(', ');
  return (
    <Notice banner tone="warn" title={t('interrupted.title', { turns })}>
      {t('interrupted.files', { names: names.join(', ') + (paths.length > NAMED_FILES ? ', …' : '') })}{' '}
      {localText(howToResolve)}
    </Notice>
  );
}
