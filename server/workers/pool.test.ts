import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { tempFolder } from '../testing/folders.ts';
import { BACKGROUND_THREADS, WorkerPool } from './pool.ts';

const WORKER_THAT_WAITS_FOR_FILES = `
  import { existsSync } from 'node:fs';
  import { setTimeout as sleep } from 'node:timers/promises';
  export default async ({ args: [files = []] }) => {
    while (!files.every((file) => existsSync(file))) await sleep(10);
    return { value: files };
  };`;

it('runs a task while long ones hold all the usual threads', async () => {
  const folder = tempFolder();
  const [workerFile, signal] = [join(folder, 'worker.mjs'), join(folder, 'signal')];
  writeFileSync(workerFile, WORKER_THAT_WAITS_FOR_FILES);
  const pool = new WorkerPool(workerFile);
  onTestFinished(() => pool.close());
  const waitFor = pool.tasks('contents').describeOnDisk;

  const long = Array.from({ length: BACKGROUND_THREADS }, () => waitFor([signal]));
  expect(await waitFor([workerFile])).toEqual([workerFile]);

  writeFileSync(signal, '');
  expect(await Promise.all(long)).toEqual(long.map(() => [signal]));
});

it('hands over a large file whole, as often as it is asked for', async () => {
  const [file, bytes] = [join(tempFolder(), 'large'), Buffer.alloc(17 * 2 ** 20, 'abc')];
  writeFileSync(file, bytes);
  const pool = new WorkerPool();
  onTestFinished(() => pool.close());
  const read = async () => [...(await pool.tasks('contents').readManyFromDisk([file, file])).values()];
  expect([...(await read()), ...(await read())].map((found) => bytes.equals(found))).toEqual([true, true]);
});
