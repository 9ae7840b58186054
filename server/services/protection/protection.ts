import { existsSync } from 'node:fs';
import { z } from 'zod';
import type { Finding } from '../../../shared/api/checkup.ts';
import type { Workspace } from '../../../shared/api/history.ts';
import type { ProtectionProblem, Protection as ProtectionView } from '../../../shared/api/protection.ts';
import { workspaceIdOf } from '../../domain/ids.ts';
import { isNativePath } from '../../domain/recorded-path.ts';
import type { KnownSession, Turn } from '../../domain/turn.ts';
import { realPathOf } from '../../files/obstacle.ts';
import { isInstalled } from '../../protection/install.ts';
import {
  type Workspace as Protected,
  type Rules,
  readRecord,
  readRules,
  storeOf,
  type WorkspaceState,
} from '../../protection/layout.ts';
import { refusalOf, workspaceAt } from '../../protection/workspaces.ts';
import { adapterFor } from '../../stores/registry.ts';
import { cachedSettingsFile } from '../../stores/support/settings-file.ts';
import type { RunningTurns } from '../history/running-turns.ts';
import type { Indexer } from '../indexing/indexer.ts';
import type { Setting, Settings } from '../settings.ts';
import { hookedAgents, placeHookScript } from './hooks.ts';
import { currentRules, type PlannerParts } from './planner.ts';

const OFFER_DISMISSED: Setting<boolean> = { key: 'protection-offer-dismissed', schema: z.boolean(), fallback: false };

/** A turn's prompt is logged at most this long after its hook has ended. */
const HOOK_SLACK_MS = 15_000;
/** A turn that has had no end for longer than this gains little from a snapshot of the present. */
const WORTH_A_LOOK_MS = 24 * 3_600_000;

const WORDS: Record<ProtectionProblem['code'], (problem: ProtectionProblem) => [message: string, advice: string]> = {
  failed: ({ path, detail }) => [`${path} could not be recorded. ${detail}`, 'The next turn tries again.'],
  missed: ({ path, detail, consent }) => [
    `${detail} has worked in ${path} without running the hook.`,
    consent?.en ?? 'Restart the agent. If Node has moved, run "rewindow protect" there again.',
  ],
  'no-hook': ({ path, detail }) => [`${detail} has no hook in ${path}.`, 'Run "rewindow protect" again.'],
};

interface ProtectionParts extends PlannerParts {
  indexer: Indexer;
  running: RunningTurns;
  settings: Settings;
}

const isOn = ({ all, workspaces }: Rules): boolean => all !== undefined || workspaces.length > 0;
const isFolderHere = (path: string | null): path is string => path !== null && isNativePath(path) && existsSync(path);
const coverOf = (rules: Rules, path: string | null): Protected | undefined =>
  isOn(rules) && isFolderHere(path) ? workspaceAt(rules, realPathOf(path)) : undefined;

/** Which workspaces are protected, and whether their turns really get recorded. */
export class Protection {
  constructor(private readonly parts: ProtectionParts) {}

  /** Those that sessions ran in, and those that are protected and have had none yet. */
  workspaces(): Workspace[] {
    const rules = currentRules(this.parts);
    const used = this.parts.history.sessions.workspaces();
    const covers = new Map(used.map(({ path }) => [path, coverOf(rules, path)]));
    const inUse = new Set([...covers].flatMap(([path, cover]) => (cover ? realPathOf(path) : path)));
    const unused = rules.workspaces.filter(({ path }) => !inUse.has(path));
    for (const workspace of unused) covers.set(workspace.path, workspace);
    const empty = unused.map(({ path, sinceMs }) => ({
      id: workspaceIdOf(path),
      path,
      sessionCount: 0,
      updatedAtMs: sinceMs,
    }));
    return [...used, ...empty].map((workspace) => {
      const cover = covers.get(workspace.path);
      return {
        ...workspace,
        protected: cover !== undefined,
        protectedAs: cover?.path ?? null,
        canBeProtected: isFolderHere(workspace.path) && !refusalOf(rules, realPathOf(workspace.path)),
        recordedAtMs: (cover && this.stateOf(cover)?.last?.atMs) ?? null,
      };
    });
  }

  view(): ProtectionView {
    const rules = readRules(this.parts.protectedDir);
    const offerDismissed = this.parts.settings.get(OFFER_DISMISSED);
    return { all: rules.all !== undefined, offerDismissed, problems: isOn(rules) ? this.problems(rules) : [] };
  }

  dismissOffer(dismissed: boolean): void {
    this.parts.settings.set(OFFER_DISMISSED, dismissed);
  }

  findings(): Finding[] {
    const area = 'protection';
    const { problems } = this.view();
    if (problems.length === 0) {
      const count = new Set(this.workspaces().flatMap(({ protectedAs }) => protectedAs ?? [])).size;
      return [{ area, level: 'ok', message: `Protected workspaces: ${count}.` }];
    }
    return problems.map((problem) => {
      const [message, advice] = WORDS[problem.code](problem);
      return { area, level: 'error', message, advice };
    });
  }

  /** Keeps the hooks' copy of the script as new as Rewindow itself. */
  async renewHook(): Promise<void> {
    if (isOn(readRules(this.parts.protectedDir))) placeHookScript(this.parts.protectedDir);
  }

  /** Records the end of turns that were cut short, or whose tasks may have written since. True if it tried. */
  async catchUp(only?: KnownSession): Promise<boolean> {
    const { history, running, pool, protectedDir, indexer, now } = this.parts;
    const isDue = ({ span, isSnapshotted }: Turn): boolean =>
      span !== undefined &&
      (!isSnapshotted ||
        span.lateHook?.snapshots.length === 0 ||
        (only !== undefined && span.outlivedUntil !== undefined));
    const storeIds: string[] = [];
    for (const session of only ? [only] : history.sessions.activeSince(now() - WORTH_A_LOOK_MS)) {
      const turn = session.isKept ? history.turns.lastOf(session) : undefined;
      if (!turn?.span || !isDue(turn) || (await running.isInMidTurn(session))) continue;
      await pool.tasks('protection').look(protectedDir, session.source, session.nativeId, turn.span);
      storeIds.push(session.storeId);
    }
    if (storeIds.length > 0) await indexer.refresh(storeIds);
    return storeIds.length > 0;
  }

  private stateOf({ path }: Protected): WorkspaceState | undefined {
    return readRecord(storeOf(this.parts.protectedDir, path).stateFile);
  }

  private problems(rules: Rules): ProtectionProblem[] {
    const { protectedDir, roots, history } = this.parts;
    const problems = new Map<string, ProtectionProblem>();
    for (const agent of hookedAgents(protectedDir, roots.machines)) {
      const { file: path, label: detail } = agent;
      if (agent.isPresent && !isInstalled(cachedSettingsFile(path), agent))
        problems.set(path, { code: 'no-hook', path, detail });
    }
    for (const { path, protectedAs } of this.workspaces()) {
      const cover = protectedAs === null ? undefined : coverOf(rules, path);
      if (!cover) continue;
      const { last, failure } = this.stateOf(cover) ?? {};
      const sinceMs = Math.max(cover.sinceMs, last?.atMs ?? 0) + HOOK_SLACK_MS;
      // A hook that cannot start, or cannot write, leaves no word of its own.
      const missed = history.sessions.activeSince(sinceMs).find((session) => {
        const turn =
          session.workspace === path && adapterFor(session.source).hooks ? history.turns.lastOf(session) : undefined;
        return turn && !turn.span && turn.startedAtMs > sinceMs && turn.commands.length + turn.namedPaths.length > 0;
      });
      if (failure) problems.set(cover.path, { code: 'failed', path: cover.path, detail: failure.message });
      else if (missed) {
        const { info, hooks } = adapterFor(missed.source);
        problems.set(cover.path, { code: 'missed', path: cover.path, detail: info.label, consent: hooks?.consent });
      }
    }
    return [...problems.values()];
  }
}
