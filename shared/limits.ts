const MIB = 1024 * 1024;

/** Every limit that a user can meet. `docs/safety.md` says what happens past each. */
export const LIMITS = {
  logLineBytes: 64 * MIB,
  /** One file version, after decompression. */
  contentBytes: 256 * MIB,
  /** Larger text gets a summary and a download instead of a diff. */
  diffBytes: 4 * MIB,
  /** All the file versions in one patch, zip or branch. */
  exportBytes: 256 * MIB,
  /** No merge is offered for a longer file. */
  mergeLines: 20_000,
  /** In a protected workspace: one file, all its files, and what is new in one snapshot. */
  snapshotFileBytes: 32 * MIB,
  snapshotFiles: 250_000,
  snapshotBytes: 2048 * MIB,
  /** In a new folder or a review, the files that are not as a commit has them. */
  uncommittedFiles: 20_000,
  /** No snapshot is taken that could leave less free. */
  spareDiskBytes: 256 * MIB,
  /** The longest that a hook keeps an agent waiting. */
  hookMs: 8000,
  requestBodyBytes: 4 * MIB,
  queryChars: 500,
  /** A pin's name, or a session's local title. */
  nameChars: 200,
  noteChars: 10_000,
  promptChars: 100_000,
  commandChars: 16_000,
  pageSize: 5000,
} as const;
