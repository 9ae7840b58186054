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

/** A command that changed only files whose earlier content is known reaches no further than a restore does. */
function staysInTrackedFiles({ topic, changes = [] }: CommandFinding, restorable: Set<string>): boolean {
  return topic === 'files' && changes.length > 0 && changes.every((name) => restorable.has(name.replace(/^\.\//, '')));
}

/** What one turn did that no file restore takes back, in order, with repeats left out. */
export function effectsOf({ commands, outsideTools = [] }: TurnActivity, files: readonly FileChange[]): Effect[] {
  // After a `cd`, a relative name may mean another file.
  const movesAbout = commands.some((command) => /\b(?:cd|pushd)\b/.test(command));
  const known = files.filter(({ before }) => before.state !== 'unknown');
  const restorable = new Set(known.flatMap(({ path, displayPath }) => (movesAbout ? path : [path, displayPath])));
  const findings = [
    ...[...new Set(commands)]
      .flatMap((command) => classifySource(command))
      .filter((each) => !staysInTrackedFiles(each, restorable)),
    ...outsideTools.map(toolFinding),
    ...files.flatMap(fileFindings),
  ];
  const effects = new Map<string, Effect>();
  for (const { topic, command, label, nextStep } of findings) {
    const key = `${topic}\0${command}`;
    if (!effects.has(key)) effects.set(key, { kind: KIND_OF[topic], topic, command, label, nextStep });
  }
  return [...effects.values()];
}
