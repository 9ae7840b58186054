import type { ChildProcess } from 'node:child_process';
import { causeOf, codeOf } from '../domain/system-error.ts';
import { formatOf, type GitFailure, type GitRead, objectIdOf } from './objects.ts';
import { GIT_MISSING_DETAIL, GIT_TIMEOUT_MS, spawnGit } from './run-git.ts';

export interface GitObject {
  id: string;
  type: string;
  bytes: Buffer;
}

interface Request {
  name: string;
  answer(result: GitRead<GitObject>): void;
}

const CLOSED: GitFailure = { state: 'unreadable', detail: 'The repository is closed.' };

/**
 * One `git cat-file --batch`, which answers in the order asked. Git exits on a corrupt object and cannot skip a
 * huge one, so either costs that one answer and a new process.
 */
export class ObjectStream {
  readonly #start: () => ReturnType<typeof spawnGit>;
  readonly #limitBytes: number;
  readonly #waiting: Request[] = [];
  #running: { child: ChildProcess; ended: Promise<void>; watchdog: NodeJS.Timeout } | undefined;
  #closed = false;

  constructor(gitDir: string, limitBytes: number, variables: Record<string, string>) {
    this.#start = () => spawnGit({ gitDir }, 'cat-file', ['--batch'], variables);
    this.#limitBytes = limitBytes;
  }

  /** The name must already be validated: it becomes one line of git's input. */
  read(name: string): Promise<GitRead<GitObject>> {
    if (this.#closed) return Promise.resolve(CLOSED);
    return new Promise((answer) => {
      this.#waiting.push({ name, answer });
      if (!this.#running) return this.#launch();
      this.#running.watchdog.refresh();
      this.#running.child.stdin?.write(`${name}\n`);
    });
  }

  async close(): Promise<void> {
    this.#closed = true;
    for (const request of this.#waiting.splice(0)) request.answer(CLOSED);
    this.#running?.child.stdin?.end();
    this.#running?.child.kill();
    await this.#running?.ended;
  }

  #launch(): void {
    let started: ReturnType<typeof spawnGit>;
    try {
      started = this.#start();
    } catch (error) {
      for (const request of this.#waiting.splice(0)) request.answer({ state: 'unreadable', detail: causeOf(error) });
      return;
    }
    const { child, stderr } = started;
    let failure: GitFailure | undefined;
    const stop = (why: GitFailure) => {
      failure ??= why;
      child.stdout.destroy();
      child.kill();
    };
    const watchdog = setTimeout(() => {
      if (this.#waiting.length > 0) stop({ state: 'unreadable', detail: 'Git did not answer in time.' });
    }, GIT_TIMEOUT_MS).unref();
    const parse = this.#parser(stop);
    child.stdout.on('data', (chunk: Buffer) => {
      watchdog.refresh();
      if (!failure) parse(chunk);
    });
    child.on('error', (error) => {
      const isAbsent = codeOf(error) === 'ENOENT';
      stop({ state: isAbsent ? 'git-missing' : 'unreadable', detail: isAbsent ? GIT_MISSING_DETAIL : causeOf(error) });
    });
    const ended = new Promise<void>((resolve) => {
      child.on('close', () => {
        clearTimeout(watchdog);
        this.#running = undefined;
        this.#waiting.shift()?.answer(failure ?? { state: 'damaged', detail: stderr() || 'Git ended early.' });
        if (this.#waiting.length > 0) this.#launch();
        resolve();
      });
    });
    this.#running = { child, ended, watchdog };
    child.stdin.write(this.#waiting.map(({ name }) => `${name}\n`).join(''));
  }

  /** An answer is `<name> missing`, or `<id> <type> <size>`, a newline, the bytes and another newline. */
  #parser(stop: (why: GitFailure) => void): (chunk: Buffer) => void {
    let header = '';
    let object: GitObject | undefined;
    let filled = 0;
    return (chunk) => {
      for (let offset = 0; offset < chunk.length; ) {
        if (object) {
          const copied = chunk.copy(object.bytes, filled, offset);
          filled += copied;
          offset += copied;
          if (offset === chunk.length) return;
          offset += 1;
          this.#waiting.shift()?.answer(verified(object));
          object = undefined;
          continue;
        }
        const end = chunk.indexOf(10, offset);
        header += chunk.toString('latin1', offset, end < 0 ? chunk.length : end);
        if (end < 0) return;
        offset = end + 1;
        const [id = '', type = '', size] = header.split(' ');
        header = '';
        if (size === undefined) {
          this.#waiting.shift()?.answer({ state: 'missing', detail: `The repository has no object ${id}.` });
        } else if (Number(size) <= this.#limitBytes) {
          object = { id, type, bytes: Buffer.allocUnsafeSlow(Number(size)) };
          filled = 0;
        } else {
          stop({ state: 'too-large', detail: `Object ${id} has ${size} bytes; the limit is ${this.#limitBytes}.` });
          return;
        }
      }
    };
  }
}

/** `cat-file` hands out whatever is stored under an id, without hashing it. */
function verified(object: GitObject): GitRead<GitObject> {
  return objectIdOf(object.type, object.bytes, formatOf(object.id)) === object.id
    ? { state: 'ok', value: object }
    : { state: 'damaged', detail: `Object ${object.id} does not match its hash.` };
}
