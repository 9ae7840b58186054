import { appendFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { StoreHome } from '../../testing/store-home.ts';

/** The slug of the test workspace. */
const SLUG = 'a';

export const tmpOf = ({ store }: StoreHome): string => join(store.root, 'tmp', SLUG);
export const historyOf = ({ store }: StoreHome): string => join(store.root, 'history', SLUG);

export function chatFileOf(place: StoreHome, nativeId: string): string {
  const folder = join(tmpOf(place), 'chats');
  return join(folder, readdirSync(folder).find((name) => name.includes(nativeId.slice(0, 8))) ?? '');
}

export function appendRows(place: StoreHome, nativeId: string, ...rows: object[]): void {
  appendFileSync(chatFileOf(place, nativeId), rows.map((row) => `${JSON.stringify(row)}\n`).join(''));
}
