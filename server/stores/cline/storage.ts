import { join, relative, sep } from 'node:path';
import { DAY_MS } from '../../../shared/expiry.ts';
import type { LocalText } from '../../../shared/model.ts';
import { relativeInside } from '../../domain/recorded-path.ts';
import type { RemovalPlan, RemovalRequest, StoreStep, UsageClassifier } from '../parts.ts';
import type { Store } from '../store.ts';
import { readRange } from '../support/byte-range.ts';
import { lastWriteMs } from '../support/file-stamps.ts';
import { Survey } from '../support/survey.ts';
import { type Found, findSessions, logsIn, mayBeOpen } from './listing.ts';
import { newerVersion, scratchNameOf, sessionsFolderOf } from './manifest.ts';

const SCRATCH = 'checkpoint-scratch';

export const IN_THE_PROJECT: LocalText = {
  en: 'Cline keeps its checkpoints in your project’s own git repository, which Rewindow only reads. To drop them, run: cline history delete --session-id <id>',
  zh: 'Cline 把检查点保存在项目自己的 git 仓库中，Rewindow 对它只读不写。如需删除，请运行：cline history delete --session-id <id>',
};

const NEWER: LocalText = {
  en: 'Cline has written a newer format here than Rewindow knows, so nothing of it is cleaned.',
  zh: 'Cline 在这里写入了 Rewindow 尚不认识的新格式，因此不会清理它的任何数据。',
};

const byScratchName = (found: Found[]) => new Map(found.map((it) => [scratchNameOf(it.manifest.cwd, it.id), it]));

export async function classify(store: Store): Promise<UsageClassifier> {
  const sessions = sessionsFolderOf(store);
  const owners = byScratchName(findSessions(store, new Survey()));
  return {
    extraFolders: relativeInside(store.root, sessions) === null ? [sessions] : [],
    claim(file) {
      const [id] = relativeInside(sessions, file)?.split('/') ?? [];
      if (id) return { category: 'transcripts', owners: [id] };
      const [top, name = ''] = relative(store.root, file).split(sep);
      if (top === SCRATCH) return { category: 'checkpoints', owners: [owners.get(name)?.id ?? []].flat() };
      const isLog = top === 'logs' || (top === 'db' && name.startsWith('hub-events'));
      return isLog ? { category: 'logs', owners: [] } : undefined;
    },
  };
}

/** A conversation gives its version first, so a little of it is enough. */
const isNewerLog = (file: string): boolean =>
  newerVersion(file, Number(/"version":\s*(\d+)/.exec(readRange(file, [0, 64]).toString())?.[1] ?? 1)) !== undefined;

/** Takes only the scratch indexes, which spare git from hashing untracked files again and hold no content. */
export async function planRemoval(store: Store, { unreferenced, nowMs }: RemovalRequest): Promise<RemovalPlan> {
  const plan: RemovalPlan = { groups: [], kept: [] };
  if (!unreferenced) return plan;
  const survey = new Survey();
  const found = findSessions(store, survey);
  const scratch = survey.entries(join(store.root, SCRATCH)).filter((entry) => entry.isDirectory());
  if (scratch.length === 0) return plan;
  const newer = found.find(({ manifest, folder }) => manifest.newer || logsIn(folder, survey).some(isNewerLog));
  if (newer) return { groups: [], kept: [{ sessionId: null, reason: 'unsupported', path: newer.folder, note: NEWER }] };
  const [problem] = survey.problems;
  if (problem) return { groups: [], kept: [{ sessionId: null, reason: 'unreadable', path: problem.file }] };

  const owners = byScratchName(found);
  const steps: StoreStep[] = [];
  for (const { name } of scratch) {
    const path = join(store.root, SCRATCH, name);
    const owner = owners.get(name);
    if (owner && mayBeOpen(owner.manifest)) plan.kept.push({ sessionId: owner.id, reason: 'open', path });
    else if (nowMs - lastWriteMs([path, join(path, 'index')]) < DAY_MS)
      plan.kept.push({ sessionId: null, reason: 'recent', path });
    else steps.push({ type: 'trash', path });
  }
  const label = { en: 'Scratch indexes of Cline sessions that have ended', zh: '已结束的 Cline 会话留下的临时索引' };
  if (steps.length > 0) plan.groups.push({ sessionId: null, label, steps });
  return plan;
}
