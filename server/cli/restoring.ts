import type { Command } from 'commander';
import type { z } from 'zod';
import { applyPlan, createPlan, type Outcome, type Plan, type PlanRequest } from '../../shared/api/plans.ts';
import type { RestorePreview } from '../../shared/api/restore.ts';
import { groupByTopic } from '../../shared/effects.ts';
import { fileWords, gapWords, refusalWords, verdictWords } from '../domain/restore/words.ts';
import type { ApiClient } from './api-client.ts';
import { type Part, printJson, printLine, printTable } from './terminal.ts';

// What the commands that may restore files have in common.

export function addFileChoices(command: Command): Command {
  const collect = (path: string, paths: string[] = []): string[] => [...paths, path];
  return command
    .option('--overwrite <path>', 'go ahead despite a conflict in this file (repeatable)', collect)
    .option('--merge <path>', 'keep the other changes in this file, where that is clean (repeatable)', collect)
    .option('--skip <path>', 'leave this file as it is (repeatable)', collect)
    .option('--outside <path>', 'write this file although it is outside the workspace (repeatable)', collect)
    .option('--best-effort', 'go ahead although it is known to be a guess or incomplete')
    .option('-y, --yes', 'apply it')
    .option('--json', 'print JSON');
}

function printFiles({ files }: RestorePreview): void {
  const rows = files.map((file): Part[] => {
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
    return [
      [blocked || action === 'delete' ? 'red' : action === 'create' ? 'green' : 'cyan', `  ${verb}`],
      file.displayPath,
      notes.filter(Boolean).join('; '),
    ];
  });
  printTable(rows);
}

export const section = (heading: string): void => {
  printLine();
  printLine(heading);
};

export function printRestore(preview: RestorePreview, isRedo = false): void {
  const { folder, nextSteps, turnNumbers, verdict } = preview;
  const effects = preview.effects.filter(({ topic }) => topic !== 'check');
  if (verdict.fileCount > 0 || !verdict.isWhole) section(verdictWords(preview));
  for (const gap of verdict.gaps) printLine(`  ${gapWords(gap)}`);
  if (preview.files.length > 0) section(folder === null ? 'Files:' : `Files in ${folder}:`);
  printFiles(preview);
  if (turnNumbers.length > 0) section(`Turns whose status changes: ${turnNumbers.join(', ')}`);
  if (preview.onlyPins) section('The store has dropped turns. Files that only unpinned turns changed are not covered.');
  if (effects.length > 0) section(isRedo ? 'Will not be run again:' : 'Will not be undone:');
  const ordered = groupByTopic(effects).flatMap(([, group]) => group);
  printTable(ordered.map(({ topic, turnNumber, command }) => [`  ${topic}`, `#${turnNumber}`, command.slice(0, 200)]));
  if (nextSteps.length > 0) section('Afterwards you may want to run:');
  for (const command of nextSteps) printLine(`  ${command}`);
  for (const refusal of preview.refusals) section(refusalWords(refusal));
}

function endingOf({ blockers, steps, continuation }: Plan): string {
  if (blockers.length > 0 && blockers.every(({ code }) => code === 'best-effort')) {
    return 'This would not put everything back as it was, so nothing was changed. Add --best-effort to go ahead.';
  }
  if (blockers.length > 0) return 'This is blocked, as shown above. Nothing was changed.';
  return steps.length === 0 && !continuation ? 'There is nothing to do.' : 'This is a preview. Add --yes to apply it.';
}

function resultOf({ partial, operation: { subject } }: Outcome): string {
  if (!partial) return 'Done.';
  return subject.doubts?.length ? `Partly restored. Check: ${subject.doubts.join(', ')}.` : 'Partly restored.';
}

export async function applyOrPreview(
  api: ApiClient,
  body: z.input<typeof PlanRequest>,
  { yes, json }: { yes?: boolean; json?: boolean },
  printPreview: (plan: Plan) => void,
): Promise<void> {
  const plan = await api.call(createPlan, { body });
  if (!json) printPreview(plan);
  const isBlocked = plan.blockers.length > 0;
  const applies = yes && !isBlocked && (plan.steps.length > 0 || plan.continuation);
  const outcome = applies ? await api.call(applyPlan, { params: { id: plan.id } }) : undefined;
  if (isBlocked) process.exitCode = 1;
  const { operationId = null, partial, resume } = outcome ?? {};
  if (json) return printJson({ ...plan, operationId, partial, resume });
  if (!outcome) return section(endingOf(plan));
  section(`${resultOf(outcome)} To take it back: rewindow restore --take-back ${operationId}`);
  if (resume) section(resume.line);
  if (resume?.hint) printLine(resume.hint.en);
}
