import { resolve } from 'node:path';
import { type Command, Option } from 'commander';
import prettyBytes from 'pretty-bytes';
import { applyPlan, createPlan, type Plan } from '../../../shared/api/plans.ts';
import type { FolderPreview } from '../../../shared/api/protection.ts';
import { RewindowError } from '../../../shared/errors.ts';
import { LIMITS } from '../../../shared/limits.ts';
import { printJson, printLine } from '../terminal.ts';
import { withApi } from '../with-api.ts';

interface ProtectFlags {
  all?: boolean;
  remove?: boolean;
  include?: string[];
  yes?: boolean;
  json?: boolean;
}

const LEFT_OUT: Record<keyof FolderPreview['leftOut'], string> = {
  ignored: 'ignored',
  sensitive: 'secrets by name',
  'too-large': `over ${LIMITS.snapshotFileBytes / 2 ** 20} MiB`,
  unreadable: 'unreadable',
};

function printFolder({ path, include, fileCount, sizeBytes, leftOut }: FolderPreview): void {
  printLine(
    `${path}: ${fileCount.toLocaleString('en')} ${fileCount === 1 ? 'file' : 'files'}, ${prettyBytes(sizeBytes)}`,
  );
  if (include.length > 0) printLine(`  Included by pattern: ${include.join(', ')}`);
  for (const reason of Object.keys(LEFT_OUT) as (keyof typeof LEFT_OUT)[]) {
    const { paths, count } = leftOut[reason];
    const more = count > paths.length ? ` and ${count - paths.length} more` : '';
    if (count > 0) printLine(`  Left out, ${LEFT_OUT[reason]}: ${paths.join(', ')}${more}`);
  }
}

function printPlan({ protection, skipped }: Plan, { remove }: ProtectFlags): void {
  for (const folder of protection?.folders ?? []) printFolder(folder);
  for (const { note } of skipped) printLine(note?.en ?? '');
  for (const { label, file } of protection?.agents ?? [])
    printLine(`${label}: ${remove ? 'the hook leaves' : 'a hook in'} ${file}`);
  printLine(
    remove
      ? 'What was recorded stays, until you clean those sessions.'
      : 'Conversations are kept too, with whatever the agent read. --include PATTERN adds ignored files or secrets.',
  );
}

export function protectCommand(program: Command): void {
  program
    .command('protect')
    .description('record every turn in a workspace whole, and keep it, with no server running; a preview unless --yes')
    .argument('[folder]', 'the workspace; by default this folder')
    .option('--all', 'every git project in which an agent works')
    .option('--remove', 'stop recording; the history stays')
    .addOption(
      new Option('--include <pattern>', 'also record these ignored files or secrets; can be repeated')
        .argParser((pattern, earlier: string[] = []) => [...earlier, pattern])
        .conflicts('remove'),
    )
    .option('--yes', 'go ahead')
    .option('--json', 'print JSON')
    .action((folder: string | undefined, flags: ProtectFlags, command: Command) => {
      const { all, remove, include, yes, json } = flags;
      if (all && folder) throw new RewindowError('bad_request', '--all takes no folder.');
      const folders = all ? undefined : [resolve(folder ?? '.')];
      return withApi(command, async (api) => {
        const plan = await api.call(createPlan, {
          body: { kind: remove ? 'unprotect' : 'protect', all, folders, include: include?.filter(Boolean) },
        });
        if (!json) printPlan(plan, flags);
        const outcome = yes ? await api.call(applyPlan, { params: { id: plan.id } }) : undefined;
        if (json) printJson({ ...plan, operationId: outcome?.operationId ?? null });
        else if (!outcome) printLine('Nothing was changed; add --yes to go ahead.');
        else
          printLine(
            remove
              ? 'No longer protected.'
              : 'Protected. Restart an agent that is already running, so that it finds the hook.',
          );
        // Last, since it is the one thing that is left to do.
        for (const { consent } of json ? [] : (plan.protection?.agents ?? [])) if (consent) printLine(consent.en);
      });
    });
}
