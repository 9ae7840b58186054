import { type Breakdown, type BreakdownQuery, NO_WORKSPACE, type UsagePart } from '../../../shared/api/storage.ts';
import { RewindowError } from '../../../shared/errors.ts';
import type { UsageCategory } from '../../../shared/model.ts';
import { workspaceIdOf } from '../../domain/ids.ts';
import { displayPathOf } from '../../domain/recorded-path.ts';
import type { Holding } from '../../workers/measuring/folder-usage.ts';
import type { FileUsage } from '../../workers/measuring/session-files.ts';
import { pagedArray } from '../paging.ts';
import type { Entry, Ledger } from './ledger.ts';
import { type Measurement, sumOf } from './meter.ts';
import { type StoredFilesParts, storedFilesOf } from './stored-files.ts';

/** As many as a treemap can label inside one of its blocks. */
const INNER_PARTS = 24;

const NOTHING: Holding = { category: 'other', owners: [], linkedElsewhere: false, sizeBytes: 0, fileCount: 0 };

type Label = Omit<UsagePart, 'sizeBytes' | 'fileCount'>;

interface Branch {
  part: UsagePart;
  children: Map<string, Branch>;
}

/** The way from the agent down to an entry. */
function labelsOf({ agent, holding, holder, workspace }: Entry, idOf: (path: string) => string): Label[] {
  const { category, folder, owners } = holding;
  const inAgent = { agent: agent.id };
  const labels: Label[] = [
    { key: agent.id, kind: 'agent', name: agent.name, source: agent.sources[0], opens: inAgent },
  ];
  const inWorkspace = { ...inAgent, workspace: workspace === null ? NO_WORKSPACE : idOf(workspace) };
  if (workspace !== null || holder) {
    labels.push({ key: inWorkspace.workspace, kind: 'workspace', name: workspace ?? '', opens: inWorkspace });
  }
  if (holder) {
    const { id, title, source } = holder;
    labels.push({ key: id, kind: 'session', name: title, source, opens: { ...inWorkspace, session: id } });
    labels.push({ key: category, kind: 'category', name: '', category });
  } else if (owners.length > 1 || (owners.length > 0 && holding.linkedElsewhere)) {
    labels.push({ key: `shared ${category}`, kind: 'shared', name: '', category });
  } else labels.push({ key: `${category} ${folder}`, kind: 'folder', name: folder ?? '', category });
  return labels;
}

function treeOf(entries: Entry[], category?: UsageCategory): Map<string, Branch> {
  const tree = new Map<string, Branch>();
  const ids = new Map<string, string>();
  const idOf = (path: string) => ids.get(path) ?? (ids.set(path, workspaceIdOf(path)).get(path) as string);
  for (const entry of entries) {
    const { sizeBytes, fileCount } = !category || entry.holding.category === category ? entry.holding : NOTHING;
    let level = tree;
    for (const label of labelsOf(entry, idOf)) {
      const branch = level.get(label.key) ?? { part: { ...label, sizeBytes: 0, fileCount: 0 }, children: new Map() };
      level.set(label.key, branch);
      branch.part.sizeBytes += sizeBytes;
      branch.part.fileCount += fileCount;
      level = branch.children;
    }
  }
  return tree;
}

const leaf = (part: UsagePart): Branch => ({ part, children: new Map() });

const largestFirst = (level: Map<string, Branch>): Branch[] =>
  [...level.values()].filter(({ part }) => part.sizeBytes > 0).sort((a, b) => b.part.sizeBytes - a.part.sizeBytes);

function fileBranch(
  { key, path, versions, plainCopies: viewable }: FileUsage,
  session: UsagePart,
  workspace: string | null,
): Branch {
  const category = 'checkpoints';
  const children = versions.map(({ storeFile, ...facts }): [string, Branch] => [
    storeFile,
    leaf({ ...facts, kind: 'version', name: storeFile, fileCount: 1, category, viewable }),
  ]);
  const part: UsagePart = {
    key,
    kind: 'file',
    name: path === null ? '' : displayPathOf(workspace, path),
    sizeBytes: sumOf(versions, (version) => version.sizeBytes),
    fileCount: versions.length,
    category,
    viewable,
    writtenAtMs: versions.at(-1)?.writtenAtMs,
    opens: { ...session.opens, file: key },
  };
  return { part, children: new Map(children) };
}

/** Puts a session's files in the place of its checkpoint data. What no file accounts for, such as records, stays. */
async function addFiles(parts: StoredFilesParts, session: Branch): Promise<void> {
  const row = parts.history.sessions.get(session.part.key);
  const rest = session.children.get('checkpoints')?.part;
  for (const file of await storedFilesOf(parts, row)) {
    const branch = fileBranch(file, session.part, row.workspace);
    session.children.set(file.key, branch);
    if (!rest) continue;
    rest.sizeBytes -= branch.part.sizeBytes;
    rest.fileCount = Math.max(0, rest.fileCount - branch.part.fileCount);
  }
}

export async function breakdownOf(
  parts: StoredFilesParts,
  { measurement, ledger }: { measurement?: Measurement; ledger: Ledger },
  query: BreakdownQuery,
): Promise<Breakdown> {
  const { agent, workspace, session, file, category } = query;
  const entries = ledger.entries.filter((entry) => !agent || entry.agent.id === agent);
  // A place that has nothing of this category, or nothing of its own, is still a place.
  const account = ledger.accounts.get(session ?? '');
  const owner = measurement?.agents.find(({ summary }) => summary.id === account?.place.agent)?.summary;
  if (account && owner)
    entries.push({ agent: owner, holding: NOTHING, owners: [], holder: account, workspace: account.workspace });
  let level = treeOf(entries, category);
  if (measurement && !category) {
    for (const kind of ['vault', 'trash'] as const) {
      level.set(kind, leaf({ key: kind, kind, name: '', sizeBytes: measurement[`${kind}Bytes`], fileCount: 0 }));
    }
  }
  const trail: UsagePart[] = [];
  for (const key of [agent, workspace, session, file].filter((each) => each !== undefined)) {
    const branch = level.get(key);
    if (!branch?.part.opens) throw new RewindowError('not_found', 'Nothing is stored there. It may have been cleaned.');
    if (key === session && (category ?? 'checkpoints') === 'checkpoints') await addFiles(parts, branch);
    trail.push(branch.part);
    level = branch.children;
  }
  const branches = largestFirst(level);
  const { items, nextCursor } = pagedArray(query, branches);
  return {
    items: items.map(({ part, children }) => {
      const inner = part.kind === 'agent' || part.kind === 'workspace' ? largestFirst(children) : [];
      return { ...part, parts: inner.slice(0, INNER_PARTS).map((branch) => branch.part) };
    }),
    nextCursor,
    trail,
    totalBytes: sumOf(branches, ({ part }) => part.sizeBytes),
  };
}
