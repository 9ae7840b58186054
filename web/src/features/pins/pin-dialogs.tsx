import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { type Pin, pinCheckpoint, putSessionTitle } from '../../../../shared/api/pins.ts';
import type { Session } from '../../../../shared/model.ts';
import { promptLine } from '../../lib/format.ts';
import { useAction } from '../../lib/query.ts';
import { type Words, WordsDialog } from './words-dialog.tsx';

export function DescribePinDialog({ pin, onClose }: { pin: Pin; onClose(): void }): ReactNode {
  const { t } = useTranslation(['operations', 'common']);
  const save = useAction(pinCheckpoint, ['operations']);
  return (
    <WordsDialog
      title={t('pin.describe')}
      description={t('pin.describeHint')}
      nameLabel={t('pin.name')}
      placeholder={promptLine(pin.prompt)}
      submitLabel={t('common:save')}
      initial={{ name: pin.name, note: pin.note }}
      action={save}
      onSubmit={(body) => save.mutate({ params: { id: pin.id }, body }, { onSuccess: onClose })}
      onClose={onClose}
    />
  );
}

export function PinSessionDialog({ onPin, onClose }: { onPin(words: Words): void; onClose(): void }): ReactNode {
  const { t } = useTranslation('operations');
  return (
    <WordsDialog
      title={t('session.pin')}
      description={t('session.pinHint')}
      nameLabel={t('pin.name')}
      submitLabel={t('pin.action')}
      initial={{ name: '', note: '' }}
      onSubmit={(words) => {
        onClose();
        onPin(words);
      }}
      onClose={onClose}
    />
  );
}

export function RenameDialog({ session, onClose }: { session: Session; onClose(): void }): ReactNode {
  const { t } = useTranslation(['operations', 'common']);
  const save = useAction(putSessionTitle, ['history']);
  return (
    <WordsDialog
      title={t('session.rename')}
      description={t('session.renameHint')}
      nameLabel={t('session.title')}
      placeholder={session.agentTitle ?? session.title}
      submitLabel={t('common:save')}
      initial={{ name: session.agentTitle === null ? '' : session.title }}
      action={save}
      onSubmit={({ name }) =>
        save.mutate({ params: { id: session.id }, body: { title: name } }, { onSuccess: onClose })
      }
      onClose={onClose}
    />
  );
}
