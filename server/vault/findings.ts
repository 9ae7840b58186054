import type { Finding } from '../../shared/api/checkup.ts';
import type { Hold } from './holds.ts';
import type { VaultCheck } from './objects.ts';
import type { Vault } from './vault.ts';

export function objectFindings({ whole, damaged }: VaultCheck): Finding[] {
  if (damaged.length === 0) return [{ area: 'vault', level: 'ok', message: `Objects checked: ${whole.length}.` }];
  const advice = 'Put the file back from a backup of the data folder.';
  return damaged.map((file) => ({ area: 'vault', level: 'error', message: `${file} is damaged.`, advice }));
}

/** What depends on objects that the vault does not have whole, or on a record that cannot be read. */
export function holdFindings(vault: Vault, holds: Hold[], check: VaultCheck): Finding[] {
  const whole = new Set(check.whole);
  const findings = holds.flatMap(({ by, id, contentIds }) => {
    const copy = by === 'pin' ? vault.copiesOf(id).find(({ isPin }) => isPin) : undefined;
    if (contentIds.every((contentId) => whole.has(contentId)) && (by !== 'pin' || copy)) return [];
    if (by === 'operation') {
      const advice = 'Put the vault back from a backup of the data folder.';
      return { message: `Operation ${id} has lost some of its copies, so undoing it may fail.`, advice };
    }
    const advice = `While the agent still has the checkpoint, "rewindow pin ${id}" copies it again.`;
    if (!copy) return { message: `The record of the pin ${id} cannot be read. Its files stay in the vault.`, advice };
    return { message: `A pin of "${copy.heading.session.title}" has lost some of its copies.`, advice };
  });
  const distinct = new Map(findings.map((finding) => [finding.message + finding.advice, finding]));
  return [...distinct.values()].map((finding) => ({ area: 'vault', level: 'error', ...finding }));
}
