import type { ReactNode } from 'react';

const MODIFIER = /Mac|iPad/.test(navigator.userAgent) ? '⌘' : 'Ctrl';

/** Draws a shortcut, written as for `useShortcut`. */
export function Keys({ keys }: { keys: string }): ReactNode {
  return (
    <span className="inline-flex shrink-0 gap-0.5">
      {keys
        .replace(/^[A-Z]$/, '⇧+$&')
        .split(/[ +]/)
        .map((key) => (
          <kbd key={key} className="min-w-4.5 rounded border bg-surface px-1 text-center font-sans text-2xs text-muted">
            {key === 'mod' ? MODIFIER : key.toUpperCase()}
          </kbd>
        ))}
    </span>
  );
}
