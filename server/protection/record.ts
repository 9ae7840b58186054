import { join, relative, resolve, sep } from 'node:path';
import { causeOf } from '../domain/system-error.ts';
import { realPathOf } from '../files/obstacle.ts';
import { capture } from './capture.ts';
import type { CaptureJob } from './files.ts';
import { keepLog } from './kept-log.ts';
import {
  aboutFile,
  type Capture,
  type KeptSession,
  keptFolder,
  nameOf,
  type Rules,
  readRecord,
  type Snapshot,
  storeOf,
  type Workspace,
  type WorkspaceState,
  writeRecord,
} from './layout.ts';
import { type Occasion, placeOf } from './occasion.ts';
import { withLock } from './private-git.ts';

interface Terms {
  deadlineMs: number;
  /** No snapshot is kept if the workspace is still this. */
  unlessTree?: string;
  now?(): number;
}

/** Captures under the lock, hands the result to `use`, and notes how that went for the dashboard. */
export async function withCapture(
  job: CaptureJob,
  use: (taken: Capture) => void = () => {},
  first = async () => {},
): Promise<void> {
  const { store, workspace, deadlineMs } = job;
  const stateNow = (): WorkspaceState => readRecord(store.stateFile) ?? { path: workspace.path };
  try {
    await withLock(store, deadlineMs, async () => {
      const [kept] = await Promise.allSettled([first()]);
      const taken = await capture(job, stateNow());
      use(taken.capture);
      writeRecord(store.stateFile, taken.state);
      if (kept.status === 'rejected') throw kept.reason;
    });
  } catch (error) {
    writeRecord(store.stateFile, { ...stateNow(), failure: { atMs: Date.now(), message: causeOf(error) } });
    throw error;
  }
}

/** The workspace by the name under which the agent reached it, which may lead through a link. */
function spelledBy(cwd: string, { path }: Workspace): string {
  const below = relative(path, realPathOf(cwd)).split(sep).filter(Boolean);
  const spelled = resolve(cwd, ...below.map(() => '..'));
  return realPathOf(spelled) === path ? spelled : path;
}

/** Takes one snapshot for a session and keeps its conversation, if it works in a protected workspace. */
export async function record(
  dir: string,
  rules: Rules,
  occasion: Occasion,
  { deadlineMs, unlessTree, now = Date.now }: Terms,
): Promise<void> {
  const { source, sessionId, event, cwd } = occasion;
  const [protocol, place] = [rules.agents[source], placeOf(dir, rules, occasion)];
  const transcript = occasion.transcript || place?.earlier?.transcript;
  if (!protocol || !place || !transcript) return;
  const { workspace, here, earlier } = place;
  const sessionFolder = keptFolder(dir, source, sessionId);
  const isHere = cwd !== undefined && here?.path === workspace.path;
  const kept: KeptSession = {
    root: resolve(transcript, ...Array(protocol.transcriptDepth).fill('..')),
    transcript,
    workspace: workspace.path,
    folder: isHere ? spelledBy(cwd, workspace) : (earlier?.folder ?? workspace.path),
    background: event === 'close' ? [] : (occasion.background ?? earlier?.background ?? []),
  };
  const store = storeOf(dir, workspace.path);
  let { atMs } = occasion;
  const save = (taken: Capture): void => {
    if (taken.tree === unlessTree && Object.keys(taken.written).length === 0) return;
    const { folder, background } = kept;
    const snapshot: Snapshot = { ...taken, calledAtMs: occasion.atMs, doneAtMs: now(), folder, background };
    writeRecord(join(store.snapshots, nameOf({ ...occasion, atMs })), {
      ...snapshot,
      ...(cwd && !isHere && { hasLeft: true }),
    });
  };
  await withCapture({ rules, workspace, store, deadlineMs, now }, save, async () => {
    atMs = now();
    writeRecord(aboutFile(sessionFolder), kept);
    await keepLog(sessionFolder, sessionId, kept, protocol);
  });
}
