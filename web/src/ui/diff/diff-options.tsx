import { SlidersHorizontal } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import type { FileChange, Side } from '../../../../shared/model.ts';
import { usePreference } from '../../lib/preference.ts';
import { IconButton } from '../controls/button.tsx';
import { Field } from '../controls/input.tsx';
import { Select } from '../controls/select.tsx';
import { Switch } from '../controls/toggles.tsx';
import { Popover } from '../layers/popover.tsx';
import { foldPreference, wrapPreference } from './diff-preferences.ts';
import type { EncodingOf } from './encodings.ts';
import { SIDE_NAMES } from './side-summary.tsx';

const ENCODINGS = [
  'UTF-8',
  'UTF-16LE',
  'UTF-16BE',
  'GB18030',
  'Big5',
  'Shift_JIS',
  'EUC-JP',
  'EUC-KR',
  'Windows-1250',
  'Windows-1251',
  'Windows-1252',
];

interface DiffOptionsProps {
  change: FileChange;
  encodingOf: EncodingOf;
  onEncoding(side: Side, encoding: string): void;
}

export function DiffOptions({ change, encodingOf, onEncoding }: DiffOptionsProps): ReactNode {
  const { t } = useTranslation();
  const wrap = usePreference(wrapPreference);
  const fold = usePreference(foldPreference);
  return (
    <Popover
      label={t('diff.options')}
      className="w-64 space-y-3 p-3"
      trigger={<IconButton icon={SlidersHorizontal} label={t('diff.options')} />}
    >
      <Switch label={t('diff.fold')} checked={fold === 'on'} onChange={(on) => foldPreference.set(on ? 'on' : 'off')} />
      <Switch label={t('diff.wrap')} checked={wrap === 'on'} onChange={(on) => wrapPreference.set(on ? 'on' : 'off')} />
      {SIDE_NAMES.filter((name) => change[name].state === 'present').map((name) => (
        <Field key={name} label={t(`diff.encoding.${name}`)}>
          <Select
            value={encodingOf(change[name])}
            options={ENCODINGS.map((value) => ({ value, label: value }))}
            onChange={(encoding) => onEncoding(change[name], encoding)}
          />
        </Field>
      ))}
    </Popover>
  );
}
