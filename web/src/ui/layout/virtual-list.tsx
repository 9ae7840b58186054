import { useVirtualizer } from '@tanstack/react-virtual';
import clsx from 'clsx';
import { type KeyboardEvent, type ReactNode, useCallback, useEffect, useMemo, useRef } from 'react';

interface VirtualListProps<Item> {
  label: string;
  items: Item[];
  keyOf(item: Item): string;
  /** A first guess; rows are measured as they appear. */
  rowHeight: number;
  /** The row with this key is scrolled into view whenever the key changes. */
  activeKey?: string;
  /** The result of `useInfiniteQuery`, which is asked for more near the end. */
  pages?: { hasNextPage: boolean; isFetching: boolean; isError: boolean; fetchNextPage(): unknown };
  /** Up and Down go from row to row, and Tab leaves the list. For a long list of links. */
  arrowKeys?: boolean;
  /** Must bound the height. */
  className?: string;
  children(item: Item, index: number): ReactNode;
}

const OVERSCAN = 8;

const isNear = (index: number, visible: { startIndex: number; endIndex: number } | null) =>
  visible !== null && index >= visible.startIndex - OVERSCAN && index <= visible.endIndex + OVERSCAN;

function moveFocus(event: KeyboardEvent<HTMLUListElement>): void {
  const rows = [...event.currentTarget.children] as HTMLElement[];
  const index = rows.findIndex((row) => row.contains(event.target as Node));
  if (index < 0) return;
  if (event.key === 'Tab') {
    // With the other rows inert for a moment, the browser itself finds what comes after the list.
    for (const row of rows) row.inert = row !== rows[index];
    setTimeout(() => {
      for (const row of rows) row.inert = false;
    });
  }
  if (event.key !== 'ArrowDown' && event.key !== 'ArrowUp') return;
  if (event.defaultPrevented) return;
  event.preventDefault();
  const ahead = event.key === 'ArrowDown' ? rows.slice(index + 1) : rows.slice(0, index).reverse();
  const target = ahead.map((row) => row.querySelector<HTMLElement>('a, button')).find(Boolean);
  target?.focus({ preventScroll: true });
  target?.scrollIntoView({ block: 'nearest' });
}

export function VirtualList<Item>(props: VirtualListProps<Item>): ReactNode {
  const { label, items, keyOf, rowHeight, activeKey, pages, arrowKeys, className = 'min-h-0 flex-1', children } = props;
  const scroller = useRef<HTMLDivElement>(null);
  // A new function makes the virtualizer place every row again, so scrolling must not make one.
  const getItemKey = useCallback((index: number) => keyOf(items[index] as Item), [items, keyOf]);
  const virtualizer = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller.current,
    getItemKey,
    estimateSize: () => rowHeight,
    overscan: OVERSCAN,
    // Makes up for the scroller's own padding.
    scrollPaddingEnd: 16,
    useFlushSync: false,
    // Rows that arrive above leave what is being read in place. At the very top they are shown.
    anchorTo: scroller.current?.scrollTop ? 'end' : 'start',
  });
  const rows = virtualizer.getVirtualItems();

  // Scrolling renders this component alone, and then only the rows that come into view need drawing.
  const drawRow = useMemo(() => {
    const drawn: ReactNode[] = [];
    return (index: number) => (drawn[index] ??= children(items[index] as Item, index));
  }, [items, children]);

  const shownKey = useRef<string>(undefined);
  useEffect(() => {
    if (activeKey === shownKey.current) return;
    const index = items.findIndex((item) => keyOf(item) === activeKey);
    shownKey.current = index < 0 ? undefined : activeKey;
    if (index >= 0) virtualizer.scrollToIndex(index, { align: isNear(index, virtualizer.range) ? 'auto' : 'center' });
  }, [activeKey, items, keyOf, virtualizer]);

  const wantsMore =
    rows.at(-1)?.index === items.length - 1 && pages?.hasNextPage && !pages.isFetching && !pages.isError;
  useEffect(() => {
    if (wantsMore) pages.fetchNextPage();
  }, [wantsMore, pages]);

  return (
    <div ref={scroller} className={clsx('overflow-y-auto overflow-x-hidden', className)}>
      <ul
        aria-label={label}
        onKeyDown={arrowKeys ? moveFocus : undefined}
        className="relative"
        style={{ height: virtualizer.getTotalSize() }}
      >
        {rows.map(({ key, index, start }) => (
          <li
            key={key}
            ref={virtualizer.measureElement}
            data-index={index}
            aria-posinset={index + 1}
            aria-setsize={items.length}
            className="absolute inset-x-0 top-0"
            style={{ transform: `translateY(${start}px)` }}
          >
            {drawRow(index)}
          </li>
        ))}
      </ul>
    </div>
  );
}
