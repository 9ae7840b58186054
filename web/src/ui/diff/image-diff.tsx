import { useQuery } from '@tanstack/react-query';
import { type ReactNode, useEffect, useState } from 'react';
import { useTranslation } from 'react-i18next';
import type { FileChange } from '../../../../shared/model.ts';
import { contentQuery } from '../../lib/common-queries.ts';
import { ErrorNotice } from '../feedback/states.tsx';
import { SIDE_NAMES } from './side-summary.tsx';

function Picture({ contentId, alt }: { contentId: string; alt: string }): ReactNode {
  const { t } = useTranslation();
  const [caption, setCaption] = useState('');
  const [url, setUrl] = useState<string>();
  const { data: bytes, error } = useQuery(contentQuery(contentId));
  useEffect(() => {
    if (!bytes) return;
    const made = URL.createObjectURL(new Blob([bytes], { type: 'application/octet-stream' }));
    setUrl(made);
    return () => URL.revokeObjectURL(made);
  }, [bytes]);
  if (!url) return <ErrorNotice error={error} />;
  return (
    <>
      <img
        src={url}
        alt={alt}
        className="checkerboard min-h-8 min-w-8 max-w-full border object-contain"
        onLoad={({ currentTarget }) => setCaption(`${currentTarget.naturalWidth} × ${currentTarget.naturalHeight}`)}
        onError={() => setCaption(t('diff.badImage'))}
      />
      <span className="text-muted text-xs tabular-nums">{caption}</span>
    </>
  );
}

export function ImageDiff({ change }: { change: FileChange }): ReactNode {
  const { t } = useTranslation();
  return (
    <div className="grid min-h-0 flex-1 grid-cols-2 divide-x">
      {SIDE_NAMES.map((name) => {
        const side = change[name];
        return (
          <div key={name} className="flex min-h-0 flex-col items-center justify-center gap-2 p-6">
            {side.state === 'present' ? (
              <Picture key={side.contentId} contentId={side.contentId} alt={t(`diff.${name}`)} />
            ) : (
              <span className="text-muted">{t(side.state === 'absent' ? 'diff.absent' : 'certainty.unknown')}</span>
            )}
          </div>
        );
      })}
    </div>
  );
}
