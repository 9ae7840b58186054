import { win32 } from 'node:path';
import { quote } from 'shell-quote';
import { rulesOf } from './recorded-path.ts';

const powerShellWord = (word: string): string =>
  /^[\w.-]+$/.test(word) ? word : `'${word.replace(/['‘-‛]/g, '$&$&')}'`;

/** A line to paste into the shell of the system that the workspace is on. */
export function commandIn(workspace: string | null, words: string[]): string {
  if (workspace === null) return quote(words);
  if (rulesOf(workspace) !== win32) return `${quote(['cd', workspace])} && ${quote(words)}`;
  return `Set-Location -LiteralPath ${powerShellWord(workspace)}; ${words.map(powerShellWord).join(' ')}`;
}
