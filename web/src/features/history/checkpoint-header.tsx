import { SquareTerminal, Text } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { useTranslation } from 'react-i18next';
import type { CheckpointDetail } from '../../../../shared/api/history.ts';
import { promptLine } from '../../lib/format.ts';
import { localText } from '../../lib/language.ts';
import { useResize } from '../../lib/use-resize.ts';
import { CommandLine, CopyButton } from '../../ui/controls/copy-button.tsx';
import { Expiry, expiresSoon } from '../../ui/facts/expiry.tsx';
import { Time } from '../../ui/facts/time.tsx';
import { TurnBadges, TurnSize } from '../../ui/facts/turn-facts.tsx';
import { Notice } from '../../ui/feedback/notice.tsx';
import { Popover } from '../../ui/layers/popover.tsx';

const FACT_BUTTON = 'inline-flex items-center gap-1.5 rounded hover:text-ink aria-expanded:text-ink';

export function CommandList({ commands }: { commands: string[] }): ReactNode {
  return (
    <div className="space-y-1.5">
      {[...new Set(commands)].map((command) => (
        <CommandLine key={command} command={command} />
      ))}
    </div>
  );
}

function FullPrompt({ prompt }: { prompt: string }): ReactNode {
  const { t } = useTranslation('history');
  const trigger = (
    <button type="button" className={FACT_BUTTON}>
      <Text className="size-3" />
      {t('turn.fullPrompt')}
    </button>
  );
  return (
    <Popover label={t('turn.fullPrompt')} trigger={trigger} className="flex w-150 max-w-[80vw] items-start gap-2 p-4">
      <p className="wrap-anywhere min-w-0 flex-1 whitespace-pre-wrap">{prompt}</p>
      <CopyButton text={prompt} />
    </Popover>
  );
}

function Commands({ commands }: { commands: string[] }): ReactNode {
  const { t } = useTranslation('history');
  const label = t('turn.commands', { count: commands.length });
  const trigger = (
    <button type="button" className={FACT_BUTTON}>
      <SquareTerminal className="size-3" />
      {label}
    </button>
  );
  return (
    <Popover label={label} trigger={trigger} className="w-150 max-w-[80vw] p-2">
      <CommandList commands={commands} />
    </Popover>
  );
}

export function CheckpointHeader({ turn, actions }: { turn: CheckpointDetail; actions: ReactNode }): ReactNode {
  const [clipped, setClipped] = useState(false);
  const heading = useResize<HTMLHeadingElement>((element) => setClipped(element.scrollHeight > element.clientHeight));
  const changed = turn.files.length > 0;
  return (
    <header className="shrink-0 space-y-1.5 border-b px-4 pt-2.5 pb-3">
      <div className="flex items-start gap-x-4 gap-y-1 max-sm:flex-col">
        <h2 ref={heading} className="wrap-anywhere mt-0.75 line-clamp-2 min-w-0 flex-1 font-semibold text-base">
          <span className="font-normal text-muted tabular-nums">#{turn.number}</span> {promptLine(turn.prompt)}
        </h2>
        <div className="flex h-7 shrink-0 items-center gap-1.5">{actions}</div>
      </div>
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1.5 text-muted text-xs">
        <span className="flex items-center gap-1.5 empty:hidden">
          {changed && <TurnSize turn={turn} />}
          <TurnBadges turn={turn} />
        </span>
        <Time atMs={turn.startedAtMs} />
        {changed && turn.commands.length > 0 && <Commands commands={turn.commands} />}
        {turn.prompt && (clipped || promptLine(turn.prompt) !== turn.prompt.trim()) && (
          <FullPrompt prompt={turn.prompt} />
        )}
        {changed && turn.pinnedBy !== 'rewindow' && !turn.snapshotted && expiresSoon(turn) && <Expiry of={turn} />}
      </div>
      {turn.note && <Notice>{localText(turn.note)}</Notice>}
    </header>
  );
}
