import clsx from 'clsx';
import type { ReactElement, ReactNode } from 'react';
import { ResponsiveContainer, Treemap, type TreemapNode } from 'recharts';
import { formatBytes } from '../../../lib/format.ts';
import { MARK_SIZE, Mark } from '../../../ui/facts/source-mark.tsx';

const MIN_LABEL_WIDTH = 44;
const LINE_HEIGHT = 22;

export type Tile = {
  label: string;
  hint: string;
  sizeBytes: number;
  colour: string;
  /** The mark of the agent that it belongs to. */
  shape?: string;
  open?(): void;
  children?: Tile[];
};

function drawTile(node: TreemapNode): ReactElement {
  const { x, y, width, height, depth, children } = node;
  if (depth === 0 || children?.length || !(width > 0 && height > 0)) return <g />;
  const { label, hint, sizeBytes, colour, shape, open } = node as TreemapNode & Tile;
  return (
    <foreignObject x={x} y={y} width={width} height={height}>
      {/* biome-ignore lint/a11y: the table beside the chart has the same links for the keyboard */}
      <div
        title={`${hint}: ${formatBytes(sizeBytes)}`}
        onClick={open}
        className={clsx('size-full overflow-hidden rounded-xs text-xs', open && 'cursor-pointer hover:opacity-80')}
        style={{ background: `color-mix(in oklab, ${colour} 30%, var(--color-surface))` }}
      >
        {width >= MIN_LABEL_WIDTH && height >= LINE_HEIGHT ? (
          <div className="px-1.5 py-1 *:truncate">
            <div className="flex items-center gap-1 font-medium">
              {shape && <Mark colour={colour} shape={shape} />}
              <span className="truncate">{label}</span>
            </div>
            {height >= 2 * LINE_HEIGHT && <div className="tabular-nums">{formatBytes(sizeBytes)}</div>}
          </div>
        ) : (
          shape &&
          Math.min(width, height) > MARK_SIZE && (
            <div className="flex size-full items-center justify-center">
              <Mark colour={colour} shape={shape} />
            </div>
          )
        )}
      </div>
    </foreignObject>
  );
}

export function UsageTreemap({ tiles }: { tiles: Tile[] }): ReactNode {
  return (
    <ResponsiveContainer>
      <Treemap
        data={tiles}
        dataKey="sizeBytes"
        content={drawTile}
        label={false}
        nodeGap={2}
        isAnimationActive={false}
      />
    </ResponsiveContainer>
  );
}
