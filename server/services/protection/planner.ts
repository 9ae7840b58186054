import { existsSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import type { FolderPreview, ProtectRequest } from '../../../shared/api/protection.ts';
import { RewindowError } from '../../../shared/errors.ts';
import { isInside, realPathOf } from '../../files/obstacle.ts';
import { usersIgnoresFile } from '../../git/ignores.ts';
import { runGit } from '../../git/run-git.ts';
import { withHooks, withoutHooks } from '../../protection/install.ts';
import { type Rules, readRules, rulesFile, type Workspace } from '../../protection/layout.ts';
import { checkoutOf, refusalOf, workspaceAt } from '../../protection/workspaces.ts';
import type { Rewrite } from '../../stores/parts.ts';
import { readOrRefuse } from '../../stores/support/settings-file.ts';
import type { WorkerPool } from '../../workers/pool.ts';
import type { History } from '../history/history.ts';
import type { StoreRoots } from '../indexing/store-roots.ts';
import type { Draft, Edit, Planner } from '../operations/draft.ts';
import { type HookedAgent, hookedAgents, placeHookScript } from './hooks.ts';

export interface PlannerParts {
  dataDir: string;
  protectedDir: string;
  roots: StoreRoots;
  history: History;
  pool: WorkerPool;
  now(): number;
}

/** The saved rules, with the folders that are never workspaces as they are now. */
export function currentRules({ dataDir, protectedDir, roots }: PlannerParts): Rules {
  const existing = (paths: string[]): string[] => [...new Set(paths.filter(existsSync).map(realPathOf))];
  return {
    ...readRules(protectedDir),
    homes: existing([homedir(), ...roots.machines.map(({ home }) => home)]),
    foreign: existing([dataDir, ...[...roots.all().values()].map(({ root }) => root)]),
  };
}

/** A repository's ignore files apply to a folder in it, unless they leave out the whole folder. */
async function topOf(rules: Rules, path: string): Promise<string> {
  const top = checkoutOf(path);
  if (!top || top === path || refusalOf(rules, top)) return path;
  return (await runGit({ folder: top }, ['check-ignore', '-q', '--', path])).state === 'ok' ? path : top;
}

async function withFolders(
  parts: PlannerParts,
  rules: Rules,
  paths: string[],
  { all, include }: ProtectRequest,
): Promise<Rules> {
  let { workspaces } = rules;
  for (const path of paths) {
    const refusal = statSync(path, { throwIfNoEntry: false })?.isDirectory()
      ? refusalOf(rules, path)
      : 'It is not a folder.';
    if (refusal) throw new RewindowError('bad_request', `${path} cannot be protected. ${refusal}`);
    const known = workspaces.find((each) => isInside(each.path, path));
    const fresh = { path, top: await topOf(rules, path), include: [], sinceMs: parts.now() };
    const workspace: Workspace = { ...(known ?? fresh), ...(include && { include }) };
    workspaces = [...workspaces.filter((each) => !isInside(workspace.path, each.path)), workspace];
  }
  const everything = { include: [], sinceMs: parts.now(), except: [], ...rules.all, ...(include && { include }) };
  return { ...rules, workspaces, all: all ? everything : rules.all };
}

function withoutFolder(rules: Rules, path: string): Rules {
  const workspaces = rules.workspaces.filter((each) => each.path !== path);
  const all =
    rules.all && checkoutOf(path) === path ? { ...rules.all, except: [...rules.all.except, path] } : rules.all;
  const left = { ...rules, workspaces, all };
  if (workspaces.length < rules.workspaces.length) return left;
  if (!workspaceAt(rules, path)) throw new RewindowError('bad_request', `${path} is not protected.`);
  if (!workspaceAt(left, path)) return left;
  throw new RewindowError('bad_request', `${path} is protected as a part of another folder. Name that one.`);
}

const withoutFolders = (rules: Rules, paths: string[], { all }: ProtectRequest): Rules =>
  all ? { ...rules, workspaces: [], all: undefined } : paths.reduce(withoutFolder, rules);

/** Hooks are in the agents' settings for as long as anything is protected. */
function rewritesFor(dir: string, rules: Rules, agents: HookedAgent[]): Rewrite[] {
  const isOn = rules.all !== undefined || rules.workspaces.length > 0;
  const created = new Set(isOn ? rules.created : []);
  const rewrites = agents.flatMap((agent): Rewrite | [] => {
    const file = readOrRefuse(agent.file);
    const text = isOn ? withHooks(file, agent) : withoutHooks(file, agent);
    if (text === file.text) return [];
    if (!existsSync(agent.file)) created.add(agent.file);
    const goes = !isOn && rules.created.includes(agent.file) && /^\s*\{\s*\}\s*$/.test(text);
    return { type: 'rewrite', path: agent.file, text, ...(goes && { removes: true }) };
  });
  const protocols = Object.fromEntries(agents.map(({ source, part }) => [source, part.protocol]));
  const text = `${JSON.stringify({ ...rules, agents: { ...rules.agents, ...protocols }, created: [...created] }, null, 2)}\n`;
  return [
    ...(text === readOrRefuse(rulesFile(dir)).text ? [] : [{ type: 'rewrite', path: rulesFile(dir), text } as const]),
    ...rewrites,
  ];
}

export function protectionPlanner(parts: PlannerParts): Planner<'protect' | 'unprotect'> {
  const { protectedDir: dir, roots, history, pool } = parts;
  const tasks = () => pool.tasks('protection');
  return async (request): Promise<Draft> => {
    const { kind, all, folders = [] } = request;
    if (!all === (folders.length === 0)) throw new RewindowError('bad_request', 'Name either folders or "all".');
    const isProtecting = kind === 'protect';
    const paths = [...new Set(folders.map((folder) => realPathOf(roots.localPath(folder))))];
    const before = { ...currentRules(parts), ignoresFile: await usersIgnoresFile() };
    const rules = isProtecting
      ? await withFolders(parts, before, paths, request)
      : withoutFolders(before, paths, request);
    const known = hookedAgents(dir, roots.machines);
    // On a new machine it is not known yet which agent will be used.
    const isNewMachine = !known.some(({ isPresent }) => isPresent);
    const agents = known.filter(({ isPresent, part }) => isPresent || (isNewMachine && !part.needsFolder));

    const found = all
      ? history.sessions.workspaces().flatMap(({ path }) => (existsSync(path) ? realPathOf(path) : []))
      : paths;
    const covered = isProtecting ? found.flatMap((path) => workspaceAt(rules, path) ?? []) : [];
    const [previews, skipped, ready]: [FolderPreview[], Draft['skipped'] & {}, Workspace[]] = [[], [], []];
    for (const workspace of new Map(covered.map((each) => [each.path, each])).values()) {
      try {
        previews.push(await tasks().previewOf(rules, workspace));
        ready.push(workspace);
      } catch (error) {
        if (!(error instanceof RewindowError)) throw error;
        const message = `${workspace.path} cannot be protected. ${error.message}`;
        if (paths.length === 1) throw new RewindowError(error.code, message);
        skipped.push({ reason: 'unsupported', path: workspace.path, note: { en: message, zh: message } });
      }
    }
    const isRefused = ({ path }: Workspace): boolean =>
      skipped.some((each) => each.path === path) && !workspaceAt(before, path);
    rules.workspaces = rules.workspaces.filter((workspace) => !isRefused(workspace));
    const rewrites = rewritesFor(dir, rules, agents);
    const work: Edit = {
      type: 'edit',
      rewrites,
      async recheck() {
        if (isProtecting) placeHookScript(dir);
        for (const workspace of ready) await tasks().captureFirst(dir, rules, workspace);
        if (JSON.stringify(rewritesFor(dir, rules, agents)) !== JSON.stringify(rewrites))
          throw new RewindowError('plan_stale', "An agent's settings have changed since the preview.");
      },
    };
    const affected = agents
      .filter(({ file }) => isProtecting || rewrites.some(({ path }) => path === file))
      .map(({ label, file, part }) => ({ label, file, consent: isProtecting ? part.consent : undefined }));
    return {
      subject: { protection: { folders: paths, all } },
      work,
      skipped,
      preview: { protection: { folders: previews, agents: affected } },
    };
  };
}
