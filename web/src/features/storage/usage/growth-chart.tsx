import { type ReactNode, useId } from 'react';
import { useTranslation } from 'react-i18next';
import { Bar, BarChart, CartesianGrid, Rectangle, ReferenceLine, Tooltip, XAxis, YAxis } from 'recharts';
import type { StorageDay } from '../../../../../shared/api/storage.ts';
import { formatBytes } from '../../../lib/format.ts';
import { MARK_SIZE } from '../../../ui/facts/source-mark.tsx';
import { Swatch } from './colours.tsx';
import { formatDayName } from './days.ts';

const AXIS = { axisLine: false, tickLine: false, tick: { fill: 'var(--color-muted)', fontSize: 11 } };
/** One mark with its margin, in pixels and in the mark's own units. */
const TILE = 10;
const TILE_BOX = `-4 -4 ${MARK_SIZE + 8} ${MARK_SIZE + 8}`;

export interface Series {
  key: string;
  label: string;
  colour: string;
  /** An agent's mark, which is repeated over its bars. */
  shape?: string;
}

interface GrowthChartProps {
  days: StorageDay[];
  series: Series[];
  warnAboveBytes: number | null;
  onOpen(day: string): void;
}

function DayCard({ day, series }: { day?: StorageDay; series: Series[] }): ReactNode {
  const { t } = useTranslation('storage');
  if (!day) return null;
  return (
    <div className="overlay space-y-1 px-2.5 py-2 text-xs">
      <div className="font-medium">
        {formatDayName(day.day)} {day.estimated && <span className="text-muted">{t('growth.estimate')}</span>}
      </div>
      {series.map(({ key, label, colour, shape }) => (
        <div key={key} className="flex items-center gap-2">
          <Swatch colour={colour} shape={shape} />
          {label}
          <span className="ml-auto pl-3 tabular-nums">{formatBytes(day.bytes[key] ?? 0)}</span>
        </div>
      ))}
    </div>
  );
}

export function GrowthChart({ days, series, warnAboveBytes, onOpen }: GrowthChartProps): ReactNode {
  const id = useId();
  return (
    <BarChart
      responsive
      width="100%"
      height="100%"
      data={days}
      accessibilityLayer={false}
      maxBarSize={40}
      className="**:outline-none [&_svg]:cursor-pointer"
      onClick={({ activeLabel }) => typeof activeLabel === 'string' && onOpen(activeLabel)}
    >
      <defs>
        {series.map(({ key, colour, shape }, position) => (
          <pattern
            key={key}
            id={id + position}
            width={TILE}
            height={TILE}
            viewBox={TILE_BOX}
            patternUnits="userSpaceOnUse"
          >
            <rect x={-MARK_SIZE} y={-MARK_SIZE} width={3 * MARK_SIZE} height={3 * MARK_SIZE} fill={colour} />
            <path d={shape} fill="var(--color-surface)" fillOpacity={0.8} fillRule="evenodd" />
          </pattern>
        ))}
      </defs>
      <CartesianGrid vertical={false} stroke="var(--color-line)" />
      <XAxis {...AXIS} dataKey="day" tickFormatter={formatDayName} minTickGap={32} />
      <YAxis {...AXIS} width={60} tickFormatter={formatBytes} />
      <Tooltip
        isAnimationActive={false}
        cursor={{ fill: 'var(--color-subtle)' }}
        content={({ label }) => <DayCard day={days.find(({ day }) => day === label)} series={series} />}
      />
      {series.map(({ key }, position) => (
        <Bar
          key={key}
          stackId="all"
          dataKey={(day: StorageDay) => day.bytes[key] ?? 0}
          isAnimationActive={false}
          shape={({ x, y, width, height, payload }) => (
            <Rectangle
              {...{ x, y, width, height }}
              fill={`url(#${id}${position})`}
              fillOpacity={payload.estimated ? 0.45 : 1}
              stroke="var(--color-surface)"
              strokeWidth={height > 2 && width > 2 ? 1 : 0}
            />
          )}
        />
      ))}
      {warnAboveBytes !== null && <ReferenceLine y={warnAboveBytes} stroke="var(--color-warn)" strokeDasharray="4 4" />}
    </BarChart>
  );
}
