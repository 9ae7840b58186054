import { type SpawnOptions, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { ListedCheckpoint } from '../../../shared/api/history.ts';
import { getProject, type Project } from '../../../shared/api/workspace.ts';
import { RewindowError } from '../../../shared/errors.ts';
import type { Verdict } from '../../domain/project/bisect.ts';
import { relativeInside } from '../../domain/recorded-path.ts';
import { gapWords } from '../../domain/restore/words.ts';
import type { ApiClient } from '../api-client.ts';
import { printNotice } from '../terminal.ts';
import type { Scratch } from './scratch.ts';
import { shellLineOf } from './shell-line.ts';

export interface Moment {
  turn: ListedCheckpoint;
  side: 'before' | 'after';
}

interface Setting {
  api: ApiClient;
  scratch: Scratch;
  workspaceId: string;
  /** Where in the workspace the command would run. */
  folder: string;
  command: string[];
  /** Tries a state that is a guess, instead of skipping it. */
  bestEffort?: boolean;
}

const SKIP_CODE = 125;

export const nameOf = ({ id, prompt }: ListedCheckpoint): string => `${id.slice(0, 8)} "${prompt.trim().slice(0, 60)}"`;

function doubtAbout({ doubts, gaps: [gap] }: Project): string | undefined {
  if (doubts.length > 0)
    return `not known for certain: ${doubts.slice(0, 5).join(', ')}${doubts.length > 5 ? ', …' : ''}`;
  return gap && gapWords(gap);
}

/** Runs the user's command on one moment after another, and never twice on the same files. */
export class Trials {
  private readonly verdicts = new Map<string, Verdict>();

  /** Whether a state that was tried was a guess. */
  hasGuessed = false;

  constructor(private readonly setting: Setting) {}

  readonly test = async ({ turn, side }: Moment): Promise<Verdict> => {
    const { api, workspaceId, bestEffort } = this.setting;
    const project = await api.call(getProject, { params: turn, query: { side, workspaceId } });
    const [name, doubt] = [`${side} ${nameOf(turn)}`, doubtAbout(project)];
    const files = project.files
      .map(({ name, side }) => [name, side.state === 'present' && [side.contentId, side.mode]].join())
      .sort();
    if (doubt && !bestEffort) {
      if (!this.verdicts.has(name))
        printNotice(`Skipping the state ${name}, which cannot be rebuilt exactly (${doubt}).`);
      this.verdicts.set(name, 'skip');
      return 'skip';
    }
    if (doubt) this.hasGuessed = true;
    const key = JSON.stringify([project.commit, files]);
    const known = this.verdicts.get(key);
    if (known) return known;
    printNotice(doubt ? `Trying a guess at the state ${name} (${doubt})…` : `Trying the state ${name}…`);
    const verdict = await this.run(project);
    printNotice({ good: 'It passes.', bad: 'It fails.', skip: 'The command skipped it.' }[verdict]);
    this.verdicts.set(key, verdict);
    return verdict;
  };

  private async run(project: Project): Promise<Verdict> {
    const { scratch, folder, command } = this.setting;
    const cwd = join(await scratch.layOut(project), relativeInside(project.top, folder) ?? '');
    mkdirSync(cwd, { recursive: true });
    const [program = '', ...words] = command;
    const line = shellLineOf(command);
    const options: SpawnOptions = { cwd, env: { ...process.env, PWD: cwd }, stdio: ['ignore', 2, 2] };
    const child = line === undefined ? spawn(program, words, options) : spawn(line, { ...options, shell: true });
    const stop = (): boolean => child.kill();
    process.once('exit', stop);
    const [code, signal] = await once(child, 'exit')
      .catch((cause) => {
        throw new RewindowError('cannot_start', `${program} could not be started: ${cause.code}.`, { cause });
      })
      .finally(() => process.off('exit', stop));
    if (signal || code >= 128)
      throw new RewindowError('cannot_start', `The command ended with ${signal ?? code}, which stops a bisect.`);
    return code === 0 ? 'good' : code === SKIP_CODE ? 'skip' : 'bad';
  }
}
