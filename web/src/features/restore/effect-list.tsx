import {
  Bot,
  CircleHelp,
  Container,
  Database,
  FilePen,
  FileX,
  FlaskConical,
  GitBranch,
  Globe,
  Package,
  Plug,
  Variable,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { useTranslation } from 'react-i18next';
import { type Effect, groupByTopic } from '../../../../shared/effects.ts';
import { useShortPath } from '../../lib/use-short-path.ts';
import { CommandLine } from '../../ui/controls/copy-button.tsx';

const ICONS = {
  database: Database,
  dependencies: Package,
  git: GitBranch,
  network: Globe,
  'outside-tool': Plug,
  process: Container,
  environment: Variable,
  files: FilePen,
  'shell-file': FileX,
  'subagent-edit': Bot,
  other: CircleHelp,
  check: FlaskConical,
};

/** A long session repeats the same few commands, so each is listed once with the turns that ran it. */
function turnsByCommand(effects: (Effect & { turnNumber?: number })[]): [string, number[]][] {
  const turns = new Map<string, number[]>();
  for (const { command, turnNumber } of effects) {
    turns.set(command, [...(turns.get(command) ?? []), ...(turnNumber === undefined ? [] : [turnNumber])]);
  }
  return [...turns];
}

export function EffectList({ effects }: { effects: (Effect & { turnNumber?: number })[] }): ReactNode {
  const { t } = useTranslation('restore');
  const shortPath = useShortPath();
  return (
    <ul className="space-y-2.5 text-xs">
      {groupByTopic(effects).map(([topic, group]) => {
        const Icon = ICONS[topic];
        const commands = turnsByCommand(group).map(([command, numbers]) => (
          <p key={command} className="flex items-baseline gap-2 text-muted">
            <code title={command} className="wrap-anywhere line-clamp-4 min-w-0 flex-1 whitespace-pre-wrap">
              {shortPath(command)}
            </code>
            {numbers.length > 0 && (
              <span title={numbers.map((number) => `#${number}`).join(' ')} className="shrink-0 tabular-nums">
                #{numbers[0]}
                {numbers.length > 1 && ` +${numbers.length - 1}`}
              </span>
            )}
          </p>
        ));
        return (
          <li key={topic} className="flex gap-2">
            <Icon className="mt-px text-muted" />
            {topic === 'check' ? (
              <details className="min-w-0 flex-1 space-y-0.5">
                <summary className="cursor-pointer rounded text-muted">
                  {t('topics.check')} ({commands.length})
                </summary>
                {commands}
              </details>
            ) : (
              <div className="min-w-0 flex-1 space-y-0.5">
                <p className="font-medium">{t(`topics.${topic}`)}</p>
                {topic === 'subagent-edit' && <p className="text-muted">{t('effects.subagentHint')}</p>}
                {commands}
              </div>
            )}
          </li>
        );
      })}
    </ul>
  );
}

export function NextSteps({ commands }: { commands: string[] }): ReactNode {
  const { t } = useTranslation('restore');
  if (commands.length === 0) return null;
  return (
    <div className="space-y-1.5 text-xs">
      <p>
        <span className="font-medium">{t('effects.nextSteps')}</span>{' '}
        <span className="text-muted">{t('effects.neverRun')}</span>
      </p>
      {commands.map((command) => (
        <CommandLine key={command} command={command} />
      ))}
    </div>
  );
}
