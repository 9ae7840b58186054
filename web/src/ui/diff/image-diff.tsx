import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import type { FileChange } from '../../../../shared/model.ts';
import { contentUrl, SIDE_NAMES } from './side-summary.tsx';

function Picture({ url, alt }: { url: string; alt: string }): ReactNode {
  const { t } = useTranslation();
  const [caption, setCaption] = useState('');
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
              <Picture key={side.contentId} url={contentUrl(side)} alt={t(`diff.${name}`)} />
            ) : (
              <span className="text-muted">{t(side.state === 'absent' ? 'diff.absent' : 'certainty.unknown')}</span>
            )}
          </div>
        );
      })}
    </div>
  );
}
