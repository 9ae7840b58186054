import { spawnSync } from 'node:child_process';

/** When the process with this id began. It starts a program, so keep the answer. Undefined where the system does not say. */
export function processStartMs(pid: number): number | undefined {
  const isWindows = process.platform === 'win32';
  const script = `(Get-Process -Id ${pid}).StartTime.ToUniversalTime().ToString('r')`;
  const { stdout } = spawnSync(
    isWindows ? 'powershell.exe' : '/bin/ps',
    isWindows ? ['-NoProfile', '-Command', script] : ['-o', 'lstart=', '-p', String(pid)],
    { encoding: 'utf8', env: { ...process.env, LC_ALL: 'C', TZ: 'UTC' }, timeout: 3000, windowsHide: true },
  );
  return Date.parse(`${stdout?.replace('GMT', '').trim()} GMT`) || undefined;
}
