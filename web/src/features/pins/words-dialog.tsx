import { type ReactNode, useId, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { LIMITS } from '../../../../shared/limits.ts';
import { Button } from '../../ui/controls/button.tsx';
import { Field, Input, Textarea } from '../../ui/controls/input.tsx';
import { ErrorNotice } from '../../ui/feedback/states.tsx';
import { Dialog } from '../../ui/layers/dialog.tsx';

export interface Words {
  name: string;
  /** Left out where there is no note to edit. */
  note?: string;
}

interface WordsDialogProps {
  title: string;
  description: string;
  nameLabel: string;
  placeholder?: string;
  submitLabel: string;
  initial: Words;
  action?: { isPending: boolean; error: unknown };
  onSubmit(words: Words): void;
  onClose(): void;
}

/** A name, and perhaps a note. */
export function WordsDialog(props: WordsDialogProps): ReactNode {
  const { title, description, nameLabel, placeholder, submitLabel, initial, action, onSubmit, onClose } = props;
  const { t } = useTranslation(['operations', 'common']);
  const formId = useId();
  const [words, setWords] = useState(initial);
  const footer = (
    <>
      <Button onClick={onClose}>{t('common:cancel')}</Button>
      <Button type="submit" form={formId} variant="primary" busy={action?.isPending}>
        {submitLabel}
      </Button>
    </>
  );
  return (
    <Dialog size="sm" title={title} description={description} footer={footer} onClose={onClose}>
      <form
        id={formId}
        className="space-y-3"
        onSubmit={(event) => {
          event.preventDefault();
          onSubmit(words);
        }}
      >
        <Field label={nameLabel}>
          <Input
            value={words.name}
            placeholder={placeholder}
            maxLength={LIMITS.nameChars}
            onChange={({ target }) => setWords({ ...words, name: target.value })}
          />
        </Field>
        {words.note !== undefined && (
          <Field label={t('pin.note')}>
            <Textarea
              value={words.note}
              maxLength={LIMITS.noteChars}
              onChange={({ target }) => setWords({ ...words, note: target.value })}
            />
          </Field>
        )}
      </form>
      <ErrorNotice error={action?.error} />
    </Dialog>
  );
}
