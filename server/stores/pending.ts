import type { StoreBuilder } from './builder.ts';
import type { StoreAdapter } from './store.ts';

const unwritten = (): never => {
  throw new Error('This store is not written yet.');
};

/** Holds a source's place in the registry until its adapter is written. It finds nothing. */
export function pendingAdapter(source: string): StoreAdapter {
  const none = { en: '', zh: '' };
  return {
    info: {
      source,
      label: source,
      agent: source,
      rewindHint: none,
      cleanupWarning: none,
      unsupported: {},
      options: [],
    },
    locate: () => [],
    list: unwritten,
    scan: unwritten,
    open: unwritten,
    isMidTurn: unwritten,
    classify: unwritten,
    backupsByFile: unwritten,
    planRemoval: unwritten,
  };
}

export const pendingBuilder = (source: string): StoreBuilder => ({ source, startSession: unwritten });
