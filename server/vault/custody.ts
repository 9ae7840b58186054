import { z } from 'zod';
import type { Finding } from '../../shared/api/checkup.ts';
import { markOf, setMark } from '../files/data-folder.ts';
import type { Journal } from '../services/operations/journal.ts';
import type { Setting, Settings } from '../services/settings.ts';
import type { Vault } from './vault.ts';

/** Noted in the state.db that came later, since the pins made with it would soon make it look at home. */
const IS_STRANGER: Setting<boolean> = { key: 'stranger-to-vault', schema: z.boolean(), fallback: false };

/** The mark until an operation has ended. A kill in the first one leaves objects that no record names. */
const NO_OPERATION = 'none';

/** Whether state.db knows of all that the vault holds. One that is new, older or from elsewhere would call it unused. */
export class Custody {
  isOurs = false;

  constructor(
    private readonly dataDir: string,
    private readonly vault: Vault,
    private readonly journal: Journal,
    private readonly settings: Settings,
  ) {}

  /** At start-up, before anything is saved. */
  async establish(): Promise<void> {
    const mark = markOf(this.dataDir);
    if (mark === NO_OPERATION || (mark !== '' && this.journal.has(mark))) return this.adopt();
    const present = new Set((await this.vault.objects()).flatMap(({ contentId }) => contentId ?? []));
    const wasStranger = this.settings.get(IS_STRANGER);
    if (present.size === 0 || (mark === '' && !wasStranger && this.fits(present))) this.adopt();
    else if (mark === '' && !wasStranger) this.settings.set(IS_STRANGER, true);
  }

  /** Call it after each operation. */
  renew(): void {
    const latest = this.journal.latestId() ?? NO_OPERATION;
    if (this.isOurs && latest !== markOf(this.dataDir)) setMark(this.dataDir, latest);
  }

  /** From now on, emptying the trash deletes what this state.db does not hold. */
  adopt(): void {
    if (this.settings.get(IS_STRANGER)) this.settings.set(IS_STRANGER, false);
    this.isOurs = true;
    this.renew();
  }

  findings(): Finding[] {
    const message =
      'state.db is not the one that filled the vault: that one was lost, or replaced by an older one or one from elsewhere. ' +
      'Pins may be missing from the list. Their files are still in the vault, and nothing there is deleted.';
    const advice =
      'Stop Rewindow and put the right state.db back. To give those files up instead, run "rewindow doctor --adopt-vault".';
    return this.isOurs ? [] : [{ area: 'vault', level: 'error', message, advice }];
  }

  /** For a folder that has no mark yet. */
  private fits(present: Set<string>): boolean {
    const held = this.vault.holds(this.journal.needs()).flatMap(({ contentIds }) => contentIds);
    return held.length > 0 ? held.some((id) => present.has(id)) : this.journal.latestId() !== undefined;
  }
}
