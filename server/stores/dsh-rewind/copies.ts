import { createHash } from 'node:crypto';
import { basename, join, win32 } from 'node:path';
import { LRUCache } from 'lru-cache';
import { z } from 'zod';
import type { Problem } from '../../../shared/model.ts';
import { relativeInside, resolveRecorded, rulesOf } from '../../domain/recorded-path.ts';
import { configuredFolder, PLUGIN_DATA } from '../dsh/home.ts';
import { staysInside, unknown } from '../dsh/sides.ts';
import { cachedByStamp, filesBelow, isPlainPath } from '../dsh/store-files.ts';
import type { RecordedSide, Store } from '../store.ts';
import { listFolder, readJson, statFile } from '../support/disk.ts';
import { stampOf } from '../support/file-stamps.ts';
import { storedCopy } from '../support/sides.ts';
import { isLoss, type Loss, type Snapshot, type SnapshotRef } from './provider.ts';
import type { RewindRecord } from './records.ts';

export const MANIFEST = 'manifest.json';
export const DEFAULT_EXCLUDES =
  'node_modules .git .dsh dist build Library Temp Logs obj bin .vs .idea UserSettings'.split(' ');

type CopyRef = SnapshotRef & { provider: 'copy' };

const Manifest = z.object({
  id: z.string(),
  files: z.array(
    z.object({
      rel: z.string(),
      size: z.number(),
      mtimeMs: z.number(),
      mode: z.number().optional(),
      hash: z.string().optional(),
    }),
  ),
});
type CopiedFile = z.infer<typeof Manifest>['files'][number];

const readManifest = cachedByStamp((file) => readJson(file, Manifest));
const sha256 = (content: string | Uint8Array) => createHash('sha256').update(content).digest('hex');

export function workspaceKey(cwd: string): string {
  return sha256(rulesOf(cwd) === win32 ? cwd.toLowerCase() : cwd).slice(0, 16);
}

export function copiesRoot(store: Store, record?: RewindRecord): string {
  return configuredFolder(store, record?.config?.snapshotDir?.trim() || PLUGIN_DATA.rewindCopies);
}

export function copyFolder(store: Store, record: RewindRecord): string {
  return join(copiesRoot(store, record), workspaceKey(record.cwd), record.ref);
}

/** Errs towards yes, which only ever turns "absent" into "unknown". */
export function isExcluded(relative: string, excludes = DEFAULT_EXCLUDES): boolean {
  const names = relative.split('/');
  return excludes.some((glob) => {
    const pieces = glob.split(/\[.*\]|\{.*\}|[*?/]/).filter(Boolean);
    return pieces[0] === glob ? names.includes(glob) : pieces.every((piece) => relative.includes(piece));
  });
}

/**
 * The files of a copy, by relative path. In a project with a `manifest.json` of its own, the hard links leave earlier
 * copies with a later one's manifest, so the folder itself has to say.
 */
export function copiedFiles({ folder, cwd }: Pick<CopyRef, 'folder' | 'cwd'>): Map<string, Partial<CopiedFile>> | Loss {
  const manifest = readManifest(join(folder, MANIFEST));
  if (manifest.state === 'ok' && manifest.value.id === basename(folder)) {
    const files = manifest.value.files.map((file) => [file.rel.replaceAll(rulesOf(cwd).sep, '/'), file] as const);
    if (files.every(([rel]) => isPlainPath(rel, cwd))) return new Map(files);
    const detail = 'It names a file outside its folder.';
    return { reason: 'damaged', problem: { code: 'unsafe-name', file: join(folder, MANIFEST), detail } };
  }
  if (manifest.state === 'failed') return { reason: 'damaged', problem: manifest.problem };
  if (manifest.state === 'missing') {
    const detail = `${listFolder(folder).state === 'missing' ? 'The copy' : 'The manifest of the copy'} that a record names is gone.`;
    return { reason: 'backup-missing', problem: { code: 'missing-content', file: folder, detail } };
  }
  const problems: Problem[] = [];
  const files = filesBelow(folder, problems, (path) => path === MANIFEST);
  return problems[0] ? { reason: 'unreadable', problem: problems[0] } : new Map(files.map((rel) => [rel, {}]));
}

function isSameFile(a: string, b: string): boolean {
  const [first, second] = [statFile(a), statFile(b)];
  if (first.state !== 'ok' || second.state !== 'ok') return false;
  const { ino, size, mtimeMs } = first.value;
  return ino === second.value.ino && size === second.value.size && mtimeMs === second.value.mtimeMs;
}

// A running session is scanned again after each step, and a manifest can list a whole project.
const compared = new LRUCache<string, string[]>({ maxSize: 500_000, sizeCalculation: (paths) => paths.length + 1 });

function compare(earlier: CopyRef | null, later: CopyRef): string[] | Loss {
  const [before, after] = [earlier ? copiedFiles(earlier) : new Map(), copiedFiles(later)];
  if (isLoss(before)) return before;
  if (isLoss(after)) return after;
  return [...new Set([...before.keys(), ...after.keys()])]
    .filter((rel) => {
      const [was, is] = [before.get(rel), after.get(rel)];
      if (!earlier || !was || !is) return rel !== MANIFEST;
      if (was.rel && is.rel) return (['size', 'mtimeMs', 'mode', 'hash'] as const).some((key) => was[key] !== is[key]);
      return !isSameFile(join(earlier.folder, rel), join(later.folder, rel));
    })
    .map((rel) => resolveRecorded(later.cwd, rel));
}

function readCopy({ folder }: CopyRef, relative: string, listed: Partial<CopiedFile>): RecordedSide {
  const file = join(folder, relative);
  const side = staysInside(folder, file) ? storedCopy(file) : unknown('not-a-file');
  if (side.state === 'unknown') return side;
  if (side.state === 'absent') {
    return unknown('backup-missing', {
      code: 'missing-content',
      file,
      detail: 'The manifest lists this copy, which is gone.',
    });
  }
  if ((listed.size ?? side.bytes.length) !== side.bytes.length || (listed.hash && listed.hash !== sha256(side.bytes))) {
    return unknown('damaged', {
      code: 'damaged-content',
      file,
      detail: 'The copy is not what its manifest describes.',
    });
  }
  return { ...side, mode: listed.mode === undefined ? side.mode : listed.mode & 0o777 };
}

export function openCopy(ref: CopyRef): Snapshot {
  let files: ReturnType<typeof copiedFiles> | undefined;
  return {
    skips: (relative) => relative === MANIFEST || isExcluded(relative, ref.excludes),

    async differences(earlier) {
      if (earlier?.provider === 'git') return { reason: 'not-recorded' };
      const folders = [earlier?.folder ?? [], ref.folder].flat();
      const key = [folders, stampOf(...folders.map((folder) => join(folder, MANIFEST)))].join();
      const paths = compared.get(key) ?? compare(earlier, ref);
      if (!isLoss(paths)) compared.set(key, paths);
      return paths;
    },

    async side(path) {
      const relative = relativeInside(ref.cwd, path);
      if (!relative) return unknown('not-recorded');
      if (relative === MANIFEST) return unknown('overwritten');
      files ??= copiedFiles(ref);
      if (isLoss(files)) return unknown(files.reason);
      const listed = files.get(relative);
      if (listed) return readCopy(ref, relative, listed);
      return isExcluded(relative, ref.excludes) ? unknown('not-recorded') : { state: 'absent' };
    },
  };
}
