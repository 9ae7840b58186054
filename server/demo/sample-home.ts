import { mkdirSync } from 'node:fs';

export async function writeSampleHome(home: string, _nowMs: number): Promise<void> {
  mkdirSync(home, { recursive: true });
}
