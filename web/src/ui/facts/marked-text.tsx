import { Fragment, type ReactNode } from 'react';
import type { MarkedText as Marked } from '../../../../shared/api/search.ts';

interface MarkedTextProps {
  of: Marked;
  /** Shows only this part of the text. */
  from?: number;
  to?: number;
}

/** Text with the words of a search marked. */
export function MarkedText({ of: { text, marks }, from = 0, to = text.length }: MarkedTextProps): ReactNode {
  const shown = marks
    .map(({ start, end }) => ({ start: Math.max(start, from), end: Math.min(end, to) }))
    .filter(({ start, end }) => start < end);
  return (
    <>
      {shown.map(({ start, end }, index) => (
        <Fragment key={start}>
          {text.slice(shown[index - 1]?.end ?? from, start)}
          <mark className="rounded-xs bg-mark text-ink">{text.slice(start, end)}</mark>
        </Fragment>
      ))}
      {text.slice(shown.at(-1)?.end ?? from, to)}
    </>
  );
}
