import { realpathSync, type Stats } from 'node:fs';
import { basename, join, sep } from 'node:path';
import type { UsageCategory } from '../../../shared/model.ts';
import { mapPath, relativeInside } from '../../domain/recorded-path.ts';
import { claimsIn } from '../../protection/usage.ts';
import type { Claim, UsageClassifier } from '../../stores/parts.ts';
import { adapterFor } from '../../stores/registry.ts';
import type { Store } from '../../stores/store.ts';
import { listFolder, statFile } from '../../stores/support/disk.ts';
import { inodeOf, walkFiles } from './walk.ts';

const HOUR_MS = 3_600_000;

/** Files of one category that the same sessions need. */
export interface Holding {
  /** The source that claimed them. */
  source?: string;
  category: UsageCategory;
  /** Native ids. */
  owners: string[];
  /** A hard link outside these sessions' data also keeps them. */
  linkedElsewhere: boolean;
  workspace?: string;
  /** The entry of the agent's folder that they are in, where no session owns them. */
  folder?: string;
  sizeBytes: number;
  fileCount: number;
}

export interface FolderUsage {
  holdings: Holding[];
  /** Bytes by the hour in which they were last written, as milliseconds. */
  bytesByHour: Map<number, number>;
  /** Inodes that have further links outside the folder. */
  outsideLinks: string[];
  unreadableCount: number;
}

export interface FolderRequest {
  root: string;
  stores: Store[];
  /** It is our own folder for protected workspaces. */
  isProtected?: boolean;
  /** Folders that are measured by themselves, should they lie inside this one. */
  skipped: string[];
  /** Inodes that another folder has counted. */
  counted: string[];
}

type Use = Omit<Holding, 'sizeBytes' | 'fileCount'>;

interface Claimant {
  store?: Store;
  classifier: UsageClassifier;
}

class Tally {
  readonly holdings = new Map<string, Holding>();
  readonly bytesByHour = new Map<number, number>();
  /** A repository's files all name the same thousands of sessions, so that list is joined once. */
  private readonly ownerKeys = new WeakMap<string[], number>();
  private readonly ownerLists = new Map<string, number>();

  add(use: Use, { size, mtimeMs }: Pick<Stats, 'size' | 'mtimeMs'>): void {
    const { source, category, owners, linkedElsewhere, workspace, folder } = use;
    const key = [this.keyOf(owners), source, category, linkedElsewhere, workspace, folder].join('\0');
    const holding = this.holdings.get(key);
    if (holding) {
      holding.sizeBytes += size;
      holding.fileCount++;
    } else this.holdings.set(key, { ...use, sizeBytes: size, fileCount: 1 });
    const hour = mtimeMs - (mtimeMs % HOUR_MS);
    this.bytesByHour.set(hour, (this.bytesByHour.get(hour) ?? 0) + size);
  }

  private keyOf(owners: string[]): string | number {
    if (owners.length < 2) return owners.length === 0 ? '' : `=${owners[0]}`;
    const known = this.ownerKeys.get(owners);
    if (known !== undefined) return known;
    const list = owners.toSorted().join('\0');
    const key = this.ownerLists.get(list) ?? this.ownerLists.size;
    this.ownerLists.set(list, key);
    this.ownerKeys.set(owners, key);
    return key;
  }
}

function useOf(claimants: Claimant[], root: string, file: string): Use {
  let claim: Claim | undefined;
  const claimant = claimants.find(({ classifier }) => {
    claim = classifier.claim(file);
    return claim !== undefined;
  });
  const { category = 'other', owners = [], workspace } = claim ?? {};
  return {
    source: claimant?.store?.source,
    category,
    owners,
    linkedElsewhere: false,
    workspace: workspace && mapPath(claimant?.store?.pathMap ?? [], workspace),
    folder: owners.length > 0 ? undefined : topEntryOf(root, file),
  };
}

function topEntryOf(root: string, file: string): string | undefined {
  return file.startsWith(root + sep) ? file.slice(root.length + 1).split(sep, 1)[0] : undefined;
}

/** Users move a large part of a store to another disk and leave a link. Links that no source claims are not ours. */
function movedFolders(claimants: Claimant[], root: string): string[] {
  const listed = listFolder(root);
  const links = listed.state === 'ok' ? listed.value.filter((entry) => entry.isSymbolicLink()) : [];
  return links
    .map(({ name }) => join(root, name))
    .filter((link) => {
      const target = statFile(link);
      if (target.state !== 'ok' || !target.value.isDirectory()) return false;
      const [here, there] = [realpathSync(root), realpathSync(link)];
      if (relativeInside(here, there) !== null || relativeInside(there, here) !== null) return false;
      return claimants.some(({ classifier }) => classifier.claim(join(link, 'any', 'any')));
    });
}

/** Walks an agent's whole folder once, whichever sources share it. */
export async function measureFolder({
  root,
  stores,
  isProtected,
  skipped,
  counted,
}: FolderRequest): Promise<FolderUsage> {
  const claimants: Claimant[] = isProtected ? [{ classifier: { claim: claimsIn(root) } }] : [];
  let unreadableCount = 0;
  for (const store of stores) {
    try {
      const classifier = await adapterFor(store.source).usage?.classify(store);
      if (classifier) claimants.push({ store, classifier });
    } catch {
      // The listing reports the damage. Its files still count, as `other`.
      unreadableCount++;
    }
  }
  const tally = new Tally();
  const countedBefore = new Set(counted);
  const linked = new Map<string, { use: Use; owners: Set<string>; size: number; mtimeMs: number; unseen: number }>();
  const extraFolders = claimants.flatMap(({ classifier }) => classifier.extraFolders ?? []);
  const folders = new Set([root, ...movedFolders(claimants, root), ...extraFolders]);
  const measuredApart = new Set([...skipped, ...folders]);
  // SQLite creates and resizes these whenever a database is opened, so counting them would measure our own reading.
  const sharedMemory = new Set(
    claimants.flatMap(({ classifier }) => classifier.databases ?? []).map((database) => `${database}-shm`),
  );

  for (const folder of folders) {
    unreadableCount += walkFiles(folder, measuredApart, (file, stat) => {
      if (sharedMemory.has(file)) return;
      const use = useOf(claimants, root, file);
      if (use.owners.length === 0) use.folder ??= basename(folder);
      if (stat.nlink < 2) return tally.add(use, stat);
      const inode = inodeOf(file, stat);
      if (countedBefore.has(inode)) return;
      const { size, mtimeMs, nlink } = stat;
      const links = linked.get(inode) ?? { use, owners: new Set(), size, mtimeMs, unseen: nlink };
      linked.set(inode, links);
      links.unseen--;
      for (const owner of use.owners) links.owners.add(owner);
      if (use.owners.length === 0) links.use.linkedElsewhere = true;
    });
  }
  const outsideLinks: string[] = [];
  for (const [inode, links] of linked) {
    const { use, owners, unseen } = links;
    if (unseen > 0) outsideLinks.push(inode);
    tally.add({ ...use, owners: [...owners], linkedElsewhere: use.linkedElsewhere || unseen > 0 }, links);
  }
  return { holdings: [...tally.holdings.values()], bytesByHour: tally.bytesByHour, outsideLinks, unreadableCount };
}
