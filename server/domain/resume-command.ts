import { win32 } from 'node:path';
import { quote } from 'shell-quote';
import type { Resume } from '../../shared/api/continuing.ts';
import { rulesOf } from './recorded-path.ts';

const powerShellWord = (word: string): string =>
  /^[\w.-]+$/.test(word) ? word : `'${word.replace(/['‘-‛]/g, '$&$&')}'`;

const isWindows = (workspace: string): boolean => rulesOf(workspace) === win32;

/** Each runs only if the one before it succeeded. */
function scriptOf(commands: string[][], forWindows: boolean): string {
  if (!forWindows) return commands.map((words) => quote(words)).join(' && ');
  const lines = commands.map((words) => words.map(powerShellWord).join(' '));
  return lines.reduceRight((rest, line) => `${line}; if ($?) { ${rest} }`);
}

/** A line to paste into the shell of the system that the workspace is on. */
export function commandIn(workspace: string | null, ...commands: string[][]): string {
  if (workspace === null) return scriptOf(commands, false);
  if (!isWindows(workspace)) return scriptOf([['cd', workspace], ...commands], false);
  return `Set-Location -LiteralPath ${powerShellWord(workspace)}; ${scriptOf(commands, true)}`;
}

/** Several commands become one through the shell, so that a script need only run `command`. */
export function resumeIn(cwd: string, commands: string[][]): Resume {
  const shell = isWindows(cwd) ? ['powershell', '-Command'] : ['sh', '-c'];
  const command = commands.length === 1 ? commands.flat() : [...shell, scriptOf(commands, isWindows(cwd))];
  return { cwd, command, line: commandIn(cwd, ...commands) };
}
