import type { ExportNotes, LeftOutReason, SecretsChoice } from './api/export.ts';
import { fileKey } from './file-key.ts';
import type { FileChange, Side } from './model.ts';

export type ExportFormat = 'patch' | 'zip' | 'branch';

export interface ExportChoice extends SecretsChoice {
  format: ExportFormat;
  /** Display paths that lie inside a submodule. */
  inSubmodules?: ReadonlySet<string>;
  /** Those that git ignores and does not track. */
  ignored?: ReadonlySet<string>;
}

// Git refuses these in a patch, and would refuse to check out a commit that had them.
const GIT_FOLDER = /(?:^|[\\/])(?:\.git|git~1)[. ]*(?:[\\/:]|$)/i;

function obstacleTo(file: FileChange, { format, inSubmodules }: ExportChoice): LeftOutReason | undefined {
  if (file.displayPath === file.path) return 'outside-workspace';
  if (GIT_FOLDER.test(file.displayPath)) return 'git-folder';
  if (inSubmodules?.has(file.displayPath)) return 'submodule';
  const [before, after] = [file.before, file.after].map((side) => (side.state === 'unknown' ? side.reason : undefined));
  // A patch needs both sides and a commit needs the later one. A zip takes whichever there is.
  if (format === 'patch') return after ?? before;
  if (format === 'branch') return after;
  return file.before.state === 'present' || file.after.state === 'present' ? undefined : (after ?? before);
}

const distinct = <Note>(notes: Note[]): Note[] => [
  ...new Map(notes.map((note) => [JSON.stringify(note), note])).values(),
];

/** Decides what goes into an export. The dialog previews with the same rule that the server applies. */
export function selectForExport(files: readonly FileChange[], choice: ExportChoice) {
  const kept = new Set(choice.keep?.split(','));
  const included: FileChange[] = [];
  const { leftOut, inferred, secrets }: Omit<ExportNotes, 'fileCount'> = { leftOut: [], inferred: [], secrets: [] };
  const noteDoubt = (path: string, side: Side): void => {
    if (side.state !== 'unknown' && side.reason) inferred.push({ path, reason: side.reason });
    if (side.state === 'unknown' && choice.format === 'zip') leftOut.push({ path, reason: side.reason });
  };
  for (const file of files) {
    const path = file.displayPath;
    let reason = obstacleTo(file, choice);
    if (!reason && (file.sensitive || choice.ignored?.has(path))) {
      const key = fileKey(file.path);
      secrets.push({ path, key });
      if (choice.omitSecrets && !kept.has(key)) reason = file.sensitive ? 'secret' : 'ignored';
    }
    if (reason) {
      leftOut.push({ path, reason });
      continue;
    }
    included.push(file);
    for (const name of ['before', 'after'] as const) {
      noteDoubt(choice.format === 'zip' ? `${name}/${path}` : path, file[name]);
    }
  }
  const notes: ExportNotes = {
    fileCount: new Set(included.map((file) => file.path)).size,
    leftOut: distinct(leftOut),
    inferred: distinct(inferred),
    secrets: distinct(secrets),
  };
  return { included, notes };
}
