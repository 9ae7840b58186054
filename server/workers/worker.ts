import { getPriority, setPriority } from 'node:os';
import type { ErrorCode, Fault } from '../../shared/api/error-body.ts';
import { RewindowError } from '../../shared/errors.ts';
import { causeOf, codeOf } from '../domain/system-error.ts';

process.setSourceMapsEnabled(true);

// Where cores are few, the thread that answers requests goes first. Only Linux keeps a priority for each thread.
if (process.platform === 'linux') {
  try {
    setPriority(Math.min(19, getPriority() + 5));
  } catch {
    // A sandbox may forbid it, and it only saves time.
  }
}

// Each group loads when it is first asked for, so that a worker that only scans stays small.
const groups = {
  indexing: () => import('./tasks/indexing.ts'),
  contents: () => import('./tasks/contents.ts'),
  operations: () => import('./tasks/operations.ts'),
  vault: () => import('../vault/objects.ts'),
  storage: () => import('./tasks/storage.ts'),
  restore: () => import('./tasks/restore.ts'),
  protection: () => import('./tasks/protection.ts'),
  continuing: () => import('./tasks/continuing.ts'),
  project: () => import('./tasks/project.ts'),
  uncommitted: () => import('./tasks/uncommitted.ts'),
  texts: () => import('./tasks/texts.ts'),
  export: () => import('./tasks/export.ts'),
};

export type TaskGroups = { [Group in keyof typeof groups]: Awaited<ReturnType<(typeof groups)[Group]>> };

export interface TaskCall {
  group: keyof TaskGroups;
  name: string;
  args: unknown[];
}

/** An error loses its class and code between threads, so a failure travels as data. */
export type TaskResult =
  | { value: unknown }
  | { failure: { message: string; stack?: string; refusal?: ErrorCode; fault?: Fault; code?: string } };

const LARGE_BYTES = 16 * 1024 * 1024;

/** A copy of a large file would need its size twice more, so its bytes change threads instead. No task keeps them. */
async function handedOver(value: unknown): Promise<object> {
  const large = (value instanceof Map ? [...value.values()] : [value]).flatMap((each) =>
    each instanceof Uint8Array && each.length >= LARGE_BYTES && each.buffer instanceof ArrayBuffer ? each.buffer : [],
  );
  if (large.length === 0) return { value };
  const piscina = await import('piscina');
  return piscina.move({ [piscina.transferableSymbol]: [...new Set(large)], [piscina.valueSymbol]: { value } });
}

export default async function runTask({ group, name, args }: TaskCall): Promise<object | TaskResult> {
  try {
    return await handedOver(await Reflect.apply(Reflect.get(await groups[group](), name), undefined, args));
  } catch (error) {
    const stack = error instanceof Error ? error.stack : undefined;
    const { code: refusal, fault } = error instanceof RewindowError ? error : {};
    return { failure: { message: causeOf(error), stack, refusal, fault, code: codeOf(error) } };
  }
}
