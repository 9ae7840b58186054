import { resolve } from 'node:path';
import { type Command, Option } from 'commander';
import { applyPlan, createPlan, type Outcome, type Plan, undoOperation } from '../../../shared/api/plans.ts';
import {
  ChainAction,
  type FileChoices,
  type RestorePreview,
  type RestoreRequest,
} from '../../../shared/api/restore.ts';
import { groupByTopic } from '../../../shared/effects.ts';
import { RewindowError } from '../../../shared/errors.ts';
import { fileWords, gapWords, refusalWords, verdictWords } from '../../domain/restore/words.ts';
import type { ApiClient } from '../api-client.ts';
import { printJson, printLine, printTable } from '../terminal.ts';
import { withApi } from '../with-api.ts';

interface RestoreFlags extends FileChoices, Partial<Record<ChainAction, boolean>> {
  files?: boolean;
  copyTo?: string;
  takeBack?: boolean;
  before?: boolean;
  wholeSession?: boolean;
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

function printFiles({ files }: RestorePreview): void {
  const rows = files.map((file) => {
    const { action, blocked, chosen, after, lines, offers, skipReason } = file;
    const ways = [...(skipReason === 'outside-workspace' ? ['outside'] : offers), ...(blocked ? ['skip'] : [])];
    const isWaiting = blocked || (skipReason !== undefined && skipReason !== 'left-out');
    const notes = [
      action !== 'skip' && lines && `+${lines.added} -${lines.deleted}`,
      action !== 'skip' && after.state !== 'unknown' && after.reason && `a guess (${after.reason})`,
      fileWords(file),
      isWaiting && ways.length > 0 && `use ${ways.map((way) => `--${way}`).join(' or ')}`,
    ];
    const verb = blocked ? 'CONFLICT' : action === 'write' && chosen ? chosen : action;
    return [`  ${verb}`, file.displayPath, notes.filter(Boolean).join('; ')];
  });
  printTable(rows);
}

function printPreview(kind: RestoreRequest['kind'], preview: RestorePreview): void {
  const { turn, folder, nextSteps, turnNumbers, verdict } = preview;
  const effects = preview.effects.filter(({ topic }) => topic !== 'check');
  const section = (heading: string) => [printLine(), printLine(heading)];
  printLine(`${HEADINGS[kind]} turn ${turn.number} of "${turn.sessionTitle}": ${turn.prompt.slice(0, 100)}`);
  if (verdict.fileCount > 0 || !verdict.isWhole) section(verdictWords(preview));
  for (const gap of verdict.gaps) printLine(`  ${gapWords(gap)}`);
  if (preview.files.length > 0) section(folder === null ? 'Files:' : `Files in ${folder}:`);
  printFiles(preview);
  if (turnNumbers.length > 0) section(`Turns whose status changes: ${turnNumbers.join(', ')}`);
  if (preview.onlyPins) section('The store has dropped turns. Files that only unpinned turns changed are not covered.');
  if (effects.length > 0) section(kind === 'redo' ? 'Will not be run again:' : 'Will not be undone:');
  const ordered = groupByTopic(effects).flatMap(([, group]) => group);
  printTable(ordered.map(({ topic, turnNumber, command }) => [`  ${topic}`, `#${turnNumber}`, command.slice(0, 200)]));
  if (nextSteps.length > 0) section('Afterwards you may want to run:');
  for (const command of nextSteps) printLine(`  ${command}`);
  if (kind !== 'keep' && kind !== 'save-copy') section(`The conversation stays where it is. ${preview.rewindHint.en}`);
  for (const refusal of preview.refusals) section(refusalWords(refusal));
  printLine();
}

function endingOf({ blockers, steps }: Plan): string {
  if (blockers.length > 0 && blockers.every(({ code }) => code === 'best-effort')) {
    return 'This would not put everything back as it was, so nothing was changed. Add --best-effort to go ahead.';
  }
  if (blockers.length > 0) return 'This restore is blocked, as shown above. Nothing was changed.';
  return steps.length === 0 ? 'There is nothing to do.' : 'This is a preview. Add --yes to apply it.';
}

function resultOf({ partial, operation: { subject } }: Outcome): string {
  if (!partial) return 'Done.';
  return subject.doubts?.length ? `Partly restored. Check: ${subject.doubts.join(', ')}.` : 'Partly restored.';
}

async function restore(api: ApiClient, request: RestoreRequest, { yes, json }: RestoreFlags): Promise<void> {
  const plan = await api.call(createPlan, { body: request });
  if (!json && plan.restore) printPreview(request.kind, plan.restore);
  const isBlocked = plan.blockers.length > 0;
  const applies = yes && !isBlocked && plan.steps.length > 0;
  const outcome = applies ? await api.call(applyPlan, { params: { id: plan.id } }) : undefined;
  if (isBlocked) process.exitCode = 1;
  if (json) printJson({ ...plan, operationId: outcome?.operationId ?? null, partial: outcome?.partial });
  else
    printLine(
      outcome
        ? `${resultOf(outcome)} To take it back: rewindow restore --take-back ${outcome.operationId}`
        : endingOf(plan),
    );
}

async function takeBack(api: ApiClient, id: string, { json }: RestoreFlags): Promise<void> {
  const outcome = await api.call(undoOperation, { params: { id } });
  if (json) printJson(outcome);
  else printLine(`Taken back. To reverse that: rewindow restore --take-back ${outcome.operationId}`);
}

export function restoreCommand(program: Command): void {
  const command = program
    .command('restore')
    .description('preview a restore, and apply it with --yes')
    .argument('<id>', 'a checkpoint id, from "rewindow list <session>"')
    .argument('[paths...]', 'for --files or --copy-to: only these, relative to the workspace');
  const actions = Object.entries(ACTIONS).map(([flag, description]) => new Option(`--${flag}`, description));
  actions.push(new Option('--take-back', 'reverse the operation with this id, at once'));
  for (const action of actions) {
    command.addOption(
      action.conflicts(actions.filter((other) => other !== action).map((other) => other.attributeName())),
    );
  }
  const collect = (path: string, paths: string[] = []): string[] => [...paths, path];
  command
    .option('--before', 'for --files or --copy-to: as the turn found them')
    .option('--whole-session', 'for --copy-to: with the files of earlier turns')
    .option('--overwrite <path>', 'go ahead despite a conflict in this file (repeatable)', collect)
    .option('--merge <path>', 'keep the other changes in this file, where that is clean (repeatable)', collect)
    .option('--skip <path>', 'leave this file as it is (repeatable)', collect)
    .option('--outside <path>', 'write this file although it is outside the workspace (repeatable)', collect)
    .option('--best-effort', 'go ahead although it is known to be a guess or incomplete')
    .option('-y, --yes', 'apply it')
    .option('--json', 'print JSON')
    .action((id: string, paths: string[], flags: RestoreFlags) => {
      if (flags.takeBack) return withApi(command, (api) => takeBack(api, id, flags));
      const request = requestOf(id, paths, flags);
      return withApi(command, (api) => restore(api, request, flags));
    });
}
