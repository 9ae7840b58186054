import type { ChangedBy } from '../../../shared/model.ts';
import type { InferredReason } from '../../../shared/reasons.ts';
import type { RowPlace } from './chat.ts';

/** One edit: where its texts are logged, and the snapshot that may have the file as it was just before. */
export interface EditNote {
  row: RowPlace;
  messageId: string;
  index: number;
  atMs: number;
  snapshot?: string;
  /** The snapshot is older than the turn. */
  isStale?: boolean;
}

/** A file that the turn's edit tools wrote. */
export interface EditedFile {
  edits: EditNote[];
  /** A command ran before the first edit, or after the last. The snapshot on its far side may show that it changed nothing. */
  early?: { snapshot?: string };
  late?: { snapshot?: string; isRemoved?: boolean };
  bySubagent?: boolean;
}

/** A file that no edit of the turn names: only snapshots, or a command's own words, point to it. */
export interface UnloggedFile {
  /** A snapshot, or the edit of an earlier turn that is newer than any. */
  before: string | EditNote;
  /** Left out where a command removed the file and no snapshot followed. */
  after?: string;
  /** Left out where the turn took that snapshot itself, after its last command. */
  afterDoubt?: InferredReason;
  changedBy?: ChangedBy;
}

export interface Locator {
  workspace: string;
  files: Record<string, EditedFile | UnloggedFile>;
  /** When and where each of the turn's commands ran. */
  runs?: { fromMs: number; toMs: number; folder?: string }[];
}
