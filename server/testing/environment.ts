import { tmpdir } from 'node:os';
import { join, parse } from 'node:path';

/** Variables that lead an adapter, git or our own data folder away from the home. */
export const LEADS_ELSEWHERE = /^(?:CLAUDE|CLINE|CODEX|DSH|GEMINI|GIT|KILO|OPENCODE|QWEN|XDG)_/i;

/** Every name that a system has for the home, or for a folder in it. */
export function homeVariables(home: string): Record<string, string> {
  const drive = parse(home).root.slice(0, -1);
  return {
    HOME: home,
    USERPROFILE: home,
    HOMEDRIVE: drive,
    HOMEPATH: home.slice(drive.length),
    APPDATA: join(home, 'AppData', 'Roaming'),
    LOCALAPPDATA: join(home, 'AppData', 'Local'),
  };
}

export const tempVariables = (folder: string) => ({ TMPDIR: folder, TEMP: folder, TMP: folder });

/** All that a child process gets, so that not even a default leads it to the real home. */
export function environmentOf(home: string, temp = tmpdir()): NodeJS.ProcessEnv {
  const { PATH, PATHEXT, SystemRoot, ComSpec } = process.env;
  return { PATH, PATHEXT, SystemRoot, ComSpec, ...tempVariables(temp), ...homeVariables(home) };
}
