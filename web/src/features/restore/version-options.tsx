import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { Input } from '../../ui/controls/input.tsx';
import { Segmented } from '../../ui/controls/segmented.tsx';
import { Checkbox } from '../../ui/controls/toggles.tsx';
import type { Request } from './choices.ts';

interface VersionOptionsProps {
  request: Request;
  onChange(request: Request): void;
}

/** Which side of the turn to take files from and, for a copy, where to put them. */
export function VersionOptions({ request, onChange }: VersionOptionsProps): ReactNode {
  const { t } = useTranslation('restore');
  if (request.kind !== 'save-copy' && (request.kind !== 'restore-files' || request.attempt)) return null;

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
          <div className="flex min-w-56 flex-1 items-center gap-2">
            <span className="text-muted">{t('options.folder')}</span>
            <Input
              aria-label={t('options.folder')}
              className="flex-1 font-mono text-xs"
              value={request.folder}
              onChange={(event) => onChange({ ...request, folder: event.target.value })}
            />
          </div>
        </>
      )}
    </div>
  );
}
