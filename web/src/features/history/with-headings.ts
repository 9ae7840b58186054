export interface ListRow<Item> {
  key: string;
  item: Item;
  /** The row stands for the group that `item` begins. */
  isHeading: boolean;
}

/** Rows for a virtual list, with a heading wherever the group changes. An item that paging gave twice shows once. */
export function withHeadings<Item extends { id: string }>(
  items: Item[],
  groupOf: (item: Item) => unknown,
): ListRow<Item>[] {
  return [...new Map(items.map((item) => [item.id, item])).values()].flatMap((item, index, distinct) => {
    const previous = distinct[index - 1];
    const row = { key: item.id, item, isHeading: false };
    if (previous && groupOf(previous) === groupOf(item)) return [row];
    return [{ key: `heading:${item.id}`, item, isHeading: true }, row];
  });
}
