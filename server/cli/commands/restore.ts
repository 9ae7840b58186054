import { resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { listOperations, undoOperation } from '../../../shared/api/plans.ts';
import { ChainAction, type FileChoices, type RestoreRequest } from '../../../shared/api/restore.ts';
import { RewindowError } from '../../../shared/errors.ts';
import { nearMatches } from '../../domain/near-matches.ts';
import type { ApiClient } from '../api-client.ts';
import { checkpointNamed, workspaceAround } from '../names.ts';
import { addFileChoices, applyOrPreview, printRestore } from '../restoring.ts';
import { printJson, printLine } from '../terminal.ts';
import { withApi } from '../with-api.ts';

interface RestoreFlags extends FileChoices, Partial<Record<ChainAction, boolean>> {
  files?: boolean;
  copyTo?: string;
  takeBack?: boolean;
  before?: boolean;
  wholeSession?: boolean;
  allSessions?: boolean;
  yes?: boolean;
  json?: boolean;
}

const ACTIONS = {
  rewind: 'take back this turn and every later one',
  revert: 'take back every later turn; this one stays',
  undo: 'take back this turn alone',
  redo: "make an undone turn's changes again",
  keep: 'accept this turn and those before it',
  files: 'restore files as this turn left them',
  'copy-to <folder>': 'save files as this turn left them in another folder',
};

const HEADINGS: Record<RestoreRequest['kind'], string> = {
  keep: 'Keep',
  undo: 'Undo',
  redo: 'Redo',
  revert: 'Revert to the end of',
  rewind: 'Rewind to before',
  'restore-files': 'Restore files from',
  'save-copy': 'Save a copy from',
};

const refuse = (message: string): RewindowError => new RewindowError('bad_request', message);

function requestOf(checkpointId: string, named: string[], flags: RestoreFlags): RestoreRequest {
  const { overwrite, merge, skip, outside, copyTo, wholeSession, bestEffort } = flags;
  const common = { checkpointId, overwrite, merge, skip, outside, bestEffort };
  const kind = ChainAction.options.find((action) => flags[action]);
  if (wholeSession && copyTo === undefined) throw refuse('--whole-session goes with --copy-to.');
  if (flags.allSessions && kind !== 'rewind' && kind !== 'revert')
    throw refuse('--all-sessions goes with --rewind or --revert.');
  if (kind && (named.length > 0 || flags.before)) {
    throw refuse(`Paths and --before go with --files or --copy-to. To leave a file out of --${kind}, use --skip.`);
  }
  if (kind) return { kind, ...common };
  const version = { ...common, side: flags.before ? 'before' : 'after', paths: named[0] ? named : undefined } as const;
  if (copyTo !== undefined) {
    return { kind: 'save-copy', ...version, folder: copyTo.startsWith('~') ? copyTo : resolve(copyTo), wholeSession };
  }
  if (flags.files || named.length > 0) return { kind: 'restore-files', ...version };
  throw refuse('Say what to do: --rewind, --revert, --undo, --redo, --keep, --files or --copy-to.');
}

async function restore(api: ApiClient, typed: RestoreRequest, flags: RestoreFlags): Promise<void> {
  const checkpointId = await checkpointNamed(api, typed.checkpointId);
  const request = {
    ...typed,
    checkpointId,
    ...(flags.allSessions && { workspaceId: (await workspaceAround(api)).id }),
  };
  return applyOrPreview(api, request, flags, ({ restore: preview }) => {
    if (!preview) return;
    const { turn, rewindHint, canContinue } = preview;
    printLine(`${HEADINGS[request.kind]} turn ${turn.number} of "${turn.sessionTitle}": ${turn.prompt.slice(0, 100)}`);
    printRestore(preview, request.kind === 'redo');
    if (request.kind === 'keep' || request.kind === 'save-copy') return;
    printLine();
    printLine(
      `The conversation stays where it is. ${canContinue ? '"rewindow continue" takes it back too.' : rewindHint.en}`,
    );
  });
}

async function operationNamed(api: ApiClient, name: string): Promise<string> {
  const ids = (await api.all(listOperations)).flatMap(({ id, automatic }) => (name === 'last' && automatic ? [] : id));
  const [only, other] = name === 'last' ? ids.slice(0, 1) : ids.filter((id) => name.length >= 4 && id.startsWith(name));
  if (only && !other) return only;
  throw new RewindowError('not_found', `No one operation has the id "${name}".${nearMatches(name, ids)}`);
}

async function takeBack(api: ApiClient, name: string, { json }: RestoreFlags): Promise<void> {
  const id = await operationNamed(api, name);
  const outcome = await api.call(undoOperation, { params: { id } });
  if (json) printJson(outcome);
  else printLine(`Taken back. To reverse that: rewindow restore --take-back ${outcome.operationId}`);
}

export function restoreCommand(program: Command): void {
  const command = program
    .command('restore')
    .description('preview a restore, and apply it with --yes')
    .argument('<id>', 'a checkpoint from "rewindow log", or "last"')
    .argument('[paths...]', 'for --files or --copy-to: only these, relative to the workspace');
  const actions = Object.entries(ACTIONS).map(([flag, description]) => new Option(`--${flag}`, description));
  actions.push(new Option('--take-back', 'reverse the operation with this id, at once'));
  for (const action of actions) {
    command.addOption(
      action.conflicts(actions.filter((other) => other !== action).map((other) => other.attributeName())),
    );
  }
  command
    .option('--all-sessions', 'for --rewind or --revert: also the later turns of other sessions in this workspace')
    .option('--before', 'for --files or --copy-to: as the turn found them')
    .option('--whole-session', 'for --copy-to: with the files of earlier turns');
  addFileChoices(command).action((id: string, paths: string[], flags: RestoreFlags) => {
    if (flags.takeBack) return withApi(command, (api) => takeBack(api, id, flags));
    const request = requestOf(id, paths, flags);
    return withApi(command, (api) => restore(api, request, flags));
  });
}
