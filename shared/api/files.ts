import { z } from 'zod';
import { Id, LineCounts, Side } from '../model.ts';
import { Point, WORKSPACE_POINT } from './compare.ts';
import { type Endpoint, IdParams, PageQuery, pageOf } from './endpoint.ts';
import { ListedCheckpoint } from './history.ts';
import { MarkedText, Words } from './search.ts';
import { PathText } from './workspace.ts';

export const ListedFile = z.object({
  /** The path's `fileKey`. */
  id: Id,
  path: z.string(),
  workspace: z.string().nullable(),
  /** The path from the workspace. */
  name: MarkedText,
  /** When the newest turn that names it began. */
  atMs: z.number(),
  /** Known to be no longer on disk. */
  deleted: z.boolean(),
});
export type ListedFile = z.infer<typeof ListedFile>;

export const FileQuery = PageQuery.extend({ q: Words.default('') });
export type FileQuery = z.infer<typeof FileQuery>;

export const listFiles = {
  method: 'GET',
  path: '/files',
  summary: 'Files that any turn names, deleted ones too: matches in the name first, then the most recent',
  query: FileQuery,
  response: pageOf(ListedFile),
} satisfies Endpoint;

/** One moment at which a file came to have some content. */
export const Appearance = z.object({
  point: Point,
  /**
   * `original`: as the first turn found it. `turn`: as a turn left it. `outside`: changed between turns, or since the
   * last. `found`: seen after a turn whose result is unknown, so that either may have made it.
   */
  origin: z.enum(['original', 'turn', 'outside', 'found']),
  /** The turn that left it so or found it so. Null for the workspace now. */
  turn: z
    .object({
      id: Id,
      sessionId: Id,
      number: z.number(),
      prompt: z.string(),
      title: z.string(),
      source: z.string(),
    })
    .nullable(),
  atMs: z.number(),
});
export type Appearance = z.infer<typeof Appearance>;

export const FileVersion = Appearance.extend({
  side: Side,
  /** The point of the version that this one replaced. */
  previous: Point.nullable(),
  /** Against that version, where a turn made this one. */
  lines: LineCounts.nullable(),
  /** Later moments at which the file went back to this content. */
  returns: z.array(Appearance),
  /** The workspace has this version now. */
  current: z.boolean(),
});
export type FileVersion = z.infer<typeof FileVersion>;

export const FileHistory = z.object({
  path: z.string(),
  displayPath: z.string(),
  workspace: z.string().nullable(),
  sensitive: z.boolean(),
  onDisk: Side,
  /** One for each distinct content and each deletion, newest first. */
  versions: z.array(FileVersion),
  /** False where older turns were left unread. */
  isWhole: z.boolean(),
});
export type FileHistory = z.infer<typeof FileHistory>;

export const getFileHistory = {
  method: 'GET',
  path: '/files/:id',
  summary: "One file's versions across sessions and agents",
  params: IdParams,
  /** `newest` reads only that many turns, for a quick first answer. */
  query: z.object({ newest: z.coerce.number().int().min(1).optional() }),
  response: FileHistory,
} satisfies Endpoint;

export const Blame = z.object({
  /** The version that the lines are of. */
  side: Side,
  /** One entry a line. Null where no turn wrote it. `unsure` where the record has a gap or a guess at that point. */
  lines: z.array(z.object({ checkpointId: Id.nullable(), unsure: z.literal(true).optional() })),
  /** Those that the lines name. */
  turns: z.array(ListedCheckpoint),
});
export type Blame = z.infer<typeof Blame>;

export const getBlame = {
  method: 'GET',
  path: '/blame',
  summary: 'The turn that wrote each line of a file, as it is now or at a point',
  query: z.object({ path: PathText, at: Point.default(WORKSPACE_POINT) }),
  response: Blame,
} satisfies Endpoint;
