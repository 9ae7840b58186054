import { spawnSync } from 'node:child_process';
import { closeSync, openSync, readdirSync, readlinkSync, realpathSync } from 'node:fs';

/** Libuv's flag for opening a file on Windows without sharing it. */
const UV_FS_O_EXLOCK = 0x1000_0000;

function holds(pid: string, file: string): boolean {
  const orNothing = <Value>(read: () => Value): Value | undefined => {
    try {
      return read();
    } catch {
      // It has ended or closed the file, or belongs to another user.
      return undefined;
    }
  };
  const descriptors = orNothing(() => readdirSync(`/proc/${pid}/fd`)) ?? [];
  return descriptors.some((fd) => orNothing(() => readlinkSync(`/proc/${pid}/fd/${fd}`)) === file);
}

/**
 * Whether another process has a database open, as a running agent does from start to end. Its side files would not
 * tell, since they outlive a crash and our own reading. True where the system does not say.
 */
export function isOpenElsewhere(database: string): boolean {
  try {
    const file = realpathSync(database);
    if (process.platform === 'win32') {
      closeSync(openSync(file, UV_FS_O_EXLOCK));
      return false;
    }
    const isOther = (pid: string) => /^\d+$/.test(pid) && Number(pid) !== process.pid;
    if (process.platform === 'linux') return readdirSync('/proc').some((pid) => isOther(pid) && holds(pid, file));
    const lsof = process.platform === 'darwin' ? '/usr/sbin/lsof' : 'lsof';
    const { stdout, error } = spawnSync(lsof, ['-t', '--', file], { encoding: 'utf8', timeout: 10_000 });
    return error !== undefined || stdout.split('\n').some(isOther);
  } catch {
    return true;
  }
}
