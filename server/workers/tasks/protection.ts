import { type StoredTurn, scannedTurnOf } from '../../db/turn-row.ts';
import { mapPath } from '../../domain/recorded-path.ts';
import type { Sighting } from '../../domain/sighting.ts';
import { causeOf } from '../../domain/system-error.ts';
import { packIfNew } from '../../protection/collect.ts';
import { Differences } from '../../protection/differences.ts';
import { type Rules, readRules, storeAt, storeOf, type Workspace } from '../../protection/layout.ts';
import { record, withCapture } from '../../protection/record.ts';
import { readSnapshot, timelinesIn } from '../../protection/timeline.ts';
import type { Span, Store } from '../../stores/store.ts';
import { describeChange } from '../describe-change.ts';
import { type Found, takeIfWanted, type Wanted } from './contents.ts';

export { collect, unheldBytes } from '../../protection/collect.ts';
export { previewOf } from '../../protection/preview.ts';

const FIRST_CAPTURE_MS = 30 * 60_000;
const LOOK_MS = 30_000;

const spansAfter = (span: Span): Span[] =>
  span.outlivedUntil
    ? [{ ...span, lateHook: undefined, snapshots: [...span.snapshots.slice(-1), span.outlivedUntil] }]
    : [];

async function sightingOf(differences: Differences, span: Span, listed: string[]): Promise<Sighting> {
  const { first, last, later } = differences.snapshotsOf(span);
  const files: Sighting['files'] = [];
  for await (const { writtenAtMs, ...change } of differences.of(span))
    files.push({ file: describeChange(change, null), writtenAtMs });
  const seen = new Set(files.map(({ file }) => file.path));
  const afterwards: Sighting['afterwards'] = [];
  for (const after of spansAfter(span))
    for await (const change of differences.of(after)) afterwards.push(describeChange(change, null));
  return {
    files,
    afterwards,
    ...(await differences.sort(
      span,
      listed.filter((path) => !seen.has(path)),
    )),
    hasHoles: later.some(({ previousTree }, at) => previousTree !== (later[at - 1] ?? first).tree),
    hadBackground: first.background.length > 0,
    hasLeft: last.hasLeft ?? false,
  };
}

/** `listed` are the files that other sources give for the turn. */
export async function readSpans(
  dir: string,
  turns: { span: Span; listed: string[] }[],
): Promise<(Sighting | { failure: string })[]> {
  const differences = new Differences(dir);
  try {
    const sightings = [];
    for (const { span, listed } of turns) {
      sightings.push(await sightingOf(differences, span, listed).catch((error) => ({ failure: causeOf(error) })));
    }
    return sightings;
  } finally {
    await differences.close();
  }
}

export async function fetchFromSpans(
  dir: string,
  { pathMap }: Pick<Store, 'pathMap'>,
  turns: StoredTurn[],
  wanted: Wanted,
): Promise<Found> {
  const [differences, found]: [Differences, Found] = [new Differences(dir), new Map()];
  const spans = turns.flatMap((turn) => scannedTurnOf(turn).span ?? []);
  async function fetchFrom(span: Span): Promise<void> {
    for await (const { before, after } of differences.of(span, (path) => wanted.paths.has(mapPath(pathMap, path)))) {
      for (const side of [before, after]) if (side.state === 'present') takeIfWanted(side.bytes, wanted, found);
    }
  }
  // Reading the turn reports a snapshot that is damaged, and another source may have the bytes.
  for (const span of [...spans, ...spans.flatMap(spansAfter)]) await fetchFrom(span).catch(() => {});
  await differences.close();
  return found;
}

export async function captureFirst(dir: string, rules: Rules, workspace: Workspace): Promise<void> {
  const store = storeOf(dir, workspace.path);
  await withCapture({ rules, workspace, store, deadlineMs: Date.now() + FIRST_CAPTURE_MS });
  await packIfNew(store);
}

/** A snapshot in the place of the end hook that never ran. A failure is noted with the workspace. */
export async function look(dir: string, source: string, sessionId: string, span: Span): Promise<void> {
  const atMs = Date.now();
  const latest = timelinesIn(dir)
    .find(({ workspaceId }) => workspaceId === span.workspaceId)
    ?.names.at(-1);
  // Where the turn has an end already, another snapshot is worth keeping only if it shows something new.
  const known =
    span.snapshots.length > 1 && latest ? readSnapshot(storeAt(dir, span.workspaceId), latest.name) : undefined;
  await record(
    dir,
    readRules(dir),
    { atMs, event: 'look', source, sessionId },
    { deadlineMs: atMs + LOOK_MS, unlessTree: known?.tree },
  ).catch(() => {});
}
