import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import type { FolderPreview, ProtectRequest } from '../../../../shared/api/protection.ts';
import { LIMITS } from '../../../../shared/limits.ts';
import { formatBytes } from '../../lib/format.ts';
import { localText } from '../../lib/language.ts';
import { useApplyPlan, usePlan } from '../../lib/plans.ts';
import { useDebounced } from '../../lib/use-debounced.ts';
import { useShortPath } from '../../lib/use-short-path.ts';
import { Button } from '../../ui/controls/button.tsx';
import { Field, Input } from '../../ui/controls/input.tsx';
import { Notice } from '../../ui/feedback/notice.tsx';
import { ErrorNotice, LoadingState } from '../../ui/feedback/states.tsx';
import { Dialog } from '../../ui/layers/dialog.tsx';
import { showToast } from '../../ui/layers/toasts.tsx';
import { toastOutcome } from '../../ui/layers/undo-toast.ts';
import { Card } from '../../ui/layout/page.tsx';

const REASONS = ['ignored', 'sensitive', 'too-large', 'unreadable'] as const;

function Folder({ folder: { path, fileCount, sizeBytes, leftOut } }: { folder: FolderPreview }): ReactNode {
  const { t } = useTranslation(['protection', 'common']);
  const shortPath = useShortPath();
  return (
    <div className="space-y-1 px-3 py-2">
      <div className="flex justify-between gap-4">
        <span className="wrap-anywhere font-medium">{shortPath(path)}</span>
        <span className="shrink-0 text-muted tabular-nums">
          {t('common:count.files', { count: fileCount })}, {formatBytes(sizeBytes)}
        </span>
      </div>
      {REASONS.map((reason) => {
        const { paths, count } = leftOut[reason];
        const more = count > paths.length ? [t('dialog.more', { total: count - paths.length })] : [];
        const why = t(`dialog.leftOut.${reason}`, { size: LIMITS.snapshotFileBytes / 2 ** 20 });
        return (
          count > 0 && (
            <p key={reason} className="wrap-anywhere text-muted text-xs">
              {why} <span className="text-ink">{[...paths, ...more].join(', ')}</span>
            </p>
          )
        );
      })}
    </div>
  );
}

export function ProtectDialog({ request, onClose }: { request: ProtectRequest; onClose(): void }): ReactNode {
  const { t } = useTranslation(['protection', 'common']);
  const shortPath = useShortPath();
  const { kind } = request;
  const [typed, setTyped] = useState<string>();
  const settled = useDebounced(typed);
  const include = settled?.split(/[,，]/).flatMap((pattern) => pattern.trim() || []);
  const query = usePlan({ ...request, include });
  const plan = query.error ? undefined : query.data;
  const { folders = [], agents = [] } = plan?.protection ?? {};
  const consents = [...new Set(agents.flatMap(({ consent }) => (consent ? localText(consent) : [])))];
  const apply = useApplyPlan((outcome) => {
    toastOutcome(t(`done.${kind}`), outcome, kind === 'protect' ? t('done.restart') : undefined);
    // It stays until it is closed, since nothing is recorded before that step.
    const cancel = { label: t('common:close'), onClick() {} };
    for (const description of consents)
      showToast('warning', t('done.oneMoreStep'), { description, cancel, duration: Infinity });
    onClose();
  });
  const footer = (
    <>
      <Button onClick={onClose}>{t('common:cancel')}</Button>
      <Button
        variant="primary"
        busy={apply.isPending}
        disabled={!plan || query.isFetching || typed !== settled}
        onClick={() => plan && apply.mutate(plan.id)}
      >
        {t(`actions.${kind}`)}
      </Button>
    </>
  );
  return (
    <Dialog
      title={t(`dialog.titles.${kind}`)}
      description={request.all ? t('all.title') : undefined}
      footer={footer}
      onClose={onClose}
    >
      <p>{t(`dialog.what.${kind}`)}</p>
      <ErrorNotice error={query.error ?? apply.error} />
      {query.isPending && <LoadingState label={t('dialog.looking')} />}
      {folders.length > 0 && (
        <Card>
          {folders.map((folder) => (
            <Folder key={folder.path} folder={folder} />
          ))}
        </Card>
      )}
      {plan?.skipped.map(({ path, note }) => (
        <Notice key={path} tone="warn">
          {note?.en}
        </Notice>
      ))}
      {consents.map((consent) => (
        <Notice key={consent} tone="warn">
          {consent}
        </Notice>
      ))}
      {kind === 'protect' && (
        <Field label={t('dialog.include')} hint={t('dialog.includeHint')}>
          <Input
            value={typed ?? (folders.length === 1 ? folders[0]?.include.join(', ') : '')}
            placeholder=".env, scratch/"
            onChange={(event) => setTyped(event.target.value)}
          />
        </Field>
      )}
      {agents.length > 0 && (
        <ul className="text-muted text-xs/5">
          {agents.map(({ label, file }) => (
            <li key={file} className="wrap-anywhere">
              {t(`dialog.hook.${kind}`, { agent: label, file: shortPath(file) })}
            </li>
          ))}
        </ul>
      )}
    </Dialog>
  );
}
