import type { LocalText } from '../../../shared/model.ts';

/** What sets OpenCode and the agents that are built on it apart. */
export interface Profile {
  /** The source, the command, the data folder and the database all go by it. */
  name: string;
  label: string;
  databaseNames: RegExp;
  databaseVariable: string;
  /** The newest major version whose format is known. */
  newestMajor: number;
  /** It is known to use the tables of OpenCode 2. */
  hasV2?: boolean;
  /** The diffs in its conversations have unlimited context. */
  storesWholeFiles?: boolean;
  /** No snapshot store may go while it runs. */
  holdsStoresOpen?: boolean;
  /** Tools that it ships besides OpenCode's, and that leave no effect. */
  ownTools?: string[];
  /** Why a session's snapshots stay while it exists. */
  whySnapshotsStay: LocalText;
}
