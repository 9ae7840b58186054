import { relative, sep } from 'node:path';
import { relativeInside } from '../../domain/recorded-path.ts';
import type { FileBackups, UsageClassifier } from '../parts.ts';
import type { IndexedSession, Store } from '../store.ts';
import { isTemporaryPack, looseObjectFiles } from '../support/git-folder.ts';
import type { Place } from './listing.ts';
import type { Locator } from './locator.ts';
import { listProjects } from './projects.ts';
import type { Cursor } from './scan.ts';
import { Shadow } from './shadow.ts';

export async function classify({ root }: Store): Promise<UsageClassifier> {
  const { projects } = listProjects(root);
  const byName = new Map<string, { owners: string[]; workspace?: string }>();
  const chatOwners = new Map<string, string>();
  for (const { names, sessions, workspace } of projects) {
    for (const name of names)
      byName.set(name, { owners: sessions.map(({ id }) => id), workspace: workspace ?? undefined });
    for (const { id, chats, subagentChats } of sessions)
      for (const { file } of [...chats, ...subagentChats]) chatOwners.set(file, id);
  }
  return {
    claim(file) {
      const [top, name = '', child = ''] = relative(root, file).split(sep);
      const { owners = [], workspace } = byName.get(name) ?? {};
      if (top === 'history' && isTemporaryPack(file)) return { category: 'temporary', owners: [], workspace };
      if (top === 'history' || (top === 'tmp' && child === 'checkpoints'))
        return { category: 'checkpoints', owners, workspace };
      if (top !== 'tmp') return undefined;
      if (child === 'chats') return { category: 'transcripts', owners: [chatOwners.get(file) ?? []].flat(), workspace };
      return ['logs.json', 'logs', 'tool-outputs'].includes(child)
        ? { category: 'logs', owners: [], workspace }
        : undefined;
    },
  };
}

/** Only loose objects belong to one file; a pack mixes them all. */
export async function backupsByFile(
  _store: Store,
  { entry: { place }, scan }: IndexedSession<Place, Cursor, Locator>,
): Promise<FileBackups[]> {
  const shadow = new Shadow(place.gitDir);
  const opened = await shadow.open();
  if (opened.state !== 'ok') return [];
  const backups = new Map<string, Set<string>>();
  try {
    for (const { workspace, files } of scan.turns.map(({ locator }) => locator)) {
      for (const [path, note] of Object.entries(files)) {
        const snapshots = 'edits' in note ? note.edits.map(({ snapshot }) => snapshot) : [note.before, note.after];
        for (const id of snapshots.filter((it) => typeof it === 'string')) {
          const entry = await opened.value.entryAt(id, relativeInside(workspace, path) ?? '');
          if (entry.state !== 'ok' || !entry.value) continue;
          for (const file of looseObjectFiles(opened.value.gitDir, entry.value.id))
            backups.set(path, (backups.get(path) ?? new Set<string>()).add(file));
        }
      }
    }
  } finally {
    await shadow.close();
  }
  return [...backups].map(([path, storeFiles]) => ({ path, storeFiles: [...storeFiles] }));
}
