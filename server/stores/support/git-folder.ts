import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { DAY_MS } from '../../../shared/expiry.ts';
import type { Problem } from '../../../shared/model.ts';
import { GIT_MISSING_DETAIL } from '../../git/run-git.ts';
import type { RemovalPlan } from '../parts.ts';
import { listFolder } from './disk.ts';
import { lastWriteMs } from './file-stamps.ts';

export function gitMissingProblem(folder: string): Problem {
  const detail = `${GIT_MISSING_DETAIL} Until it is, files come only from the text in the conversations.`;
  return { code: 'git-missing', file: folder, detail };
}

export function isTemporaryPack(file: string): boolean {
  return basename(file).startsWith('tmp_pack_') && basename(dirname(file)) === 'pack';
}

/** Adds the debris of killed git runs to a plan. A pack written to within a day may still be in the making. */
export function planTemporaryPacks(plan: RemovalPlan, gitDir: string, workspace: string, nowMs: number): void {
  const folder = join(gitDir, 'objects', 'pack');
  const listed = listFolder(folder);
  if (listed.state !== 'ok') return;
  const packs = listed.value.filter((entry) => entry.isFile()).map(({ name }) => join(folder, name));
  const stale: string[] = [];
  for (const path of packs.filter(isTemporaryPack)) {
    if (nowMs - lastWriteMs([path]) >= DAY_MS) stale.push(path);
    else plan.kept.push({ sessionId: null, reason: 'recent', path });
  }
  if (stale.length === 0) return;
  plan.groups.push({
    sessionId: null,
    label: { en: `Abandoned temporary packs of ${workspace}`, zh: `${workspace} 的废弃临时包文件` },
    steps: stale.map((path) => ({ type: 'trash', path })),
  });
}

/** Empty for an object that is packed or borrowed, and so has no file of its own here. */
export function looseObjectFiles(gitDir: string, id: string): string[] {
  return [join(gitDir, 'objects', id.slice(0, 2), id.slice(2))].filter((file) => existsSync(file));
}
