import type { Effect, EffectKind, EffectTopic } from '../../../shared/effects.ts';
import type { FileChange } from '../../../shared/model.ts';
import type { ScannedTurn } from '../../stores/store.ts';
import { type CommandFinding, classifySource } from './classify.ts';

export type TurnActivity = Pick<ScannedTurn, 'commands' | 'outsideTools'>;

const KIND_OF: Record<EffectTopic, EffectKind> = {
  database: 'database',
  dependencies: 'dependencies',
  git: 'git',
  network: 'network',
  'outside-tool': 'other',
  process: 'process',
  environment: 'process',
  files: 'files',
  'shell-file': 'files',
  'subagent-edit': 'files',
  other: 'other',
};

function toolFinding(name: string): CommandFinding {
  return { topic: 'outside-tool', command: name, label: name.replace(/^mcp_+/, '').replaceAll('__', ': ') };
}

function fileFindings({ displayPath, before, changedBy }: FileChange): CommandFinding[] {
  const file = { command: displayPath, label: displayPath.replace(/^.*[\\/]/, '') };
  if (changedBy === 'subagent') return [{ topic: 'subagent-edit', ...file }];
  // Where the earlier content is known, a restore takes the shell's change back like any other.
  const isLost = before.state === 'unknown' && (changedBy === 'shell' || before.reason === 'shell-only');
  return isLost ? [{ topic: 'shell-file', ...file }] : [];
}

/** What one turn did that no file restore takes back, in order, with repeats left out. */
export function effectsOf({ commands, outsideTools = [] }: TurnActivity, files: readonly FileChange[]): Effect[] {
  const findings = [
    ...[...new Set(commands)].flatMap((command) => classifySource(command)),
    ...outsideTools.map(toolFinding),
    ...files.flatMap(fileFindings),
  ];
  const effects = new Map<string, Effect>();
  for (const finding of findings) {
    const key = `${finding.topic}\0${finding.command}`;
    if (!effects.has(key)) effects.set(key, { kind: KIND_OF[finding.topic], ...finding });
  }
  return [...effects.values()];
}
