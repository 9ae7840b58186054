import { File, FileX } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { ListedFile } from '../../../../shared/api/files.ts';
import { folderName, splitPath } from '../../lib/paths.ts';
import { Badge } from '../feedback/badge.tsx';
import { MarkedText } from './marked-text.tsx';
import { Time } from './time.tsx';

/** The inside of a row for a file that a search found. */
export function FoundFile({ file: { name, workspace, deleted, atMs } }: { file: ListedFile }): ReactNode {
  const { t } = useTranslation();
  const nameStart = splitPath(name.text).folder.length;
  const Icon = deleted ? FileX : File;
  const isInside = workspace !== null && !/^(?:[\\/]|\w:)/.test(name.text);
  return (
    <>
      <Icon className="mt-0.75 text-muted" />
      <span className="min-w-0 flex-1">
        <span className="flex items-center gap-2">
          <span className="truncate font-medium">
            <MarkedText of={name} from={nameStart} />
          </span>
          {deleted && <Badge tone="danger">{t('changeKinds.deleted')}</Badge>}
        </span>
        <span className="flex justify-between gap-2 text-muted text-xs">
          <span className="truncate">
            {isInside && `${folderName(workspace)}/`}
            <MarkedText of={name} to={nameStart} />
          </span>
          <Time atMs={atMs} />
        </span>
      </span>
    </>
  );
}
