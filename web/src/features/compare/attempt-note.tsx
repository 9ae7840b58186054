import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { putAttemptNote } from '../../../../shared/api/compare.ts';
import { LIMITS } from '../../../../shared/limits.ts';
import { useAction } from '../../lib/query.ts';
import { Input } from '../../ui/controls/input.tsx';
import { toastError } from '../../ui/layers/toasts.tsx';

/** How the attempt that begins with this turn went, in the user's words. It is saved on leaving the field. */
export function AttemptNote({
  checkpointId: id,
  note,
  letter,
}: {
  checkpointId: string;
  note: string;
  letter: string;
}): ReactNode {
  const { t } = useTranslation('find');
  const saving = useAction(putAttemptNote, ['history']);
  const save = (text: string) =>
    text.trim() !== note && saving.mutate({ params: { id }, body: { note: text } }, { onError: toastError });
  return (
    <Input
      key={id}
      aria-label={t('attempts.note', { letter })}
      placeholder={t('attempts.notePlaceholder')}
      defaultValue={note}
      maxLength={LIMITS.noteChars}
      onBlur={(event) => save(event.target.value)}
      onKeyDown={(event) => event.key === 'Enter' && event.currentTarget.blur()}
      className="w-full text-xs"
    />
  );
}
