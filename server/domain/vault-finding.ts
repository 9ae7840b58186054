import type { Finding } from '../../shared/api/checkup.ts';

export interface VaultCheck {
  whole: string[];
  /** Files that no longer have the hash that they are named by. */
  damaged: string[];
}

export function vaultFindings({ whole, damaged }: VaultCheck): Finding[] {
  if (damaged.length === 0) return [{ area: 'vault', level: 'ok', message: `Objects checked: ${whole.length}.` }];
  const advice = 'Put the file back from a backup of the data folder.';
  return damaged.map((file) => ({ area: 'vault', level: 'error', message: `${file} is damaged.`, advice }));
}
