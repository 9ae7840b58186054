import { useTranslation } from 'react-i18next';
import type { UsagePart } from '../../../../../shared/api/storage.ts';
import { titleOf } from '../../../lib/format.ts';
import { useShortPath } from '../../../lib/use-short-path.ts';

/** Gives a function that names a part of the breakdown. */
export function usePartName(): (part: UsagePart) => string {
  const { t } = useTranslation('storage');
  const short = useShortPath();
  return ({ kind, name, category = 'other' }) => {
    const categoryName = t(`categories.${category}`);
    if (kind === 'session') return titleOf({ title: name });
    if (kind === 'workspace') return name ? short(name) : t('parts.noWorkspace');
    if (kind === 'file') return name ? short(name) : t('parts.unnamedFile');
    if (kind === 'vault' || kind === 'trash') return t(`parts.${kind}`);
    if (kind === 'shared') return t('parts.shared', { category: categoryName });
    if (kind === 'category') return category === 'checkpoints' ? t('parts.records') : categoryName;
    if (kind === 'folder') return name ? t('parts.folder', { name, category: categoryName }) : categoryName;
    return name;
  };
}
