import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { Input } from '../../ui/input.tsx';
import { Segmented } from '../../ui/segmented.tsx';
import { Checkbox } from '../../ui/toggles.tsx';
import type { Request } from './choices.ts';

interface VersionOptionsProps {
  request: Request;
  onChange(request: Request): void;
  /** The folder has been typed in, and the plan is not yet for it. */
  onTyping(typing: boolean): void;
}

/** Which side of the turn to take files from and, for a copy, where to put them. */
export function VersionOptions({ request, onChange, onTyping }: VersionOptionsProps): ReactNode {
  const { t } = useTranslation('restore');
  const [folder, setFolder] = useState(request.kind === 'save-copy' ? request.folder : '');
  if (request.kind !== 'save-copy' && (request.kind !== 'restore-files' || request.attempt)) return null;

  function takeFolder(): void {
    if (request.kind !== 'save-copy' || folder.trim() === '') return;
    if (folder !== request.folder) onChange({ ...request, folder });
    onTyping(false);
  }

  return (
    <div className="flex shrink-0 flex-wrap items-center gap-x-4 gap-y-2 border-b px-5 py-2">
      <Segmented
        label={t('options.version')}
        value={request.side ?? 'after'}
        options={[
          { value: 'before', label: t('options.before') },
          { value: 'after', label: t('options.after') },
        ]}
        onChange={(side) => onChange({ ...request, side })}
      />
      {request.kind === 'save-copy' && (
        <>
          <Checkbox
            label={t('options.wholeSession')}
            checked={request.wholeSession ?? false}
            onChange={(wholeSession) => onChange({ ...request, wholeSession })}
          />
          <div className="flex min-w-64 flex-1 items-center gap-2">
            <span className="text-muted">{t('options.folder')}</span>
            <Input
              aria-label={t('options.folder')}
              className="flex-1 font-mono text-xs"
              value={folder}
              onChange={(event) => {
                setFolder(event.target.value);
                onTyping(true);
              }}
              onBlur={takeFolder}
              onKeyDown={(event) => event.key === 'Enter' && takeFolder()}
            />
          </div>
        </>
      )}
    </div>
  );
}
