import type { ReactNode } from 'react';
import { useSources } from '../../lib/common-queries.ts';

export interface SourceLook {
  colour: string;
  /** An SVG path in a square of `MARK_SIZE`, filled by the even-odd rule. */
  shape: string;
}

export const MARK_SIZE = 10;

const DISC = 'M5 .5a4.5 4.5 0 1 0 0 9a4.5 4.5 0 1 0 0-9z';
const SQUARE = 'M1 1h8v8H1z';

const look = (hue: string, shape: string): SourceLook => ({ colour: `var(--color-source-${hue})`, shape });

/** By id, so that a new source moves no other. The shapes tell them apart without colour; those of DSH are all square. */
const LOOKS: Record<string, SourceLook> = {
  'claude-code': look('indigo', DISC),
  'dsh-log': look('teal', SQUARE),
  'dsh-dock': look('teal', `${SQUARE}M3 3h4v4H3z`),
  'dsh-rewind': look('teal', 'M1 1h8v3H1zM1 6h8v3H1z'),
  'dsh-snapshots': look('teal', 'M.5 .5H5V5H.5zM5 5h4.5v4.5H5z'),
  opencode: look('sky', 'M5 .5l5 8.5H0z'),
  kilo: look('olive', 'M0 1h10L5 9.5z'),
  'gemini-cli': look('pink', 'M5 0l5 5-5 5-5-5z'),
  codex: look('ink', 'M3.6 .5h2.8v3.1h3.1v2.8H6.4v3.1H3.6V6.4H.5V3.6h3.1z'),
  'qwen-code': look('purple', 'M2 .2l3 3 3-3L9.8 2l-3 3 3 3L8 9.8l-3-3-3 3L.2 8l3-3-3-3z'),
  cline: look('orange', `${DISC}M5 2.7a2.3 2.3 0 1 0 0 4.6a2.3 2.3 0 1 0 0-4.6z`),
};

const UNKNOWN: SourceLook = { colour: 'var(--color-chart-6)', shape: 'M1 4h8v2H1z' };

export const lookOf = (source: string): SourceLook => LOOKS[source] ?? UNKNOWN;

/** By an agent's name. One with several sources looks like that with the shortest id, which is its own. */
export function useAgentLook(): (name: string) => SourceLook {
  const sources = useSources().toSorted((a, b) => a.source.length - b.source.length);
  return (name) => lookOf(sources.find(({ agent }) => agent === name)?.source ?? '');
}

/** It always stands beside the name, so it is hidden from screen readers. */
export function Mark({ colour, shape }: SourceLook): ReactNode {
  return (
    <svg aria-hidden="true" viewBox={`0 0 ${MARK_SIZE} ${MARK_SIZE}`} className="size-2.5 shrink-0">
      <path d={shape} fill={colour} fillRule="evenodd" />
    </svg>
  );
}
