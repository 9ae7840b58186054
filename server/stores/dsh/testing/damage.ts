import { readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { writeDated } from '../../support/building.ts';
import type { StoreHome } from '../../testing/store-home.ts';

export function hideConversations({ store }: StoreHome): void {
  rmSync(join(store.root, 'sessions'), { recursive: true });
  writeFileSync(join(store.root, 'sessions'), '');
}

/** Changes a JSON file in place and leaves its time as it was. */
export function editJson(file: string, edit: (json: ReturnType<typeof JSON.parse>) => unknown): void {
  const json = JSON.parse(readFileSync(file, 'utf8'));
  edit(json);
  writeDated(file, JSON.stringify(json, null, 2), statSync(file).mtimeMs);
}
