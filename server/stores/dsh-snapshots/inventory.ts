import { basename, join } from 'node:path';
import { z } from 'zod';
import type { Problem } from '../../../shared/model.ts';
import { entriesOf, isSha1 } from '../dsh/store-files.ts';
import type { RewrittenFile } from '../parts.ts';
import { readJson } from '../support/disk.ts';
import { parseJson } from '../support/json-fields.ts';
import { isTemporaryName, type Layout, MANIFEST_NAME } from './layout.ts';
import { readSnapshotFolder, recordFiles, sessionFolders } from './records.ts';

const UNFINISHED = new Set(['in-progress', 'interrupted', 'partial', 'failed']);

const Manifest = z.looseObject({ sessions: z.array(z.string()) });
const Rollback = z.object({
  sessionId: z.string(),
  snapshotId: z.string().nullish(),
  preRollbackId: z.string().nullish(),
  status: z.string(),
});

/** Lists again the folders that a cleanup took out of the manifest. */
export function mergeManifest({ path, ...texts }: RewrittenFile): string | null {
  const [original, written, current] = [texts.original, texts.written, texts.current].map(
    (text) => Manifest.safeParse(parseJson(text.trim())).data,
  );
  if (basename(path) !== MANIFEST_NAME || !original || !written || !current) return null;
  if (texts.current === texts.written) return texts.original;
  const taken = original.sessions.filter((name) => !written.sessions.includes(name));
  return JSON.stringify({ ...current, sessions: [...new Set([...current.sessions, ...taken])] });
}

export type Inventory = ReturnType<typeof takeInventory>;

/** All that a cleanup must know. With any gap, nothing is known to be unused. */
export function takeInventory(layout: Layout) {
  const gaps: Problem[] = [...layout.problems];
  const temporary: string[] = [];
  const namesIn = (folder: string) => {
    const names = entriesOf(folder, gaps).flatMap((entry) => (entry.isFile() ? entry.name : []));
    temporary.push(...names.filter(isTemporaryName).map((name) => join(folder, name)));
    return names;
  };

  // Objects are listed before the records are read, so that a snapshot taken meanwhile cannot look like a leak.
  const shards = entriesOf(layout.objects, gaps).filter((entry) => entry.isDirectory());
  const objects = new Set(
    shards.flatMap(({ name }) =>
      namesIn(join(layout.objects, name)).filter((hash) => isSha1(hash) && hash.slice(0, 2) === name),
    ),
  );
  const folders = sessionFolders(layout, gaps).map(readSnapshotFolder);
  gaps.push(...folders.flatMap(({ unreadable }) => unreadable));
  for (const folder of [layout.sessions, layout.index, ...folders.map((each) => each.folder)]) namesIn(folder);

  const read = readJson(layout.manifest, Manifest);
  if (read.state === 'failed') gaps.push(read.problem);
  const manifest = read.state === 'ok' ? read.value : undefined;
  const present = new Set(folders.map(({ folder }) => basename(folder)));
  for (const name of manifest?.sessions.filter((listed) => !present.has(listed)) ?? []) {
    const detail = `It lists the folder ${name}, which is not there. Put the folder back, or take its name out of the list.`;
    gaps.push({ code: 'cannot-list', file: layout.manifest, detail });
  }

  const rollbacks = recordFiles(layout.restore, gaps).flatMap((file) => {
    const rollback = basename(file).startsWith('tx-') ? readJson(file, Rollback) : undefined;
    if (rollback?.state === 'failed') gaps.push(rollback.problem);
    return rollback?.state === 'ok' && UNFINISHED.has(rollback.value.status) ? rollback.value : [];
  });
  return { gaps, objects, folders, manifest, rollbacks, temporary };
}
