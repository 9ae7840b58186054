import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { StoreHome } from '../../testing/store-home.ts';

export function hideConversations({ store }: StoreHome): void {
  rmSync(join(store.root, 'sessions'), { recursive: true });
  writeFileSync(join(store.root, 'sessions'), '');
}
