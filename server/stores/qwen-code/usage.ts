import { join, relative, sep } from 'node:path';
import type { UsageCategory } from '../../../shared/model.ts';
import type { FileBackups, UsagePart } from '../parts.ts';
import { Survey } from '../support/survey.ts';
import { BACKUP_NAME, type Place, SESSION_ID } from './layout.ts';
import { transcripts } from './transcript.ts';

function categoryOf([top, , kind = '']: string[], file: string): UsageCategory | undefined {
  if (top === 'file-history') return 'checkpoints';
  if (top === 'debug') return 'logs';
  if (top === 'tmp' || file.endsWith('.runtime.json')) return 'temporary';
  return top === 'projects' && ['chats', 'subagents'].includes(kind) ? 'transcripts' : undefined;
}

export const usage: UsagePart<Place> = {
  classify: async ({ root }) => ({
    claim(file) {
      const names = relative(root, file).split(sep);
      const category = categoryOf(names, file);
      return category && { category, owners: names.flatMap((name) => SESSION_ID.exec(name)?.[0] ?? []).slice(0, 1) };
    },
  }),

  async backupsByFile(_store, { entry: { place } }) {
    const snapshots = place.transcript ? transcripts.read(place.transcript).sink.snapshots.byTime.values() : [];
    const paths = new Map<string | null, string>();
    for (const { entries } of snapshots) for (const [path, { name }] of entries) paths.set(name, path);
    const groups = new Map<string, FileBackups>();
    for (const { name } of new Survey().entries(place.backups).filter((entry) => BACKUP_NAME.test(entry.name))) {
      const path = paths.get(name) ?? null;
      const key = path ?? name.replace(/@.*/, '');
      const group = groups.get(key) ?? { path, storeFiles: [], plainCopies: true };
      group.storeFiles.push(join(place.backups, name));
      groups.set(key, group);
    }
    return [...groups.values()];
  },
};
