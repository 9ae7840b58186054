import { useVirtualizer } from '@tanstack/react-virtual';
import clsx from 'clsx';
import { type ReactNode, useEffect, useRef } from 'react';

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
  /** Must bound the height. */
  className?: string;
  children(item: Item, index: number): ReactNode;
}

export function VirtualList<Item>(props: VirtualListProps<Item>): ReactNode {
  const { label, items, keyOf, rowHeight, activeKey, pages, className = 'min-h-0 flex-1', children } = props;
  const scroller = useRef<HTMLDivElement>(null);
  const virtualizer = useVirtualizer({
    count: items.length,
    getScrollElement: () => scroller.current,
    getItemKey: (index) => keyOf(items[index] as Item),
    estimateSize: () => rowHeight,
    overscan: 8,
    useFlushSync: false,
  });
  const rows = virtualizer.getVirtualItems();

  const shownKey = useRef<string>(undefined);
  useEffect(() => {
    if (activeKey === shownKey.current) return;
    const index = items.findIndex((item) => keyOf(item) === activeKey);
    shownKey.current = index < 0 ? undefined : activeKey;
    if (index >= 0) virtualizer.scrollToIndex(index);
  }, [activeKey, items, keyOf, virtualizer]);

  const wantsMore =
    rows.at(-1)?.index === items.length - 1 && pages?.hasNextPage && !pages.isFetching && !pages.isError;
  useEffect(() => {
    if (wantsMore) pages.fetchNextPage();
  }, [wantsMore, pages]);

  return (
    <div ref={scroller} className={clsx('overflow-y-auto overflow-x-hidden', className)}>
      <ul aria-label={label} className="relative" style={{ height: virtualizer.getTotalSize() }}>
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
            {children(items[index] as Item, index)}
          </li>
        ))}
      </ul>
    </div>
  );
}
