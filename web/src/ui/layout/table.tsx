import clsx from 'clsx';
import type { ReactNode } from 'react';

export interface Column<Row> {
  header: string;
  /** Keeps the header for screen readers only. */
  hideHeader?: boolean;
  /** Shown in place of the header's text: a sort button, or a checkbox for all rows. */
  control?: ReactNode;
  sorted?: 'ascending' | 'descending';
  cell(row: Row): ReactNode;
  /** `fill` takes the spare width and cuts its text short. `end` is for numbers and actions. */
  layout?: 'fill' | 'end';
}

interface TableProps<Row> {
  label: string;
  columns: Column<Row>[];
  rows: Row[];
  keyOf(row: Row): string;
}

const LAYOUTS = { fill: 'w-full min-w-44 max-w-0 truncate', end: 'text-right tabular-nums' };

export function Table<Row>({ label, columns, rows, keyOf }: TableProps<Row>): ReactNode {
  return (
    <div className="relative overflow-x-auto rounded-lg border bg-surface">
      <table aria-label={label} className="w-full whitespace-nowrap text-left">
        <thead className="bg-canvas text-muted text-xs">
          <tr>
            {columns.map(({ header, hideHeader, control, sorted, layout }) => (
              <th
                key={header}
                scope="col"
                aria-sort={sorted}
                className={clsx('h-8 px-3 font-medium', layout && LAYOUTS[layout])}
              >
                {control ?? <span className={clsx(hideHeader && 'sr-only')}>{header}</span>}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={keyOf(row)} className="border-t hover:bg-canvas">
              {columns.map(({ header, cell, layout }) => (
                <td key={header} className={clsx('h-9 px-3 py-1.5', layout && LAYOUTS[layout])}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
