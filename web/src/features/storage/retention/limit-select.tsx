import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { formatBytes } from '../../../lib/format.ts';
import { Input } from '../../../ui/controls/input.tsx';
import { Select } from '../../../ui/controls/select.tsx';

const MB = 1_000_000;
const SIZE_PRESETS = [100, 250, 500, 1000, 2000, 5000, 10_000, 50_000].map((size) => size * MB);

interface LimitProps {
  label: string;
  /** What null is called. */
  offLabel?: string;
  value: number | null;
  onChange(value: number | null): void;
}

interface Scale {
  presets: number[];
  format(value: number): string;
  /** What a typed number counts, and how much one of it is. */
  unit: string;
  unitSize?: number;
}

/** Presets, no limit, or a typed number, which counts once it is entered or left. */
export function LimitSelect(props: LimitProps & Scale): ReactNode {
  const { label, offLabel, value, onChange, presets, format, unit, unitSize = 1 } = props;
  const { t } = useTranslation('storage');
  const [typing, setTyping] = useState(false);
  const values = [...new Set(value === null ? presets : [...presets, value])].sort((a, b) => a - b);

  function take(input: HTMLInputElement): void {
    if (input.value !== '' && !input.reportValidity()) return;
    if (input.value !== '') onChange(Math.round(input.valueAsNumber * unitSize));
    setTyping(false);
  }
  return (
    <span className="flex items-center gap-2">
      {typing && (
        <Input
          autoFocus
          type="number"
          min={1}
          max={Math.floor(Number.MAX_SAFE_INTEGER / unitSize)}
          aria-label={t('limits.typed', { label, unit })}
          placeholder={unit}
          className="w-24"
          onBlur={(event) => take(event.currentTarget)}
          onKeyDown={(event) => event.key === 'Enter' && take(event.currentTarget)}
        />
      )}
      <Select
        aria-label={label}
        className="w-36"
        value={typing ? 'other' : String(value)}
        options={[
          { value: 'null', label: offLabel ?? t('limits.none') },
          ...values.map((each) => ({ value: String(each), label: format(each) })),
          { value: 'other', label: t('limits.other') },
        ]}
        onChange={(chosen) => {
          setTyping(chosen === 'other');
          if (chosen !== 'other') onChange(chosen === 'null' ? null : Number(chosen));
        }}
      />
    </span>
  );
}

export function SizeSelect(props: LimitProps): ReactNode {
  return <LimitSelect {...props} presets={SIZE_PRESETS} format={formatBytes} unit="MB" unitSize={MB} />;
}

export function DaysSelect(props: LimitProps & { presets: number[] }): ReactNode {
  const { t } = useTranslation('storage');
  return <LimitSelect {...props} format={(count) => t('limits.days', { count })} unit={t('limits.daysUnit')} />;
}
