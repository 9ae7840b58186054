import { execFile } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { promisify } from 'node:util';
import { readText } from '../support/disk.ts';

/** The process that holds each inode's `flock`, on Linux. Taking a session's lock to test it could make DSH's own open fail. */
export function lockHolders(): Map<number, number> {
  const table = readText('/proc/locks');
  const rows = table.state === 'ok' ? table.value.matchAll(/FLOCK .* (-?\d+) [0-9a-f]+:[0-9a-f]+:(\d+) /g) : [];
  return new Map(Array.from(rows, ([, pid, inode]) => [Number(inode), Number(pid)]));
}

export function isDshCommand(commandLine: string): boolean {
  const [program = '', ...rest] = commandLine.match(/"[^"]*"|\S+/g) ?? [];
  const runsScript = /(?:^|[\\/"])(?:node|bun|npx)(?:\.exe)?"?$/i.test(program);
  if (runsScript && /@deepseek-ai[\\/]dsh\b/.test(commandLine)) return true;
  const started = runsScript ? rest.find((word) => !/^"?-/.test(word)) : program;
  return /(?:^|[\\/"])dsh(?:\.(?:exe|cmd|m?js))?"?$/i.test(started ?? '');
}

/** Only paths get quotes: a program that sets its own title, as npm does, has a whole command as one argument. */
export function spelled(argumentList: string): string {
  return argumentList
    .split('\0')
    .map((word) => (word.startsWith('/') ? `"${word}"` : word))
    .join(' ');
}

async function commandLines(): Promise<string[]> {
  if (process.platform === 'linux') {
    const reads = readdirSync('/proc').flatMap((pid) => (/^\d+$/.test(pid) ? readText(`/proc/${pid}/cmdline`) : []));
    return reads.flatMap((read) => (read.state === 'ok' ? spelled(read.value) : []));
  }
  const [program, ...options]: [string, ...string[]] =
    process.platform === 'win32'
      ? ['powershell.exe', '-NoProfile', '-Command', '(Get-CimInstance Win32_Process).CommandLine']
      : ['/bin/ps', '-A', '-ww', '-o', 'args='];
  const { stdout } = await promisify(execFile)(program, options, { timeout: 10_000, maxBuffer: 1 << 26 });
  return stdout.split(/\r?\n/);
}

/** DSH has no pid file, so only the process list tells. Where that cannot be had, it counts as running. */
export async function isDshProcessUp(): Promise<boolean> {
  return commandLines().then(
    (lines) => lines.some(isDshCommand),
    () => true,
  );
}
