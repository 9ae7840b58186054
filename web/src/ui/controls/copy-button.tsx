import { Check, Copy, type LucideIcon } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import { toastError } from '../layers/toasts.tsx';
import { Button, IconButton } from './button.tsx';

interface CopyButtonProps {
  text: string;
  label?: string;
  icon?: LucideIcon;
  /** Shows the label beside the icon. */
  showLabel?: boolean;
}

export function CopyButton({ text, label, icon = Copy, showLabel }: CopyButtonProps): ReactNode {
  const { t } = useTranslation();
  const [copied, setCopied] = useState(false);
  async function copy(): Promise<void> {
    await navigator.clipboard.writeText(text);
    setCopied(true);
    setTimeout(() => setCopied(false), 1500);
  }
  const words = copied ? t('copied') : (label ?? t('copy'));
  const look = { size: 'sm', icon: copied ? Check : icon, onClick: () => copy().catch(toastError) } as const;
  return showLabel ? <Button {...look}>{words}</Button> : <IconButton {...look} label={words} />;
}

/** A shell command to copy. */
export function CommandLine({ command }: { command: string }): ReactNode {
  return (
    <div className="flex items-start gap-2 rounded-md border bg-canvas py-1 pr-1 pl-2.5 text-left text-ink">
      <code className="wrap-anywhere min-w-0 flex-1 whitespace-pre-wrap py-1 text-xs">{command}</code>
      <CopyButton text={command} />
    </div>
  );
}
