import { statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Refusal } from '../../../shared/api/restore.ts';
import { RewindowError } from '../../../shared/errors.ts';
import { relativeInside } from '../../domain/recorded-path.ts';
import { refusalWords } from '../../domain/restore/words.ts';
import type { KnownSession } from '../../domain/turn.ts';
import type { MidTurn } from '../../stores/store.ts';
import type { WorkerPool } from '../../workers/pool.ts';
import type { History } from './history.ts';
import { linkTo } from './views.ts';

/** A log that has been silent for longer than this is no evidence of a turn. */
const SILENCE_MS = 10 * 60_000;

type Place = Pick<KnownSession, 'id' | 'workspace'>;

function isWorktree(folder: string): boolean {
  try {
    return statSync(join(folder, '.git')).isFile();
  } catch {
    return false;
  }
}

/** A worktree below a folder is a checkout of its own, although it lies inside. */
function reaches(outer: string, inner: string): boolean {
  const way = relativeInside(outer, inner);
  return way === '' || (way !== null && !isWorktree(inner) && reaches(outer, dirname(inner)));
}

/** Tells whether an agent is in the middle of a turn where files are about to be written. */
export class RunningTurns {
  constructor(
    private readonly history: History,
    private readonly pool: WorkerPool,
    private readonly now: () => number,
  ) {}

  async find(session: Place, paths: string[]): Promise<Refusal | undefined> {
    const { sessions, turns } = this.history;
    const places = session.workspace === null ? paths : [session.workspace, ...paths];
    for (const other of sessions.activeSince(this.now() - SILENCE_MS)) {
      const { workspace } = other;
      const turn = turns.lastOf(other);
      const theirs = [...(workspace === null ? [] : [workspace]), ...(turn?.namedPaths ?? [])];
      const isHere = theirs.some((their) => places.some((our) => reaches(their, our) || reaches(our, their)));
      if (other.id !== session.id && !isHere) continue;
      const evidence = await this.isInMidTurn(other);
      if (evidence) return { code: 'running', turn: turn && linkTo(turn), evidence };
    }
    return undefined;
  }

  /** The evidence, if it is. */
  async isInMidTurn({ store, entry }: KnownSession): Promise<MidTurn | null> {
    return store && entry !== null ? this.pool.tasks('indexing').midTurn(store, JSON.parse(entry), this.now()) : null;
  }

  async refuse(session: Place, paths: string[]): Promise<void> {
    const running = await this.find(session, paths);
    if (running) throw new RewindowError('plan_blocked', refusalWords(running));
  }
}
