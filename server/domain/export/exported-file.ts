import type { ExportNotes, LeftOutReason } from '../../../shared/api/export.ts';
import type { RangeGap } from '../../../shared/api/restore.ts';
import { isSureGap } from '../../../shared/model.ts';

export interface FileBytes {
  bytes: Uint8Array;
  /** Permission bits, where the store has them. */
  mode: number | null;
  /** The bytes are its target. */
  link?: boolean;
}

/** Null is an absent file; undefined a side that is not known. */
export interface ExportedFile {
  /** Relative, with `/`. */
  path: string;
  before: FileBytes | null | undefined;
  after: FileBytes | null | undefined;
}

export const gitModeOf = ({ mode, link }: Omit<FileBytes, 'bytes'>): string =>
  link ? '120000' : (mode ?? 0) & 0o100 ? '100755' : '100644';

/** Git's own quoting, which keeps any name to one line of plain ASCII. */
export function gitQuoted(path: string): string {
  if (/^[!#-[\]-~]+$/.test(path)) return path;
  const escaped = Buffer.from(path)
    .toString('latin1')
    .replace(/[^ !#-[\]-~]/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, '0')}`);
  return `"${escaped}"`;
}

const LEFT_OUT_WORDS: Partial<Record<LeftOutReason, string>> = {
  secret: 'its name suggests a secret',
  ignored: 'git ignores it',
  'outside-workspace': 'outside the workspace',
  'git-folder': "inside git's own folder",
  submodule: 'inside a submodule',
};

/** One line for each file that was left out or inferred, and for each known gap. No name can break out of its line. */
export function noteLines(
  { leftOut, inferred }: Pick<ExportNotes, 'leftOut' | 'inferred'>,
  gaps: RangeGap[] = [],
): string[] {
  const named = (path: string): string => (/[\p{C}\p{Zl}\p{Zp}]/u.test(path) ? gitQuoted(path) : path);
  return [
    ...leftOut.map(
      ({ path, reason }) => `Left out: ${named(path)} (${LEFT_OUT_WORDS[reason] ?? `unknown: ${reason}`})`,
    ),
    ...inferred.map(({ path, reason }) => `Inferred: ${named(path)} (${reason})`),
    // A command can hold a secret, so it stays out of what is passed on.
    ...new Set(
      gaps
        .filter(isSureGap)
        .map(({ turnNumber }) => `Incomplete: not all that turn ${turnNumber} changed was recorded`),
    ),
  ];
}
