import { useQuery } from '@tanstack/react-query';
import { FolderGit2, MessageSquareReply, MessagesSquare } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { getHindrance } from '../../../../shared/api/continuing.ts';
import { HISTORY } from '../../lib/common-queries.ts';
import { queryFor } from '../../lib/query.ts';
import { MenuItem, MenuLabel } from '../../ui/controls/menu.tsx';
import { WAYS, type Way, whyNot } from './continuing.ts';

const ICONS = { conversation: MessageSquareReply, both: MessagesSquare, folder: FolderGit2 };

export function ContinueMenuItems({
  checkpointId: id,
  onSelect,
}: {
  checkpointId: string;
  onSelect(way: Way): void;
}): ReactNode {
  const { t } = useTranslation('restore');
  const hindrance = useQuery(queryFor(getHindrance, { params: { id } }, HISTORY)).data?.hindrance;
  return (
    <>
      <MenuLabel>{t('continuing.menuLabel')}</MenuLabel>
      {hindrance ? (
        <MenuItem icon={ICONS.conversation} hint={whyNot(hindrance)} disabled onSelect={() => {}}>
          {t('continuing.cannot')}
        </MenuItem>
      ) : (
        WAYS.map((way) => (
          <MenuItem key={way} icon={ICONS[way]} hint={t(`continuing.hints.${way}`)} onSelect={() => onSelect(way)}>
            {t(`continuing.menu.${way}`)}
          </MenuItem>
        ))
      )}
    </>
  );
}
