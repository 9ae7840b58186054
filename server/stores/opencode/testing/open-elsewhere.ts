import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { onTestFinished } from 'vitest';

/** Another process holds the file open, as a running agent does, until the returned function is called. */
export async function openElsewhere(file: string): Promise<() => Promise<unknown>> {
  const script = "require('fs').openSync(process.argv[1], 'r'); console.log(); process.stdin.resume()";
  const child = spawn(process.execPath, ['-e', script, file]);
  onTestFinished(async () => {
    if (child.kill()) await once(child, 'exit');
  });
  await once(child.stdout, 'data');
  return () => {
    child.stdin.end();
    return once(child, 'exit');
  };
}
