import { posix } from 'node:path';
import type { Effect, EffectKind, EffectTopic } from '../../../shared/effects.ts';
import type { FileChange } from '../../../shared/model.ts';
import type { ScannedTurn } from '../../stores/store.ts';
import { type CommandFinding, classifySource } from './classify.ts';
import type { Write } from './writes.ts';

export type TurnActivity = Pick<ScannedTurn, 'commands' | 'outsideTools'> & {
  /** Snapshots show all that it changed in the workspace. */
  isWhole?: boolean;
};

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
  check: 'other',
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

/** Whether a restore takes back all that the command did, since the earlier content of each file that it names is known. */
function isTakenBack(
  { topic, writes = [], isKnown }: CommandFinding,
  restorable: Set<string>,
  isWhole = false,
): boolean {
  const isRestored = (write: Write): boolean => {
    const path = posix.normalize(write.path).replace(/\/$/, '');
    const holdsOne = (): boolean => [...restorable].some((file) => file.startsWith(`${path}/`));
    if (write.does === 'make-folder') return holdsOne();
    if (isWhole && (path === '.' || holdsOne())) return true;
    if (!('from' in write)) return restorable.has(path);
    const isTargetRestored = restorable.has(path) || restorable.has(posix.join(path, posix.basename(write.from)));
    return isTargetRestored && (write.does === 'copy' || restorable.has(posix.normalize(write.from)));
  };
  return topic === 'files' && (isKnown === true || isWhole) && writes.length > 0 && writes.every(isRestored);
}

/** What one turn did that no file restore takes back, in order, with repeats left out. */
export function effectsOf(
  { commands, outsideTools = [], isWhole }: TurnActivity,
  files: readonly FileChange[],
): Effect[] {
  const known = files.filter(({ before, changedBy }) => before.state !== 'unknown' && changedBy !== 'unknown');
  const restorable = new Set(known.flatMap(({ path, displayPath }) => [path, displayPath]));
  const lasting = [...new Set(commands)].flatMap((command) => {
    const found = classifySource(command).filter((each) => !isTakenBack(each, restorable, isWhole));
    // After a `cd`, a relative name in a later command may mean another file.
    if (/\b(?:cd|pushd) +[^ /]/.test(command)) for (const { displayPath } of known) restorable.delete(displayPath);
    return found;
  });
  const findings = [...lasting, ...outsideTools.map(toolFinding), ...files.flatMap(fileFindings)];
  const effects = new Map<string, Effect>();
  for (const { topic, command, label, nextStep } of findings) {
    const key = `${topic}\0${command}`;
    if (!effects.has(key)) effects.set(key, { kind: KIND_OF[topic], topic, command, label, nextStep });
  }
  return [...effects.values()];
}
