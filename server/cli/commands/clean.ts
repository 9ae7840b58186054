import { type Command, Option } from 'commander';
import prettyBytes from 'pretty-bytes';
import { applyPlan, createPlan, type Outcome, type Plan, type PlanRequest } from '../../../shared/api/plans.ts';
import { listStores } from '../../../shared/api/status.ts';
import { groupSkipped, groupSteps, losingSources } from '../../../shared/cleanup-groups.ts';
import { RewindowError } from '../../../shared/errors.ts';
import type { SourceInfo } from '../../../shared/model.ts';
import { named } from '../names.ts';
import { printJson, printLine, printTable } from '../terminal.ts';
import { withApi } from '../with-api.ts';

interface CleanFlags {
  retention?: boolean;
  emptyTrash?: boolean;
  deleteNow?: boolean;
  yes?: boolean;
  json?: boolean;
}

function requestOf(sessionIds: string[], { retention, emptyTrash, deleteNow }: CleanFlags): PlanRequest {
  if ((retention || emptyTrash) && sessionIds.length > 0) {
    throw new RewindowError('bad_request', `${retention ? '--retention' : '--empty-trash'} takes no session.`);
  }
  if (emptyTrash) return { kind: 'empty-trash' };
  if (retention) return { kind: 'retention', deleteNow };
  return { kind: 'cleanup', sessionIds: sessionIds.length > 0 ? sessionIds : undefined, deleteNow };
}

function printSkipped(heading: string, plan: Pick<Plan, 'skipped'>): void {
  if (plan.skipped.length === 0) return;
  printLine(heading);
  printTable(
    groupSkipped(plan).map(({ reason, title, path, sessionId, note }) => [
      `  ${reason}`,
      [title || path || sessionId, note?.en].filter(Boolean).join(': '),
    ]),
  );
}

function printPlan(plan: Plan, sources: SourceInfo[]): void {
  if (plan.steps.length > 0) printLine(plan.final ? 'To delete for good:' : 'To move to the trash:');
  printTable(
    groupSteps(plan).map(({ sizeBytes, title, note, sessionId, paths }) => [
      `  ${prettyBytes(sizeBytes)}`,
      title || (note?.en ?? sessionId ?? paths[0] ?? ''),
    ]),
  );
  printSkipped('Left in place:', plan);
  const lastCopies = plan.cleanup?.lastCopyCount;
  if (lastCopies) printLine(`Warning: this takes the only copy of conversations that Rewindow kept (${lastCopies}).`);
  for (const { source, cleanupWarning } of sources) {
    if (losingSources(plan).includes(source)) printLine(`Warning: ${cleanupWarning.en}`);
  }
}

function printResult(plan: Plan, outcome: Outcome | undefined): void {
  if (plan.steps.length === 0) printLine('Nothing to clean.');
  else if (!outcome) {
    const when = plan.final ? '' : ' once the trash is emptied';
    printLine(`This would free ${prettyBytes(plan.freedBytes)}${when}. Nothing was changed; add --yes to go ahead.`);
  } else {
    printSkipped('Changed since the preview, and left:', outcome);
    const size = prettyBytes(outcome.operation.sizeBytes);
    printLine(
      plan.final
        ? `Deleted ${size}.`
        : `Moved ${size} to the trash. Undo it in Activity, or free the space with "rewindow clean --empty-trash --yes".`,
    );
  }
}

export function cleanCommand(program: Command): void {
  program
    .command('clean')
    .description('move the checkpoint data of deleted sessions to the trash; a preview unless --yes')
    .argument('[session...]', 'clean these sessions instead, deleted or not')
    .addOption(new Option('--retention', 'apply the retention policy instead').conflicts('emptyTrash'))
    .addOption(new Option('--empty-trash', 'empty the trash instead; this is final').conflicts('deleteNow'))
    .option('--delete-now', 'delete without the trash, for a full disk; this is final')
    .option('--yes', 'go ahead')
    .option('--json', 'print JSON')
    .action((sessionIds: string[], flags: CleanFlags, command: Command) => {
      const body = requestOf(sessionIds, flags);
      return withApi(command, async (api) => {
        const ids = await Promise.all(sessionIds.map(async (name) => (await named(api, name, 'session')).id));
        const plan = await api.call(createPlan, { body: ids.length > 0 ? requestOf(ids, flags) : body });
        if (!flags.json) printPlan(plan, (await api.call(listStores)).sources);
        const goesAhead = flags.yes && plan.steps.length > 0;
        const outcome = goesAhead ? await api.call(applyPlan, { params: { id: plan.id } }) : undefined;
        if (flags.json) printJson({ ...plan, operationId: outcome?.operationId ?? null, outcome: outcome ?? null });
        else printResult(plan, outcome);
      });
    });
}
