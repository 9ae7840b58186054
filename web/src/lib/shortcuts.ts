import { createContext, use, useEffect, useEffectEvent } from 'react';

export interface Shortcut {
  /** A key as it is typed (`j`, `?`), two in a row (`g h`), or one with Ctrl or Cmd (`mod+k`). */
  keys: string;
  label: string;
  group: 'general' | 'navigation' | 'screen';
}

const SEQUENCE_MS = 1200;

const registered: (Shortcut & { inDialog: boolean; run(): void })[] = [];
let previous = { key: '', atMs: 0 };

/** While a dialog has the focus, only the plain keys that were bound inside it work. */
export const InDialog = createContext(false);

/** Binds keys while the component is mounted, and lists them under `?`. */
export function useShortcut({ keys, label, group }: Shortcut, action: () => void): void {
  const run = useEffectEvent(action);
  const inDialog = use(InDialog);
  useEffect(() => {
    const entry = { keys, label, group, inDialog, run: () => run() };
    registered.push(entry);
    return () => void registered.splice(registered.indexOf(entry), 1);
  }, [keys, label, group, inDialog]);
}

export function activeShortcuts(): Shortcut[] {
  return [...new Map(registered.map((shortcut) => [shortcut.keys, shortcut])).values()];
}

function takesPlainKeys(target: EventTarget | null): boolean {
  if (!(target instanceof Element)) return false;
  if (target.closest('[data-radix-popper-content-wrapper], .find-widget')) return true;
  // Monaco's own input is read-only here.
  return target.matches('input:not([type=checkbox]), textarea, select') && !target.closest('.monaco-editor');
}

export function handleShortcut(event: KeyboardEvent): void {
  const withModifier = (event.ctrlKey || event.metaKey) && !event.altKey;
  if (event.isComposing || (!withModifier && takesPlainKeys(event.target))) return;
  // Some layouts need Alt to type a bracket, but none to type a letter.
  if (event.altKey && /^\w+$/.test(event.key)) return;
  const key = withModifier ? `mod+${event.key.toLowerCase()}` : event.key;
  const sequence = event.timeStamp - previous.atMs < SEQUENCE_MS ? `${previous.key} ${key}` : key;
  const dialogHasFocus = event.target instanceof Element && event.target.closest('[role=dialog]') !== null;
  const usable = registered.filter(({ inDialog }) => withModifier || inDialog === dialogHasFocus);
  const shortcut = usable.findLast(({ keys }) => keys === sequence) ?? usable.findLast(({ keys }) => keys === key);
  previous = { key: shortcut ? '' : key, atMs: event.timeStamp };
  if (!shortcut) return;
  event.preventDefault();
  event.stopPropagation();
  shortcut.run();
}
